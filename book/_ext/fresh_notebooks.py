"""Bring `notebooks/` into the book, and run every page again at each build."""

import os
import shutil
from pathlib import Path
from typing import Any

import zmq
from jupyter_client import AsyncKernelManager


def copy_notebooks(app: Any, config: Any) -> None:
    """The table of contents cannot reach outside the book, and symlinks fail on Windows."""
    target = Path(app.srcdir) / "notebooks"
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    for notebook in (Path(app.srcdir).parent / "notebooks").glob("*.ipynb"):
        shutil.copy(notebook, target)


def all_outdated(app: Any, env: Any, *changes: set[str]) -> list[str]:
    """Sphinx cannot see that the library or the results have changed."""
    return list(env.found_docs)


def run_side_by_side(app: Any) -> None:
    """jupyter-book has no flag for Sphinx's -j."""
    app.parallel = min(os.cpu_count() or 1, 4)
    # Numbering and LaTeX support keep no state while pages are read, but do not declare that.
    for extension in app.extensions.values():
        if extension.parallel_read_safe is None:
            extension.parallel_read_safe = True


def setup(app: Any) -> dict[str, bool]:
    if zmq.has("curve"):  # Each kernel would warn that its loopback connection is not encrypted.
        AsyncKernelManager.transport_encryption = "auto"  # type: ignore[assignment]
    app.connect("config-inited", copy_notebooks)
    app.connect("builder-inited", run_side_by_side)
    app.connect("env-get-outdated", all_outdated)
    return {"parallel_read_safe": True}
