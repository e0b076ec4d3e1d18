"""The README's five lines of findings, and its figure. `make aggregates` writes them."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from perspectives_lib.studies.study import Study
from perspectives_lib.studies.table import ONE_SEED, Table, seed_count

FINDINGS = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)


def _per_basis(table: Table, write: Callable[[pd.DataFrame], str]) -> str:
    """One phrase for each profile and seed count that a table has, labelled with both."""
    parts = table.frame.dropna(subset="ours").groupby(["profile", "n"], sort=False)
    return "; ".join(
        f"{write(cells)} (`{profile}`, {seed_count(cells)})" for (profile, _), cells in parts
    )


def _scores(scores: pd.Series) -> str:
    return " and ".join(f"{score:.1f}" for score in scores)


def _leads(cells: pd.DataFrame) -> str:
    return ", ".join(
        f"{c.ours:+.1f} [{c.low:+.1f}, {c.high:+.1f}] on {c.column}" for c in cells.itertuples()
    )


def findings() -> str:
    """Five lines of Markdown, from the recorded runs and the data."""
    study = Study(profile="all")
    lead, released = study.table("spectrum/lead"), study.table("spectrum/released")
    claimed = ", ".join(
        f"{size:+.1f} on {task}" for task, size in lead.matrix("paper").iloc[0].items()
    )
    caveat = f" {ONE_SEED}" if (lead.frame["n"] == 1).any() else ""
    paper = study.table("spectrum/table3").matrix("paper").loc["Majority", ["Validity", "Novelty"]]
    majority, departed = (
        _per_basis(released.only(rows=rows), lambda cells: _scores(cells["ours"]))
        for rows in ("^Majority$", "1 and 2")
    )
    permuted = study.table("spectrum/permuted").only(rows="ShareREC")
    lost = _per_basis(permuted, lambda cells: f"{cells['ours'].max():z.1f}")
    same = study.table("bias/table3").frame.eval("level == paper")
    holm = study.table("bias/clustered").matrix()["by sentence and annotator, Holm"]
    p = study.table("bias/interaction").ours("guideline × group", "p")
    return (
        f"- ShareREC's published lead over Majority in F1 is {claimed}. "
        f"Ours, with 95% intervals, is {_per_basis(lead, _leads)}.{caveat}\n"
        f"- The published Majority scores {_scores(paper)} on Validity and Novelty. "
        f"Ours scores {majority}. With two departures of the released code from the paper, at "
        f"batch 8, it scores {departed}.\n"
        f"- The most F1 that ShareREC loses when the annotators' ids are permuted is {lost}.\n"
        f"- In the bias study's Table 3, {same.sum()} of {len(same)} significance levels "
        "follow from the released labels. With errors clustered by sentence and annotator, "
        f"{(holm < 0.05).sum()} of its {len(holm)} tests stays significant by Holm's method.\n"
        f"- A direct test of its title's claim, guideline × group, gives p = {p:.3f}.\n"
    )


def update_readme(root: Path) -> None:
    """Rewrite the findings in a checkout's README, and draw the figure beside them."""
    from perspectives_lib.studies.spectrum.figures import sweet_spot

    readme, lines = root / "README.md", findings()
    readme.write_text(FINDINGS.sub(lambda _: lines, readme.read_text("utf-8")), "utf-8")
    sweet_spot(Study(profile="all").table("spectrum/table3")).savefig(root / "book/findings.png")
