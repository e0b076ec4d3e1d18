"""A fitted `ArrayModel`, ready to read texts."""

import logging
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.methods.estimator.fitted import Fitted
from perspectives_lib.methods.estimator.samples import cut_note
from perspectives_lib.models.model import ArrayModel, Texts
from perspectives_lib.training.context import Context
from perspectives_lib.training.run import array_logits

log = logging.getLogger(__name__)


@dataclass
class RebuiltArrays:
    """Features are computed in fp32. With `keep_states`, they go to the cache."""

    fitted: Fitted
    encoder: str | None
    device: str
    progress: bool = False
    keep_states: bool = False

    def __post_init__(self) -> None:
        self.model = cast(ArrayModel, self.fitted.model)
        if self.model.uses_encoder:
            self.fitted.pretrained(self.encoder)

    def context(self) -> Context:
        """What the model was given when it was fitted, as it is now."""
        spec = self.fitted.specs[0]
        spec = replace(spec, encoder=self.encoder or spec.encoder, precision="fp32")
        where = self.device, self.progress, self.keep_states
        return Context(spec, self.fitted.class_names, self.fitted.levels, *where)

    def logits(self, texts: Texts, pairs: Any) -> np.ndarray:
        """One row for each pair of a text's and an annotator's position."""
        (text, annotator), context = pairs, self.context()
        run = annotator if self.model.alone else np.zeros_like(annotator)
        who = np.zeros_like(annotator) if self.model.blind else annotator
        logits = np.empty((len(text), len(self.fitted.counts[0])))
        for position in np.unique(run):
            rows, arrays = run == position, self.fitted.arrays_of(position)
            own_texts = [texts[at] for at in text[rows]]
            logits[rows] = array_logits(self.model, arrays, own_texts, who[rows], context)
        if context.texts_cut:
            log.warning(cut_note(context.texts_cut, len(texts)))
        return logits

    def with_newcomers(self, people: pd.DataFrame, labels: Annotations | None = None) -> Fitted:
        """The model with further `people`, from their attributes and any labels."""
        found = self.model.with_newcomers(self.fitted.arrays_of(0), people, labels, self.context())
        arrays = {f"0/{name}": np.array(one, order="C") for name, one in found.items()}
        return self.fitted.with_newcomers(list(people.index), labels, arrays)
