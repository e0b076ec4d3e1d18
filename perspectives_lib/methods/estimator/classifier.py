"""A scikit-learn estimator of each annotator's label."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import entr
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import usual_level
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.data.reading.sheet import as_text
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.files import writable_folder
from perspectives_lib.methods.estimator import fitted as stored
from perspectives_lib.methods.estimator.fitted import Fitted
from perspectives_lib.models import MODELS, Architecture, ArrayModel, find
from perspectives_lib.training import RunSpec, profiles
from perspectives_lib.training.evaluation import shuffled_ids
from perspectives_lib.training.predictions import ByTask
from perspectives_lib.training.run import cut_note, run

log = logging.getLogger(__name__)

ITEMS_CHECKED = 60
# A model ignores the annotator if the right id adds less than this to the true label's probability.
LEAST_GAIN = 0.005


class Answers(NamedTuple):
    """For each task and row: the annotator's label and probabilities, and a jury's shares."""

    labels: ByTask
    p: ByTask
    shares: ByTask
    contested: ByTask


class PerspectiveClassifier(ClassifierMixin, BaseEstimator):
    """Predict the label that an annotator would give a text.

    `X` is a DataFrame with `text` and `annotator`, one row a label; or `Annotations`, of which
    `fit` takes the train split. To predict, a list of texts will do: it asks the population.
    With several tasks, outputs follow scikit-learn's multi-output classifiers.

    >>> from perspectives_lib.data import load_demo
    >>> synthetic = load_demo(items=40, annotators=2)
    >>> model = PerspectiveClassifier("SepHeads", profile="smoke", epochs=1).fit(synthetic)
    >>> model.annotators_, model.classes_.tolist()
    (['synthetic-A1', 'synthetic-B1'], ['no', 'yes'])

    Args:
        model: A name in `models.MODELS`, or an `Architecture`.
        profile: "laptop" trains the top layer and "paper" all; "smoke" is a tiny random encoder.
        encoder, epochs, learning_rate, batch_size: In place of the profile's. The default
            encoder follows the texts' language.
        unknown: For an annotator without training labels, the "population"'s mean prediction,
            or an "error".
        level: In place of the labels' own: see `Annotations`. A nominal label is the most probable
            class, an ordered one the median, and a set the one with the fewest expected errors.
        balance: Favour each annotator's rare labels, as macro F1 rewards.
        precision: Of training: "fp32", "bf16", or "auto" for bf16 on a GPU that has it.
    """

    def __init__(
        self,
        model: str | Architecture = "SepScale",
        *,
        profile: str = "laptop",
        encoder: str | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        batch_size: int | None = None,
        seed: int = 0,
        unknown: str = "population",
        device: str = "auto",
        precision: str = "auto",
        level: str | None = None,
        balance: bool = True,
        progress: bool = False,
    ) -> None:
        self.model, self.profile, self.encoder, self.precision = model, profile, encoder, precision
        self.epochs, self.learning_rate, self.batch_size = epochs, learning_rate, batch_size
        self.seed, self.unknown, self.device, self.progress = seed, unknown, device, progress
        self.level, self.balance = level, balance

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train a new model."""
        data, classes = as_training(X, y)
        data = data.at_level(self.level)
        name = self._architecture().model.name
        for note in profiles.notes(data, [name], self.profile, self.encoder):
            log.warning(note)
        learnt = data.by_tag()
        runs = [
            run(spec, learnt, device=self.device, progress=self.progress)
            for spec in self.specs(data)
        ]
        if cut := runs[0].record.measures.get("texts_cut"):
            log.warning(cut_note(cut, len(data.items)))
        fitted = Fitted.from_runs(runs, data)
        as_given = {task: classes.get(task, names) for task, names in fitted.classes.items()}
        self.fitted_ = replace(fitted, classes=as_given)
        is_network = not isinstance(fitted.model, ArrayModel)
        if is_network and not fitted.model.blind and self._ignores_the_annotator(learnt):
            log.warning(
                f"This {self._architecture()} ignores who the annotator is: with shuffled ids it "
                "fits the training labels as well. If annotators differ, try the model SepScale."
            )
        return self

    def _ignores_the_annotator(self, training: Annotations) -> bool:
        """Whether shuffled ids leave the probabilities of some training labels as they are."""
        codes = training.codes()
        items = codes["item"].drop_duplicates()
        checked = np.sort(items.sample(min(ITEMS_CHECKED, len(items)), random_state=0))
        item, who, task, label = codes[codes["item"].isin(checked)].to_numpy().T
        ids = [who, *shuffled_ids(who, len(training.annotators))]
        texts, text = [training.texts[at] for at in checked], checked.searchsorted(item)
        found, _ = self._predictor().probabilities(
            texts, np.tile(text, len(ids)), np.concatenate(ids), jury=np.zeros(0, int)
        )
        column = np.cumsum([0, *map(len, training.classes.values())])[task] + label
        of_true_label = found.raw[np.arange(len(found.raw)), np.tile(column, len(ids))]
        right, *shuffled = of_true_label.reshape(len(ids), -1).mean(axis=1)
        return bool(shuffled) and right - np.mean(shuffled) < LEAST_GAIN

    def _architecture(self) -> Architecture:
        given = self.model
        return given if isinstance(given, Architecture) else find(given).architecture

    def settings(self) -> dict[str, Any]:
        """The fields of a `RunSpec` that the parameters set."""
        names = ("encoder", "epochs", "learning_rate", "batch_size", "seed", "precision")
        return {name: _plain(getattr(self, name)) for name in names} | {
            "class_weights": self.balance
        }

    def specs(self, data: Annotations) -> list[RunSpec]:
        """The runs that `fit` would train."""
        learnt = data.at_level(self.level).by_tag()
        return profiles.specs_for(self._architecture(), learnt, self.profile, **self.settings())

    @property
    def annotators_(self) -> list[str]:
        """The annotators that the model knows."""
        return self.fitted_.annotators

    @property
    def classes_(self) -> Any:
        """The labels, sorted as scikit-learn expects. This is the order of `predict_proba`."""
        return _one_or_all([np.sort(names) for names in self.fitted_.outputs.names.values()])

    @property
    def scales_(self) -> pd.DataFrame:
        """Of SepScale: each annotator's `bias` and `slope`, for `plots.plot_scales`."""
        fitted = self.fitted_
        if not hasattr(fitted.model, "scales"):
            raise AttributeError(f"{fitted.model.name} has no scales. SepScale has.")
        return fitted.model.scales(
            fitted.arrays_of(0), fitted.annotators, fitted.class_names, fitted.levels
        )

    def _predictor(self) -> Any:
        from perspectives_lib.methods.estimator.predictor import Predictor

        check_is_fitted(self)
        return Predictor(self.fitted_, _plain(self.encoder), self.device, self.progress)

    def check_known(self, unseen: Sequence[str]) -> None:
        """Stop if there are annotators without training labels, and the policy is "error"."""
        check_choice("unknown", self.unknown, ("population", "error"))
        if unseen and self.unknown == "error":
            raise InputError(f"The model has no labels by the annotators {listing(unseen)}.")

    def answers(self, X: Any, jury: Sequence[str] = ()) -> Answers:
        """All that is predicted for the rows of `X`, from one reading of their texts."""
        predictor, fitted = self._predictor(), self.fitted_
        rows = as_rows(X, fitted.text)
        unseen = sorted({*rows["annotator"], *jury} - {*fitted.annotators, ""})
        self.check_known(unseen)
        if unseen and isinstance(fitted.model, ArrayModel) and fitted.model.adapts:
            predictor.fitted = fitted = predictor.with_newcomers(_attributes(X, unseen))

        known, outputs = pd.Index(fitted.annotators), fitted.outputs
        who = known.get_indexer(rows["annotator"])
        found, jurys = predictor.probabilities(*_distinct_texts(rows), who, known.get_indexer(jury))
        levels = {task: fitted.levels.get(task, "nominal") for task in fitted.classes}
        if self.level:
            levels |= {task: self.level for task in outputs.names if levels.get(task) != "set"}
        labels = outputs.labels(fitted.decoding.labels(found, who, levels))
        shares = outputs.probabilities(jurys)
        contested = {task: _entropy(one, task in fitted.tags) for task, one in shares.items()}
        return Answers(labels, outputs.probabilities(found.true), shares, contested)

    def predict_proba(self, X: Any) -> Any:
        """`(rows, classes)` probabilities, with any class balancing undone."""
        p, names = self.answers(X).p, self.fitted_.outputs.names
        return _one_or_all([p[task][:, np.argsort(names[task])] for task in p])

    def predict(self, X: Any) -> np.ndarray:
        """Each row's label. With `balance`, it may be a rare one that is not the most probable."""
        labels = self.answers(X).labels
        return next(iter(labels.values())) if len(labels) == 1 else pd.DataFrame(labels).to_numpy()

    def _ask_jury(self, X: Any, jury: Names) -> tuple[Answers, pd.Index]:
        check_is_fitted(self)
        rows, jury = as_rows(X, self.fitted_.text), as_names(jury) or self.annotators_
        return self.answers(rows.assign(annotator=jury[0]), jury), rows.index

    def predict_jury(self, X: Any, jury: Names = None) -> pd.DataFrame:
        """The share of a jury expected to give each label. By default, all known annotators."""
        (answers, index), names = self._ask_jury(X, jury), self.fitted_.outputs.names
        tasks = {
            task: pd.DataFrame(one, index, names[task]) for task, one in answers.shares.items()
        }
        table = pd.concat(tasks, axis=1, names=["task", "label"])
        return table if len(tasks) > 1 else table.droplevel("task", axis=1)

    def contested(self, X: Any, jury: Names = None) -> np.ndarray:
        """The entropy of `predict_jury`, from 0 (unanimous) to 1 (evenly split)."""
        scores = np.column_stack(list(self._ask_jury(X, jury)[0].contested.values()))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def adapt(self, X: Any, y: Any = None) -> Self:
        """Add new annotators from a few labels each. No one else's output changes."""
        predictor, fitted = self._predictor(), self.fitted_
        if not fitted.model.adapts:
            able = " and ".join(name for name, model in MODELS.items() if model.adapts)
            raise InputError(f"Only {able} can adapt; this is {fitted.specs[0].architecture}.")
        labels = _as_newcomers(as_training(X, y)[0], fitted)
        self.fitted_ = predictor.with_newcomers(labels.labels.groupby("annotator").first(), labels)
        return self

    def save(self, folder: Path | str) -> None:
        """Write the trained weights as safetensors, and the rest as versioned JSON."""
        check_is_fitted(self)
        parameters = {name: _plain(value) for name, value in self.get_params().items()}
        parameters |= {"device": "auto", "progress": False}
        stored.save(self.fitted_, parameters, writable_folder(folder))

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        """A saved model. Nothing in the folder is run as code."""
        return stored.load(Path(folder).expanduser(), cls)


def _as_newcomers(given: Annotations, fitted: Fitted) -> Annotations:
    """Labels by annotators whom the model does not know, in its own tasks and classes."""
    if known := [name for name in given.annotators if name in fitted.annotators]:
        raise InputError(f"The model already knows {listing(known)}. Give only new annotators.")
    tasks = list(fitted.outputs.names)
    if len(tasks) == len(given.classes) == 1:
        given = given.replace(labels=given.labels.assign(task=tasks[0]), classes=None, levels=None)
    learnt = given.by_tag(fitted.tags)
    return learnt.replace(text=fitted.text, classes=fitted.class_names, levels=fitted.levels)


def _attributes(X: Any, annotators: list[str]) -> pd.DataFrame:
    """Whatever `X` says of some annotators."""
    rows = X.labels if isinstance(X, Annotations) else X
    if not isinstance(rows, pd.DataFrame) or "annotator" not in rows:
        return pd.DataFrame(index=annotators)
    return rows.groupby(rows["annotator"].map(as_text).to_numpy()).first().reindex(annotators)


def _entropy(shares: np.ndarray, of_tags: bool) -> np.ndarray:
    """From 0 where one class has all the weight to 1 where all have the same. Tags: their mean."""
    if of_tags:
        return (entr(shares) + entr((1 - shares).clip(min=0))).mean(axis=1) / np.log(2)
    return np.abs(entr(shares).sum(axis=1)) / np.log(max(shares.shape[1], 2))


def _one_or_all(tasks: list[np.ndarray]) -> Any:
    return tasks[0] if len(tasks) == 1 else tasks


def _plain(value: Any) -> Any:
    """A parameter as a JSON value."""
    if isinstance(value, Architecture):
        return asdict(value)
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, Path) else value


def as_rows(X: Any, parts: Sequence[str]) -> pd.DataFrame:
    """The text `parts` and `annotator` as strings. Bare texts have the annotator ""."""
    if isinstance(X, Annotations):
        X = X.to_frame()
    elif not isinstance(X, pd.DataFrame):
        if np.ndim(X) != 1:
            raise InputError("X must be a list of texts, a DataFrame, or Annotations.")
        X = pd.DataFrame({parts[0]: X})
    if lacking := [name for name in parts if name not in X]:
        raise InputError(f"X needs the text columns {', '.join(parts)}; it lacks {lacking[0]}.")
    rows = X.reindex(columns=[*parts, "annotator"]).astype(object).map(as_text)
    if rows.empty:
        raise InputError("X has no rows.")
    if (empty := (rows[list(parts)] == "").all(axis=1)).any():
        raise InputError(f"Row {rows.index[empty][0]} of X has no text.")
    return rows


def _distinct_texts(rows: pd.DataFrame) -> tuple[list[tuple[str, ...]], np.ndarray]:
    """The different texts of `as_rows`, and each row's position among them."""
    positions, texts = pd.MultiIndex.from_frame(rows.drop(columns="annotator")).factorize()
    return list(texts), positions


def as_training(X: Any, y: Any) -> tuple[Annotations, dict[str, list[Any]]]:
    """Annotations that are all for training, and their classes in the type they came in."""
    if isinstance(X, Annotations):
        if y is not None:
            raise InputError("Annotations hold their own labels. Leave y out.")
        data = X.where(split="train") if "split" in X.items else X
        classes: dict[str, list[Any]] = {task: list(names) for task, names in X.classes.items()}
    else:
        data, classes = _from_arrays(X, y)
    items = data.items.assign(split="train").reset_index()
    return data.replace(items=items), classes


def _from_arrays(X: Any, y: Any) -> tuple[Annotations, dict[str, list[Any]]]:
    if y is None or not isinstance(X, pd.DataFrame) or "annotator" not in X:
        raise InputError("Fit on Annotations; or on a DataFrame of text and annotator, with y.")
    parts = ["text"] if "text" in X else [c for c in X if c not in ("annotator", "item")]
    rows = as_rows(X, parts).reset_index(drop=True)
    others = X.drop(columns=[*rows, "item", "task", "label", "split"], errors="ignore")
    tasks = y.reset_index(drop=True) if isinstance(y, pd.DataFrame) else pd.DataFrame(np.array(y))
    tasks = tasks.set_axis(["label"], axis=1) if tasks.shape[1] == 1 else tasks.rename(columns=str)
    if len(tasks) != len(rows):
        raise InputError(f"X has {len(rows)} rows, and y has {len(tasks)}.")
    # A text that someone labels again is another item, so every row of X counts.
    text = pd.Series(_distinct_texts(rows)[1]).astype(str)
    rows["item"] = text + "." + rows.groupby([text, "annotator"]).cumcount().astype(str)
    rows = rows.join(others.reset_index(drop=True))
    classes = {task: sorted(tasks[task].dropna().unique().tolist()) for task in tasks}
    labels = pd.concat(rows.assign(task=task, label=tasks[task].map(as_text)) for task in tasks)
    names = {task: list(map(as_text, given)) for task, given in classes.items()}
    levels = {task: usual_level(names[task]) for task in names}
    labels = labels[labels["label"] != ""]
    return Annotations(labels, text=parts, classes=names, levels=levels), classes
