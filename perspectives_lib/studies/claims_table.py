"""The printed form of a study's verdicts."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from perspectives_lib.studies.options import PROFILE_NAMES
from perspectives_lib.studies.table import Table, seed_count
from perspectives_lib.studies.verdicts import NOT_TESTED, is_borderline

INDICATIVE = "An indicative verdict rests on training the top layer, where the papers train all."
BORDERLINE = "A borderline verdict would change if its interval moved slightly."


@dataclass(frozen=True, repr=False)
class ClaimsTable(Table):
    """One line a claim and task: the published difference, ours, its evidence, and the verdict."""

    def about(self, exhibit: str) -> "ClaimsTable":
        """The claims whose evidence stands with an exhibit, such as "table3"."""
        return replace(self, frame=self.frame[self.frame["see"] == exhibit])

    @property
    def provenance(self) -> str:
        notes = [super().provenance]
        if self.frame["indicative"].any():
            notes.append(INDICATIVE)
        if any(map(_borderline, self._cells())):
            notes.append(BORDERLINE)
        return " ".join(notes)

    def wide(self) -> pd.DataFrame:
        lines = self._for_readers().replace("\n", " ", regex=True)
        lines["evidence"] = [_evidence(cell) for cell in self._cells()]
        lines["verdict"] = self.frame["verdict"].to_numpy()
        return lines[["published", "ours", "evidence", "verdict"]]

    def _cells(self) -> list[pd.Series]:
        return [cell for _, cell in self.frame.iterrows()]

    def _for_readers(self) -> pd.DataFrame:
        lines = {}
        for cell in self._cells():
            basis = f"\n({_evidence(cell)})" if pd.notna(cell["n"]) and cell["n"] else ""
            lines[cell["row"], cell["column"]] = {
                "verdict": verdict_text(cell) + basis,
                "ours": self._our_text(cell, uneven=False),
                "published": "no size" if pd.isna(cell["paper"]) else f"{cell['paper']:.2f}",
            }
        return pd.DataFrame.from_dict(lines, orient="index")

    def _repr_html_(self) -> str:
        anchors = {(cell["row"], cell["column"]): anchor(cell) for cell in self._cells()}
        return self._web_page(self._for_readers(), anchors=anchors)

    def linked(self, pages: dict[str, str]) -> str:
        """HTML in which each verdict links to its line on the page that `pages` gives for it."""
        links = {
            ((cell["row"], cell["column"]), "verdict"): f"{pages[cell['see']]}#{anchor(cell)}"
            for cell in self._cells()
        }
        return self._web_page(self._for_readers(), links=links)


def anchor(cell: pd.Series) -> str:
    """The id of a claim's line on a web page."""
    words = re.findall("[a-z0-9]+", f"claim {cell['row']} {cell['column']}".lower())
    return "-".join(words)


def is_indicative(claims: pd.DataFrame) -> pd.Series:
    """Whether each verdict rests on runs that do not train all layers."""
    on_runs = claims["n"].notna() & (claims["verdict"] != NOT_TESTED)
    return on_runs & (claims["profile"] != "paper")


def verdict_text(cell: pd.Series) -> str:
    """A claim's verdict, marked if it is indicative or borderline."""
    marks = ", indicative" * bool(cell["indicative"]) + ", borderline" * _borderline(cell)
    return cell["verdict"] + marks


def _borderline(cell: pd.Series) -> bool:
    if pd.isna(cell["n"]) or cell["verdict"] == NOT_TESTED:
        return False
    published = None if pd.isna(cell["paper"]) else cell["paper"]
    return is_borderline(cell["low"], cell["high"], published)


def _evidence(cell: pd.Series) -> str:
    if pd.isna(cell["ours"]):
        return ""
    if pd.isna(cell["n"]):
        return "the labels"
    return f"{PROFILE_NAMES[cell['profile']]}, {seed_count(cell.to_frame().T)}"
