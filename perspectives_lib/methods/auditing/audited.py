"""One task under audit: its labels, and the levels at which they are read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import ORDERED, membership, numbers
from perspectives_lib.metrics.coded import Coded
from perspectives_lib.metrics.distances import distance_at, squared
from perspectives_lib.metrics.reliability import LEVELS

# Tables with a row or a column for each class stop here, as do those for groups and conditions.
MOST_VALUES = 30
# κ needs a weight for each two classes.
MOST_WEIGHTED = 2000


@dataclass
class Audited:
    """`asked` is the user's level, if they named one."""

    data: Annotations
    asked: str | None
    notes: list[str]

    @property
    def name(self) -> str:
        return self.data.labels["task"].iloc[0]

    @cached_property
    def coded(self) -> Coded:
        return Coded.of(self.data)

    @property
    def scale(self) -> str:
        """The level of competence and of variance. Unless one is asked for, numbers are ratings."""
        own = self.data.levels[self.name]
        return self.asked or ("nominal" if own in ORDERED and len(self.coded.classes) < 3 else own)

    @property
    def level(self) -> str:
        """The level of the headline α, of κ, and of the groups' tests."""
        return "masi" if self.scale == "set" else self.asked or "nominal"

    @property
    def is_rated(self) -> bool:
        return self.level in ORDERED

    @property
    def has_few_classes(self) -> bool:
        return len(self.coded.classes) <= MOST_VALUES

    @property
    def has_kappa(self) -> bool:
        return len(self.coded.classes) <= MOST_WEIGHTED

    @property
    def alpha_levels(self) -> list[str]:
        """Numbers get every level that any numbers allow."""
        usual = LEVELS if numbers(self.coded.classes) is not None else ("nominal",)
        return list(dict.fromkeys([*usual, self.scale.replace("set", "masi"), self.level]))

    @cached_property
    def members(self) -> pd.DataFrame:
        """For each class, a 1 under each label that it is or holds. Many classes get no columns."""
        classes = self.coded.classes
        if self.scale == "set":
            return membership(classes)
        kept = classes if self.has_few_classes else ()
        return pd.DataFrame(np.eye(len(classes), len(kept), dtype=int), classes, kept)

    @cached_property
    def apart(self) -> np.ndarray:
        """κ's weights: squared gaps on a scale, MASI between sets, and else 0 or 1."""
        every = np.arange(len(self.coded.classes))
        if self.is_rated:
            return squared(self.coded.places())(every[:, None], every)
        return distance_at(self.level, self.coded.classes)(every[:, None], every)
