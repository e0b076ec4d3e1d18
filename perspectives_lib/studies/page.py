"""What the notebooks share: their parameters, and prose that is written for the recorded runs."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from inspect import cleandoc
from typing import Any

from IPython.display import Markdown, display

from perspectives_lib.errors import DataUnavailableError, InputError
from perspectives_lib.studies.exhibit import all_exhibits
from perspectives_lib.studies.published import published
from perspectives_lib.studies.study import Study
from perspectives_lib.tables import Table

OTHER_RESULTS = "This page's text was written for other results"
# With any of these, the runs are no longer the paper's.
SETTINGS = ("encoder", "epochs", "learning_rate", "batch_size")


class Page:
    """A notebook's parameters, which are read from its `globals()`.

    Attributes:
        settings, workers: The arguments for an `Experiment`, and for its `train`.
        comparable: Whether the data and settings are the paper's, so that its numbers apply.
        as_written: Whether the models are too, so that the page's prose applies.
    """

    def __init__(self, names: Mapping[str, Any]) -> None:
        check_parameters(names)

        def given(*wanted: str) -> dict[str, Any]:
            return {name: names[name] for name in wanted if names.get(name) is not None}

        runs = given("profile", "seeds", "results_dir", "precision")
        self.settings = runs | given(*SETTINGS)
        self.workers: dict[str, Any] = given("scheduler", "device") | {"jobs": names.get("jobs")}
        self.study = Study(**runs, **self.workers, **given("encoder", "ukp", "train"))
        # A page without an experiment of its own passes `encoder` on to its exhibits.
        self.comparable = not given("data", *(SETTINGS if "epochs" in names else ()))
        self.as_written = self.comparable and not given("models", "lambdas")
        self._tables: dict[str, Table] = {}
        if not self.as_written:
            self.say("*This is not the paper's experiment, so our comments on it are left out.*")

    def table(self, name: str, profile: str = "") -> Table:
        """An exhibit, or one profile's part of it. With `train`, missing runs are trained first."""
        if name not in self._tables:
            self._tables[name] = self.study.table(name)
        return self._tables[name].only(profile=profile)

    def beside(self, table: Table, name: str) -> Table:
        """An experiment's table beside a published exhibit, if the two can be compared."""
        if not self.comparable:
            return table
        exhibit = all_exhibits()[name]
        named = replace(table, name=name, title=exhibit.title, near=exhibit.near)
        return named.beside(published(name))

    def say(self, text: str) -> None:
        """Show Markdown. A number that the store lacks reads "not run"."""
        text = re.sub(r"\+?\bnan\b%?", "(not run)", cleandoc(text))
        display(Markdown(re.sub(r"(?<=[\s(\[])-(?=\d)", "−", text)))

    def rests_on(self, conditions: Mapping[str, Any]) -> None:
        """Tell the reader if any condition of the page's prose fails on these runs."""
        if failed := [condition for condition, holds in conditions.items() if not holds]:
            self.say(
                f"> **{OTHER_RESULTS}.** It assumes that {'; that '.join(failed)}. Its numbers, "
                "tables, figures and verdicts follow the runs at hand."
            )

    @contextmanager
    def at_hand(self, otherwise: str | None = None) -> Iterator[None]:
        """Run a block that needs the study's labels. Without them, show a recorded exhibit."""
        try:
            yield
        except DataUnavailableError as error:
            if otherwise and self.as_written:
                display(self.table(otherwise))
            else:
                print(f"Skipped. {error}")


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
