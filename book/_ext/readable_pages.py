"""Figures that open at full size, exhibits that a search finds, and clean scripts."""

import re
from typing import Any

from docutils import nodes
from sphinx import addnodes


def unnumber_figures(app: Any) -> None:
    """A caption carries the paper's number. The LaTeX extension overrides this in `_config.yml`."""
    app.config.numfig = False


def link_figures(app: Any, doctree: nodes.document, name: str) -> None:
    """Sphinx links an image to its file if the image has a width."""
    for image in doctree.findall(nodes.image):
        image.setdefault("width", "100%")


def index_exhibits(app: Any, doctree: nodes.document) -> None:
    """The search drops a bare digit, so it finds "Table 3" only as an entry of the index."""
    section = doctree.next_node(nodes.section)
    if not section:
        return
    numbered = section[0].astext().partition(":")[0]
    rank = "main" if re.match("Table|Figure", numbered) else ""
    for kind, numbers in re.findall(r"(Table|Figure)s? ((?:\d+|, | and | to )+)", numbered):
        found = [int(number) for number in re.findall(r"\d+", numbers)]
        for number in range(found[0], found[-1] + 1) if " to " in numbers else found:
            entry = ("single", f"{kind} {number}", section["ids"][0], rank, None)
            section.insert(1, addnodes.index(entries=[entry]))


def drop_repeated_scripts(app: Any, name: str, template: str, context: Any, doctree: Any) -> None:
    """Jupyter Book's extensions add their inline scripts twice, which a browser calls an error."""
    scripts = context["script_files"]
    unique = {script.filename or script.attributes.get("body"): script for script in scripts}
    scripts[:] = unique.values()


def setup(app: Any) -> dict[str, bool]:
    app.connect("builder-inited", unnumber_figures)
    app.connect("doctree-read", index_exhibits)
    app.connect("doctree-resolved", link_figures)
    app.connect("html-page-context", drop_repeated_scripts, priority=900)
    return {"parallel_read_safe": True}
