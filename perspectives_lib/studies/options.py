"""The choices that the command line and the notebooks share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from perspectives_lib.errors import InputError, check_choice, check_count
from perspectives_lib.experiment import BOOK_PROFILES, SEEDS, Experiment
from perspectives_lib.training import Store
from perspectives_lib.training.profiles import PROFILES
from perspectives_lib.training.spec import PRECISIONS

_PACKAGE = Path(__file__).resolve().parents[1]
_IN_CHECKOUT = (_PACKAGE.parent / "pyproject.toml").exists()
# The project's results. An installed package holds a copy, which is only read.
RESULTS = (_PACKAGE.parent if _IN_CHECKOUT else _PACKAGE) / "results"
NOTEBOOKS = RESULTS.with_name("notebooks")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Which runs to read or train, and where.

    Attributes:
        profile: "paper", "laptop" or "smoke". "all" reads the first two, and trains "laptop".
        seeds: How many of the ten seeds, in their order.
        results_dir: The store. By default the project's `results/`.
        encoder: In place of the profile's encoders.
        ukp: A folder with the UKP Sentential Argument Mining Corpus.
        page: Within a notebook, its `Page`. Other notebooks' tables are then read as recorded.
    """

    profile: str = "laptop"
    seeds: int = len(SEEDS)
    results_dir: Path | str | None = None
    encoder: str | None = None
    precision: str = "auto"
    ukp: Path | str | None = None
    page: Any = None

    def __post_init__(self) -> None:
        check_choice("profile", self.profile, (*PROFILES, "all"))
        check_count("seeds", self.seeds, most=len(SEEDS))
        check_choice("precision", self.precision, PRECISIONS)
        for name in ("results_dir", "encoder", "ukp"):
            if not isinstance(value := getattr(self, name), str | Path | None):
                raise InputError(f"{name} must be a name or a path; got {value!r}.")
        for path in filter(Path.is_file, (self.store.root, *self.store.root.parents)):
            raise InputError(f"The results belong in a folder, and {path} is a file.")

    @property
    def profiles(self) -> tuple[str, ...]:
        """Those that are read."""
        return BOOK_PROFILES if self.profile == "all" else (self.profile,)

    @property
    def store(self) -> Store:
        """The run store. Away from a checkout, new runs go to `results` in the working folder."""
        if self.results_dir:
            return Store(Path(self.results_dir).expanduser())
        return Store(RESULTS) if _IN_CHECKOUT else Store("results", beneath=RESULTS)

    def experiment(
        self, data: Any, models: Any = None, *, most_seeds: int = len(SEEDS), **settings: Any
    ) -> Experiment:
        """Some models on some data, with these runs."""
        chosen: dict[str, Any] = {"encoder": self.encoder, "precision": self.precision} | settings
        seeds = min(self.seeds, most_seeds)
        return Experiment(
            data, models, profile=self.profile, seeds=seeds, results_dir=self.store, **chosen
        )
