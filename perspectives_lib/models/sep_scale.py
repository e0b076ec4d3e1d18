"""One score for a text, and a scale for each annotator."""

from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.models.model import Architecture, ArrayModel, Arrays, Context, Texts
from perspectives_lib.models.scales import attributes

# A text's length counts as much as this many of the encoder's features.
LENGTH_FEATURES = 100
FEWEST_TOPICS = 5


class SepScale(ArrayModel):
    """Each annotator owns a bias, a slope and cut points. It fits in seconds, on a frozen encoder.

    1. A ridge regression predicts each item's mean label, less its annotators' offsets, from the
       encoder's features. The `dial` lets each annotator's score depart from it.
    2. On scores that left each item out, a logit model learns how each annotator turns a score
       into a label. Their parameters are shrunk toward those of people with their attributes.

    Its probabilities are calibrated, because step 2 sees scores that are as poor as a new text's.
    """

    name = "SepScale"
    suits = range(2, 100_001)
    uses_encoder = True
    seeded = False
    adapts = True
    options: tuple[str, ...] = ("dial",)

    def __init__(self, dial: float | None = None) -> None:
        self.dial = dial

    @property
    def architecture(self) -> Architecture:
        return Architecture(self.name, dial=0.0 if self.blind else None)

    def variant(self, architecture: Architecture) -> "SepScale":
        return type(self)(architecture.dial)

    def also_reads(self, data: Annotations) -> object:
        people = attributes.usable(data.attributes()).astype(str).to_csv()
        return [data.levels, people, _related(data).tolist()]

    def fit(self, data: Annotations, context: Context) -> Arrays:
        from perspectives_lib.models.scales import fitting

        features, text = _features(data.texts, context)
        features = features if len(features) == len(text) else features[text]
        emphasis = np.ones(features.shape[1], np.float32)
        emphasis[-len(data.text) :] = LENGTH_FEATURES**0.5
        people = data.attributes().iloc[:, : 0 if self.blind else None]
        attribute_values = attributes.shared_values(people)
        traits = attributes.indicators(people, attribute_values)
        usual = traits.mean(axis=0)
        given = features, emphasis, _related(data), traits - usual
        arrays = fitting.fit(data, *given, personal=not self.blind, setting=self.dial)
        return arrays | {"marks": attribute_values, "usual": usual}

    def measures(self, arrays: Arrays, data: Annotations) -> dict[str, Any]:
        """Under "dials": each question's setting, its curve, and the share of scales `kept`."""
        from perspectives_lib.models.scales import fitting

        dials = [
            {"task": question.task, "label": question.label}
            | {name: part[name].round(6).tolist() for name in ("dial", "kept", "curve")}
            for question in fitting.questions(data.classes, data.levels)
            if "curve" in (part := question.part(arrays))
        ]
        return super().measures(arrays, data) | {"dials": dials}

    def logits(
        self, arrays: Arrays, texts: Texts, annotators: np.ndarray, context: Context
    ) -> np.ndarray:
        from perspectives_lib.models.scales import fitting

        asked = list(fitting.questions(context.classes, context.levels))
        return fitting.log_probabilities(arrays, asked, *_features(texts, context), annotators)

    def with_newcomers(
        self, arrays: Arrays, people: pd.DataFrame, labels: Annotations | None, context: Context
    ) -> Arrays:
        from perspectives_lib.models.scales import fitting

        traits = attributes.indicators(people, arrays["marks"])
        traits -= arrays["usual"] * traits.any(axis=1, keepdims=True)  # Unknown ones are usual.
        labelled = None
        if labels:
            features, text = _features(labels.texts, context)
            labelled = labels, features[text]
        asked = list(fitting.questions(context.classes, context.levels))
        return fitting.with_newcomers(arrays, asked, traits, labelled)

    def scales(
        self,
        arrays: Arrays,
        annotators: list[str],
        classes: dict[str, tuple[str, ...]],
        levels: dict[str, str],
    ) -> pd.DataFrame:
        """Each annotator's `bias` and `slope`, with standard deviations; and the `dial`."""
        from perspectives_lib.models.scales import fitting

        parts = []
        for question in fitting.questions(classes, levels):
            found, names = question.scales(arrays), classes[question.task]
            dial = float(question.part(arrays).get("dial", 0))
            biases = [at for at, block in enumerate(question.link.blocks) if block == "bias"]
            for at, label in zip(biases, names if biases[1:] else [question.label], strict=True):
                place = {"task": question.task, "label": label, "annotator": annotators}
                bias = {"bias": found.parameters[:, at], "bias_sd": found.standard_error[:, at]}
                slope = {"slope": found.parameters[:, 0], "slope_sd": found.standard_error[:, 0]}
                parts.append(pd.DataFrame(place | bias | slope).assign(dial=dial))
        return pd.concat(parts, ignore_index=True)


class OneScale(SepScale):
    """SepScale with one scale for everyone. It shows what knowing the annotator adds."""

    name = "OneScale"
    suits = range(1, 10**9)
    options = ()
    blind = True
    adapts = False


def _features(texts: Texts, context: Context) -> tuple[np.ndarray, np.ndarray]:
    """A row for each distinct text, with its parts' log lengths last; and each text's row."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(map(tuple, texts)))}
    lengths = np.log1p([list(map(len, parts)) for parts in rows], dtype=np.float32)
    features = np.hstack([context.features(list(rows)), lengths])
    return features, np.array([rows[tuple(text)] for text in texts])


def _related(data: Annotations) -> np.ndarray:
    """Items that are left out together: those of one `topic`, or else with the same first text."""
    if "topic" in data.items and data.items["topic"].nunique() >= FEWEST_TOPICS:
        return pd.factorize(data.items["topic"])[0]
    return pd.factorize(pd.Series([parts[0].casefold() for parts in data.texts]))[0]
