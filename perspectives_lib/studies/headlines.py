"""The README's five lines of findings, and its figure. `make aggregates` writes them."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from perspectives_lib.studies.study import Study
from perspectives_lib.studies.table import ONE_SEED, Table, seed_count

FINDINGS = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)


def _per_profile(table: Table, write: Callable[[pd.DataFrame], str]) -> str:
    """One phrase for each profile that a table has, labelled with it and its seed count."""
    parts = table.frame.dropna(subset="ours").groupby("profile", sort=False)
    return "; ".join(f"{write(cells)} (`{name}`, {seed_count(cells)})" for name, cells in parts)


def _scores(scores: pd.Series) -> str:
    return " and ".join(f"{score:.1f}" for score in scores)


def _intervals(cells: pd.DataFrame) -> str:
    return " and ".join(f"{c.ours:+.1f} [{c.low:+.1f}, {c.high:+.1f}]" for c in cells.itertuples())


def _lead(lead: Table, claims: Table, *tasks: str) -> str:
    """The paper's headline on one data set: their size, ours, and the verdict."""
    lead = lead.only(columns="|".join(tasks))
    judged = claims.only(rows="^ShareREC beats Majority$", columns="|".join(tasks)).frame
    caveat = f" {ONE_SEED}" if (lead.frame["n"] == 1).any() else ""
    return (
        f"On {' and '.join(tasks)}, ShareREC's published lead over Majority is "
        f"{_scores(judged['paper'])} points of F1. Ours, with 95% intervals, is "
        f"{_per_profile(lead, _intervals)}.{caveat} "
        f"Verdict: **{' and '.join(judged['verdict'].unique())}**."
    )


def findings() -> str:
    """Five lines of Markdown, from the recorded runs and the data."""
    study = Study(profile="all")
    lead, claims, released = (study.table(f"spectrum/{n}") for n in ("lead", "claims", "released"))
    paper = study.table("spectrum/table3").matrix("paper").loc["Majority", ["Validity", "Novelty"]]
    majority, departed = (
        _per_profile(released.only(rows=rows), lambda cells: _scores(cells["ours"]))
        for rows in ("^Majority$", "1 and 2")
    )
    permuted = study.table("spectrum/permuted").only(rows="ShareREC")
    lost = _per_profile(permuted, lambda cells: f"{cells['ours'].max():z.1f}")
    same = study.table("bias/table3").frame.eval("level == paper")
    holm = study.table("bias/clustered").matrix()["by sentence and annotator, Holm"]
    p = study.table("bias/interaction").ours("guideline × group", "p")
    return (
        f"- {_lead(lead, claims, 'Validity', 'Novelty')}\n"
        f"- The published Majority scores {_scores(paper)} on Validity and Novelty. "
        f"Ours scores {majority}. With two departures of the released code from the paper, at "
        f"batch 8, it scores {departed}.\n"
        f"- {_lead(lead, claims, 'Concreteness')}\n"
        f"- The most F1 that ShareREC loses when the annotators' ids are permuted is {lost}.\n"
        f"- In the bias study's Table 3, {same.sum()} of {len(same)} significance levels "
        "follow from the released labels. With errors clustered by sentence and annotator, "
        f"{(holm < 0.05).sum()} of its {len(holm)} tests stays significant by Holm's method. "
        f"A direct test of its title's claim, guideline × group, gives p = {p:.3f}.\n"
    )


def update_readme(root: Path) -> None:
    """Rewrite the findings in a checkout's README, and draw the figure beside them."""
    from perspectives_lib.studies.spectrum.figures import sweet_spot

    readme, lines = root / "README.md", findings()
    readme.write_text(FINDINGS.sub(lambda _: lines, readme.read_text("utf-8")), "utf-8")
    sweet_spot(Study(profile="all").table("spectrum/table3")).savefig(root / "book/findings.png")
