"""The printed form of a study's verdicts."""

from dataclasses import dataclass

import pandas as pd

from perspectives_lib.studies.table import Table


@dataclass(frozen=True, repr=False)
class ClaimsTable(Table):
    """One line a claim: the published difference, ours, what ours rests on, and the verdict."""

    def wide(self) -> pd.DataFrame:
        lines = {}
        for _, cell in self.frame.iterrows():
            seeds = "" if pd.isna(cell["n"]) else f"{cell['profile']}, n={cell['n']}"
            lines[cell["row"], cell["column"]] = {
                "published": "no size" if pd.isna(cell["paper"]) else f"{cell['paper']:.2f}",
                "ours": self._our_text(cell, uneven=False),
                "evidence": "" if pd.isna(cell["ours"]) else seeds or "the labels",
                "verdict": cell["verdict"],
            }
        return pd.DataFrame.from_dict(lines, orient="index")

    def linked(self, pages: dict[str, str]) -> str:
        """Markdown in which each verdict links to the page that `pages` gives for its exhibit."""
        wide = self.wide().rename_axis(["claim", "on"]).reset_index()
        links = zip(wide["verdict"], self.frame["see"], strict=True)
        wide["verdict"] = [f"[{verdict}]({pages[see]})" for verdict, see in links]
        wide["claim"] = wide["claim"].mask(wide["claim"].duplicated(), "")
        return f"{wide.to_markdown(index=False, disable_numparse=True)}\n\n{self.provenance}"
