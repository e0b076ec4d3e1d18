"""The README's findings, and its figure. `make aggregates` writes them."""

import re
from pathlib import Path

from computed import figure
from computed.coverage import coverage, summary
from computed.findings import abstract, encoders
from perspectives_lib.studies import Study

FINDINGS = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)


def findings() -> str:
    """The book's abstract and what it covers, as Markdown, from the recorded runs and the data."""
    study = Study(profile="all")
    text = abstract(study, study.claims("spectrum"), study.claims("bias"), linked=False)
    return f"{text}\n\n{summary(coverage(study))} {encoders(study)}\n"


def update_readme(root: Path) -> None:
    """Rewrite the findings in a checkout's README, and draw the figure beside them."""
    readme, lines = root / "README.md", findings()
    readme.write_text(FINDINGS.sub(lambda _: lines, readme.read_text("utf-8")), "utf-8")
    figure.findings(Study(profile="all")).savefig(root / "book/findings.png")
