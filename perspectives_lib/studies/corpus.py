"""A study's data set, with that study's settings."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from perspectives_lib.data import Annotations
from perspectives_lib.models import Architecture
from perspectives_lib.scoring import Corpus
from perspectives_lib.studies.options import Options
from perspectives_lib.training import RunSpec, Store, profiles


class StudyCorpus(Corpus):
    """It is loaded on first use. The `study`'s `profiles.toml` may have a table with its `name`."""

    ties = "lowest"

    def __init__(
        self, study: str, name: str, load: Callable[[], Annotations], cluster: str = "item"
    ) -> None:
        self.study, self.name, self._load, self.cluster = study, name, load, cluster

    @cached_property
    def data(self) -> Annotations:  # type: ignore[override]
        return self._load()

    @property
    def checksum(self) -> str:
        """What finds its runs in the store."""
        return self.data.checksum

    @property
    def store(self) -> Store:
        return Options().store

    def settings(self, profile: str, *models: str) -> dict[str, Any]:
        """A profile's values on this data set, for a model or for any."""
        file = Path(__file__).parent / self.study / "profiles.toml"
        return profiles.settings(profile, self.name, *models, study=file)

    def specs(self, architecture: Architecture, profile: str, **settings: Any) -> list[RunSpec]:
        fields = self.settings(profile, architecture.model.name)
        fields |= {name: value for name, value in settings.items() if value is not None}
        return profiles.run_specs(
            architecture, self.annotators, dataset=self.name, checksum=self.checksum, **fields
        )
