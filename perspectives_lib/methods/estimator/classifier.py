"""A scikit-learn estimator of each annotator's label."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from perspectives_lib.data import Annotations
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.files import writable_folder
from perspectives_lib.methods.estimator import fitted as stored
from perspectives_lib.methods.estimator.asking import ask, ignores_the_annotator
from perspectives_lib.methods.estimator.fitted import Fitted
from perspectives_lib.methods.estimator.probabilities import by_class, entropy
from perspectives_lib.methods.estimator.rebuilt_arrays import RebuiltArrays
from perspectives_lib.methods.estimator.samples import as_rows, as_training, cut_note
from perspectives_lib.models import MODELS, Architecture, ArrayModel, find
from perspectives_lib.training import RunSpec, profiles
from perspectives_lib.training.population import POPULATION
from perspectives_lib.training.run import run

log = logging.getLogger(__name__)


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
        encoder, epochs, learning_rate, batch_size: In place of the profile's.
        unknown: For an annotator without training labels, the "population"'s mean prediction,
            or an "error".
        level: How labels are chosen. "ordinal" gives the median, and "set" the set with the fewest
            expected errors. By default it is the most probable class, unless the labels are sets.
        balance: Favour each annotator's rare labels, as macro F1 rewards.
        precision: Of training: "fp32", "bf16", or "auto" for bf16 on a GPU that has it.
    """

    def __init__(
        self,
        model: str | Architecture = "ShareREC",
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
        for note in self.profile_notes():
            log.warning(note)
        where: dict[str, Any] = {"device": self.device, "progress": self.progress}
        runs = [run(spec, data, **where) for spec in self.specs(data)]
        if cut := runs[0].record.measures.get("texts_cut"):
            log.warning(cut_note(cut, len(data.items)))
        self.fitted_ = replace(Fitted.from_runs(runs, data), classes=classes)
        aware = len(data.annotators) > 1 and not self.fitted_.model.blind
        if aware and ignores_the_annotator(self, data):
            log.warning(
                f"This {self._architecture()} ignores who the annotator is: with shuffled ids it "
                "fits the training labels as well. If annotators differ, try the model SepScale."
            )
        return self

    def _architecture(self) -> Architecture:
        given = self.model
        return given if isinstance(given, Architecture) else find(given).architecture

    def specs(self, data: Annotations) -> list[RunSpec]:
        """The runs that `fit` would train."""
        names = ("encoder", "epochs", "learning_rate", "batch_size", "seed", "precision")
        settings = {name: _plain(getattr(self, name)) for name in names}
        settings["class_weights"] = self.balance
        return profiles.specs_for(
            self._architecture(), data.at_level(self.level), self.profile, **settings
        )

    def profile_notes(self) -> list[str]:
        """Where the model does not train the layers that its profile stands for."""
        name = self._architecture().model.name
        usual, own = profiles.settings(self.profile), profiles.settings(self.profile, name)
        if own.get("trainable_layers") == usual.get("trainable_layers"):
            return []
        return [f"{name} trains in the top layer only, even under the {self.profile} profile."]

    @property
    def annotators_(self) -> list[str]:
        """The annotators that the model knows."""
        return self.fitted_.annotators

    @property
    def classes_(self) -> Any:
        """The labels, sorted as scikit-learn expects. This is the order of `predict_proba`."""
        return _one_or_all([np.sort(names) for names in self.fitted_.classes.values()])

    @property
    def scales_(self) -> pd.DataFrame:
        """Of SepScale: each annotator's `bias` and `slope`, for `plots.plot_scales`."""
        fitted = self.fitted_
        if not hasattr(fitted.model, "scales"):
            raise AttributeError(f"{fitted.model.name} has no scales. SepScale has.")
        return fitted.model.scales(
            fitted.arrays_of(0), fitted.annotators, fitted.class_names, fitted.levels
        )

    def predictor(self, *, keep_states: bool = False) -> Any:
        """The fitted model, built anew so that it can read texts."""
        from perspectives_lib.methods.estimator.rebuilt import RebuiltNetworks

        check_is_fitted(self)
        kind = RebuiltArrays if isinstance(self.fitted_.model, ArrayModel) else RebuiltNetworks
        options = {"progress": self.progress, "keep_states": keep_states}
        return kind(self.fitted_, _plain(self.encoder), self.device, **options)

    def positions(self, annotators: Sequence[str]) -> np.ndarray:
        """Each annotator's place in `annotators_`, or `POPULATION` as the policy allows."""
        found = pd.Index(self.annotators_).get_indexer(annotators)
        self.check_known(sorted(set(np.array(annotators)[found == POPULATION]) - {""}))
        return found

    def check_known(self, strangers: Sequence[str]) -> None:
        """Stop if there are annotators without training labels, and the policy is "error"."""
        check_choice("unknown", self.unknown, ("population", "error"))
        if strangers and self.unknown == "error":
            raise InputError(f"The model has no labels by the annotators {listing(strangers)}.")

    def predict_proba(self, X: Any) -> Any:
        """`(rows, classes)` probabilities.

        SepScale's are calibrated. With `balance`, a network's are as if each annotator's classes
        were equally common.
        """
        own = ask(self, X).probabilities.own
        tasks = zip(self.fitted_.by_task(own), self.fitted_.classes.values(), strict=True)
        return _one_or_all([shares[:, np.argsort(names)] for shares, names in tasks])

    def predict(self, X: Any) -> np.ndarray:
        """Each row's label, as `level` and `balance` say. Ties go to the lowest class."""
        tasks = zip(ask(self, X).labels, self.fitted_.classes.values(), strict=True)
        labels = [np.array(names)[chosen] for chosen, names in tasks]
        return labels[0] if len(labels) == 1 else pd.DataFrame(dict(enumerate(labels))).to_numpy()

    def predict_jury(self, X: Any, jury: Names = None) -> pd.DataFrame:
        """The share of a jury expected to give each label. By default, all known annotators."""
        check_is_fitted(self)
        rows, jury = as_rows(X, self.fitted_.text), as_names(jury) or self.annotators_
        shares = ask(self, rows.assign(annotator=jury[0]), jury).jury_shares
        return by_class(self.fitted_, shares, rows.index)

    def contested(self, X: Any, jury: Names = None) -> np.ndarray:
        """The entropy of `predict_jury`, from 0 (unanimous) to 1 (evenly split)."""
        shares = self.predict_jury(X, jury).to_numpy()
        scores = np.column_stack([entropy(task) for task in self.fitted_.by_task(shares)])
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def adapt(self, X: Any, y: Any = None) -> Self:
        """Add new annotators from a few labels each. No one else's output changes."""
        predictor, fitted = self.predictor(), self.fitted_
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
        fitted, parameters = stored.load(Path(folder).expanduser())
        try:
            if isinstance(parameters["model"], dict):
                parameters["model"] = Architecture(**parameters["model"])
            model = cls(**parameters)
        except (KeyError, TypeError) as error:
            raise stored.damaged(folder, error) from None
        model.fitted_ = fitted
        return model


def _as_newcomers(given: Annotations, fitted: Fitted) -> Annotations:
    """Labels by annotators whom the model does not know, in its own tasks and classes."""
    if known := [name for name in given.annotators if name in fitted.annotators]:
        raise InputError(f"The model already knows {listing(known)}. Give only new annotators.")
    labels, classes = given.labels, fitted.class_names
    if len(classes) == len(given.classes) == 1:
        labels = labels.assign(task=next(iter(classes)))
    return given.replace(labels=labels, text=fitted.text, classes=classes, levels=fitted.levels)


def _one_or_all(tasks: list[np.ndarray]) -> Any:
    return tasks[0] if len(tasks) == 1 else tasks


def _plain(value: Any) -> Any:
    """A parameter as a JSON value."""
    if isinstance(value, Architecture):
        return asdict(value)
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, Path) else value
