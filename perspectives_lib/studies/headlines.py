"""The README's five lines of findings, and its figure. `make aggregates` writes them."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from perspectives_lib.studies.study import Study

FINDINGS = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)


def _basis(cells: pd.DataFrame) -> str:
    runs = cells[["profile", "n"]].drop_duplicates().to_numpy()
    return "; ".join(f"`{profile}` profile, {n} seeds" for profile, n in runs)


def _both(scores: Iterable[float]) -> str:
    return " and ".join(f"{score:.1f}" for score in scores)


def findings() -> str:
    """Five lines of Markdown, from the recorded runs and the data."""
    study = Study(profile="all")
    lead = study.table("spectrum/claims").only(rows="^ShareREC beats Majority$").frame
    leads = ", ".join(
        f"{c.ours:+.1f} [{c.low:+.1f}, {c.high:+.1f}] on {c.column} (published {c.paper:+.1f})"
        for c in lead.itertuples()
    )
    paper = study.table("spectrum/table3").only(rows="Majority", columns="Validity|Novelty").frame
    released = study.table("spectrum/released").frame.query("n >= 3")
    released = released.drop_duplicates(["row", "column"], keep="last")
    majority, departed = (
        released[released["row"] == row] for row in ("Majority", "Majority, departures 1 and 2")
    )
    lost = study.table("spectrum/permuted").only(rows="ShareREC").frame.drop_duplicates("column")
    same = study.table("bias/table3").frame.eval("level == paper")
    holm = study.table("bias/clustered").matrix()["by sentence and annotator, Holm"]
    p = study.table("bias/interaction").ours("guideline × group", "p")
    return (
        f"- ShareREC's lead over Majority in F1 is {leads}; {_basis(lead)}, 95% intervals.\n"
        f"- On Validity and Novelty our Majority scores {_both(majority['ours'])}. With two "
        f"departures of the released code from the paper, it scores {_both(departed['ours'])} "
        f"({_basis(departed)}, batch 8); published are {_both(paper['paper'].unique())}.\n"
        f"- Permuting the annotators' ids costs ShareREC at most {lost['ours'].max():.1f} points "
        f"({_basis(lost)}).\n"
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
