"""The README's findings, and its figure. `make aggregates` writes them."""

import re
from pathlib import Path
from textwrap import fill

from computed import figure
from computed.abstract import abstract
from perspectives_lib.studies.page import Page

FINDINGS = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)


def findings(page: Page) -> str:
    """The book's abstract, in lines of even length."""
    return "\n\n".join(fill(paragraph, 100) for paragraph in abstract(page).split("\n\n")) + "\n"


def update_readme(root: Path) -> None:
    """Rewrite the findings in a checkout's README, and draw the figure beside them."""
    readme, page = root / "README.md", Page({"profile": "all"})
    readme.write_text(FINDINGS.sub(lambda _: findings(page), readme.read_text("utf-8")), "utf-8")
    figure.findings(page).savefig(root / "book/findings.png")
