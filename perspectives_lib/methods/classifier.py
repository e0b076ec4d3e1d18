"""A scikit-learn estimator of each annotator's label."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from perspectives_lib.data import Annotations
from perspectives_lib.data.reading.names import listing
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.data.reading.sheet import as_text
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.files import writable_folder
from perspectives_lib.methods import fitted as stored
from perspectives_lib.methods.probabilities import POPULATION, by_class, entropy, probabilities
from perspectives_lib.methods.samples import as_rows, as_training, distinct_texts
from perspectives_lib.methods.settings import run_specs
from perspectives_lib.models import Architecture
from perspectives_lib.training import RunSpec

if TYPE_CHECKING:
    from perspectives_lib.methods.inference import Predictor


class PerspectiveClassifier(ClassifierMixin, BaseEstimator):
    """Predict the label that an annotator would give a text.

    `X` is a DataFrame with `text` and `annotator`, one row a label; or `Annotations`, of which
    `fit` takes the train split. To predict, a list of texts will do: it asks the population.
    With several tasks, outputs follow scikit-learn's multi-output classifiers.

    Args:
        model: A name in `settings.MODELS`, or an `Architecture`.
        profile: "laptop" trains the top layer and "paper" all; "smoke" is a tiny random encoder.
        encoder, epochs, learning_rate: In place of the profile's.
        unknown: For an annotator without training labels, the "population"'s mean prediction,
            or an "error".
    """

    def __init__(
        self,
        model: str | Architecture = "ShareREC",
        *,
        profile: str = "laptop",
        encoder: str | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        batch_size: int = 8,
        seed: int = 0,
        unknown: str = "population",
        device: str = "auto",
        progress: bool = False,
    ) -> None:
        self.model, self.profile, self.encoder = model, profile, encoder
        self.epochs, self.learning_rate, self.batch_size = epochs, learning_rate, batch_size
        self.seed, self.unknown, self.device, self.progress = seed, unknown, device, progress

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train a new model."""
        from perspectives_lib.methods.inference import fit

        data, classes = as_training(X, y)
        fitted = fit(self.specs(data), data, self.device, self.progress)
        self.fitted_ = replace(fitted, classes=classes)
        return self

    def specs(self, data: Annotations) -> list[RunSpec]:
        """The runs that `fit` would train."""
        names = ("encoder", "epochs", "learning_rate", "batch_size", "seed")
        chosen = {name: _plain(getattr(self, name)) for name in names}
        return run_specs(data, self.model, self.profile, **chosen)

    @property
    def annotators_(self) -> list[str]:
        """The annotators that the model knows."""
        return self.fitted_.annotators

    @property
    def classes_(self) -> Any:
        """The labels, sorted as scikit-learn expects. This is the order of `predict_proba`."""
        return _one_or_all([np.sort(names) for names in self.fitted_.classes.values()])

    def predictor(self, *, keep_states: bool = False) -> "Predictor":
        """The fitted networks, built anew."""
        from perspectives_lib.methods.inference import Predictor

        check_is_fitted(self)
        options = {"progress": self.progress, "keep_states": keep_states}
        return Predictor(self.fitted_, _plain(self.encoder), self.device, **options)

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

    def _balanced(self, X: Any) -> list[np.ndarray]:
        predictor = self.predictor()
        rows = as_rows(X, self.fitted_.text)
        who = self.positions(rows["annotator"].tolist())
        return self.fitted_.by_task(probabilities(predictor, *distinct_texts(rows), who)[0])

    def predict_proba(self, X: Any) -> Any:
        """`(rows, classes)` probabilities, as if each annotator's classes were equally common."""
        tasks = zip(self._balanced(X), self.fitted_.classes.values(), strict=True)
        return _one_or_all([shares[:, np.argsort(names)] for shares, names in tasks])

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable label. Ties go to the lowest class."""
        tasks = zip(self._balanced(X), self.fitted_.classes.values(), strict=True)
        labels = [np.array(names)[shares.argmax(1)] for shares, names in tasks]
        return labels[0] if len(labels) == 1 else pd.DataFrame(dict(enumerate(labels))).to_numpy()

    def predict_jury(self, X: Any, jury: Names = None) -> pd.DataFrame:
        """The share of a jury expected to give each label. By default, all known annotators."""
        predictor = self.predictor()
        rows, who = (
            as_rows(X, self.fitted_.text),
            self.positions(as_names(jury) or self.annotators_),
        )
        texts, text = distinct_texts(rows)
        each = np.arange(len(texts)).repeat(len(who)), np.tile(who, len(texts))
        shares = probabilities(predictor, texts, *each)[1].reshape(len(texts), len(who), -1)
        return by_class(self.fitted_, shares.mean(1)[text], rows.index)

    def contested(self, X: Any, jury: Names = None) -> np.ndarray:
        """The entropy of `predict_jury`, from 0 (unanimous) to 1 (evenly split)."""
        shares = self.predict_jury(X, jury).to_numpy()
        scores = np.column_stack([entropy(task) for task in self.fitted_.by_task(shares)])
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def adapt(self, X: Any, y: Any = None) -> Self:
        """Add new annotators to a ShareREC from a few labels each. No one else's output changes."""
        from perspectives_lib.methods.inference import class_counts
        from perspectives_lib.training.examples import training_examples

        predictor, fitted = self.predictor(), self.fitted_
        if fitted.specs[0].architecture.name != "ShareREC":
            raise InputError(f"Only ShareREC can adapt; this is {fitted.specs[0].architecture}.")
        given = as_training(X, y)[0]
        if known := [name for name in given.annotators if name in fitted.annotators]:
            raise InputError(f"The model already knows {listing(known)}. Give only new annotators.")
        classes = {task: list(map(as_text, names)) for task, names in fitted.classes.items()}
        labels = given.labels
        if len(classes) == len(given.classes) == 1:
            labels = labels.assign(task=next(iter(classes)))
        data = Annotations(labels, given.items.reset_index(), text=fitted.text, classes=classes)
        examples, arrays = training_examples(fitted.specs[0], data), dict(fitted.arrays)
        for position in range(len(data.annotators)):
            own = examples.annotator == position
            parts = predictor.newcomer(
                [data.texts[i] for i in examples.item[own]], examples.label[own]
            )
            arrays |= {
                f"newcomer/{len(fitted.annotators) + position}/{k}": v for k, v in parts.items()
            }
        self.fitted_ = replace(
            fitted,
            annotators=fitted.annotators + data.annotators,
            newcomers=fitted.newcomers + len(data.annotators),
            counts=fitted.counts + class_counts(data),
            arrays=arrays,
        )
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
        if isinstance(parameters["model"], dict):
            parameters["model"] = Architecture(**parameters["model"])
        model = cls(**parameters)
        model.fitted_ = fitted
        return model


def _one_or_all(tasks: list[np.ndarray]) -> Any:
    return tasks[0] if len(tasks) == 1 else tasks


def _plain(value: Any) -> Any:
    """A parameter as a JSON value."""
    if isinstance(value, Architecture):
        return asdict(value)
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, Path) else value
