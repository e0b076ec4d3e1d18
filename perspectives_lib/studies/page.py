"""What the notebooks share: their parameters, and prose that is written for the recorded runs."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from inspect import cleandoc
from typing import Any

from IPython.display import Markdown, display

from perspectives_lib.errors import DataUnavailableError, InputError
from perspectives_lib.experiment import Experiment
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.published import published
from perspectives_lib.studies.study import Study, all_exhibits
from perspectives_lib.tables import PLACE, Table, with_columns

OTHER_RESULTS = "This page's text was written for other results"
# With any of these, the runs are no longer the paper's.
SETTINGS = ("encoder", "epochs", "learning_rate", "batch_size")


class Page:
    """A notebook's parameters, which are read from its `globals()`.

    Attributes:
        settings, workers: The arguments for an `Experiment`, and for its `train`.
        comparable: Whether the data and settings are the paper's, so that its numbers apply.
        as_written: Whether the models are too, so that the page's prose applies.
        exhibits: Those that the notebook has computed, by name.
    """

    def __init__(self, names: Mapping[str, Any]) -> None:
        check_parameters(names)

        def given(*wanted: str) -> dict[str, Any]:
            return {name: names[name] for name in wanted if names.get(name) is not None}

        runs = given("profile", "seeds", "results_dir", "precision")
        self.settings = runs | given(*SETTINGS)
        self.workers: dict[str, Any] = given("scheduler", "device") | {"jobs": names.get("jobs")}
        others = given("encoder", "ukp", "train")
        self.study = Study(**runs, **self.workers, **others, page=self)
        # A page without an experiment of its own passes `encoder` on to its exhibits.
        self.comparable = not given("data", *(SETTINGS if "epochs" in names else ()))
        self.as_written = self.comparable and not given("models", "lambdas")
        self.exhibits: dict[str, Exhibit] = {}
        self._table = cache(self.study.table)
        if not self.as_written:
            self.say("*This is not the paper's experiment, so our comments on it are left out.*")

    def table(self, name: str, profile: str = "") -> Table:
        """Another page's exhibit, or one profile's part. With `train`, missing runs are trained."""
        return self._table(name).only(profile=profile)

    def experiment(self, data: Any, models: Any = None, **settings: Any) -> Experiment:
        """An `Experiment` with the page's parameters. With `train`, missing runs are trained."""
        experiment = self.study.experiment(data, models, **settings)
        if self.study.train:
            experiment.train(**self.workers)
        return experiment

    def exhibit(
        self, name: str, title: str, compute: Callable[[], Any], *runs: Experiment, **looks: Any
    ) -> Table:
        """The table or the cells that `compute` gives. Without the data, those recorded for it.

        `runs` are the experiments that it reads, which `perspectives reproduce` trains.
        """
        once, experiments = cache(compute), (lambda _: list(runs)) if runs else None
        self.exhibits[name] = Exhibit(name, title, lambda _: once(), experiments, looks)
        return self.exhibits[name].table(self.study)

    def differences(self, name: str, experiment: Experiment, minus: str) -> Table | None:
        """An experiment's paired differences. Only the paper's own have a recorded form."""
        with self.at_hand():
            if not self.as_written:
                return experiment.differences(minus if minus in experiment.models else None)
            title = f"F1 minus that of {minus}"
            return self.exhibit(name, title, lambda: experiment.differences(minus), experiment)
        return None

    def beside(self, table: Table, name: str) -> Table:
        """An experiment's table beside a published exhibit, if the two can be compared."""
        if not self.comparable:
            return table
        exhibit = all_exhibits()[name]
        frame = with_columns(table.frame.merge(published(name), "left", on=PLACE), *PLACE, "paper")
        return replace(table, name=name, title=exhibit.title, frame=frame, **exhibit.looks)

    def say(self, text: str) -> None:
        """Show Markdown. A number that the store lacks reads "not run"."""
        display(_markdown(text))

    def keep_place(self) -> None:
        """Leave room here for the summary, which follows from tables further down."""
        display(Markdown(""), display_id="summary")

    def summarise(self, text: str) -> None:
        """As `say`, in the place that was kept."""
        display(_markdown(text), display_id="summary", update=True)

    def rests_on(self, conditions: Mapping[str, Any]) -> None:
        """Tell the reader if any condition of the page's prose fails on these runs."""
        if failed := [condition for condition, holds in conditions.items() if not holds]:
            self.say(
                f"> **{OTHER_RESULTS}.** It assumes that {'; that '.join(failed)}. Its numbers, "
                "tables, figures and verdicts follow the runs at hand."
            )

    @contextmanager
    def at_hand(self) -> Iterator[None]:
        """Skip a block that needs the study's labels, if they are not at hand."""
        try:
            yield
        except DataUnavailableError as error:
            print(f"Skipped. {error}")


def _markdown(text: str) -> Markdown:
    text = re.sub(r"\+?\bnan\b%?", "(not run)", cleandoc(text))
    return Markdown(re.sub(r"(?<=[\s(\[])-(?=\d)", "−", text))


def check_parameters(names: Mapping[str, Any]) -> None:
    """Stop at a parameter that the notebook lacks. papermill would only warn, and go on.

    It runs the values that it is given as a cell of their own, just after the notebook's defaults.
    """
    cells = names.get("In", [])
    for defaults, cell in zip(cells, cells[1:], strict=False):
        if cell.startswith("# Parameters\n"):
            known = _assigned(defaults)
            for name in set(_assigned(cell)) - set(known):
                guess = "".join(
                    f" Did you mean {near}?" for near in get_close_matches(name, known, 1)
                )
                raise InputError(
                    f"This notebook has no parameter {name!r}.{guess} It has: {', '.join(known)}."
                )


def _assigned(code: str) -> list[str]:
    nodes = ast.walk(ast.parse(code))
    return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


def both(table: Table, row: str, field: str = "ours", form: str = ".1f") -> str:
    """A row's values on Validity and on Novelty, as in "65.7 and 62.9"."""
    values = (table.ours(row, task, field) for task in ("Validity", "Novelty"))
    return " and ".join(format(value, form) for value in values)


def interval(table: Table, row: str, column: str, decimals: int = 1) -> str:
    """A difference with its interval, as in "+1.9 [-2.9, 6.7]"."""
    ours, low, high = (table.ours(row, column, field) for field in ("ours", "low", "high"))
    return f"{ours:+.{decimals}f} [{low:.{decimals}f}, {high:.{decimals}f}]"
