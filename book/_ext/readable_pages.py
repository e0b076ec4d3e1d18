"""Figures with one number that open at full size, and no script that a page declares twice."""

from typing import Any

from docutils import nodes


def unnumber_figures(app: Any) -> None:
    """A caption carries the paper's number. The LaTeX extension overrides this in `_config.yml`."""
    app.config.numfig = False


def link_figures(app: Any, doctree: nodes.document, name: str) -> None:
    """Sphinx links an image to its file if the image has a width."""
    for image in doctree.findall(nodes.image):
        image.setdefault("width", "100%")


def drop_repeated_scripts(app: Any, name: str, template: str, context: Any, doctree: Any) -> None:
    """Jupyter Book's extensions add their inline scripts twice, which a browser calls an error."""
    scripts = context["script_files"]
    unique = {script.filename or script.attributes.get("body"): script for script in scripts}
    scripts[:] = unique.values()


def setup(app: Any) -> dict[str, bool]:
    app.connect("builder-inited", unnumber_figures)
    app.connect("doctree-resolved", link_figures)
    app.connect("html-page-context", drop_repeated_scripts, priority=900)
    return {"parallel_read_safe": True}
