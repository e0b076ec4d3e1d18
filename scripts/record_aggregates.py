"""Record every exhibit from the data, for builds without it. `make aggregates` runs this."""

import json
from contextlib import redirect_stdout
from io import StringIO
from typing import Any

import jupytext
from tqdm import tqdm

from computed.readme import update_readme
from perspectives_lib.files import atomic
from perspectives_lib.studies.exhibit import EXHIBITS, Exhibit
from perspectives_lib.studies.options import RESULTS, Options
from perspectives_lib.studies.study import IN_NOTEBOOKS, all_exhibits

ROOT = RESULTS.parent


def of_pages() -> list[Exhibit]:
    """Run each page that computes exhibits of its own."""
    exhibits = []
    for path in tqdm(sorted([*ROOT.glob("notebooks/*.py"), ROOT / "book/coverage.md"]), "pages"):
        cells = jupytext.read(path).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        if "page.exhibit(" in code or "page.differences(" in code:
            names: dict[str, Any] = {}
            with redirect_stdout(StringIO()):
                exec(code, names)
            exhibits += names["page"].exhibits
    return exhibits


if __name__ == "__main__":
    all_exhibits()
    of_studies = [one for one in EXHIBITS.values() if one.needs_labels and not one.needs_ukp]
    in_notebooks = of_pages()
    for exhibit in tqdm([*of_studies, *in_notebooks], "exhibits"):
        exhibit.record(Options(profile="all"))
    listed = [{"name": one.name, "title": one.title, "looks": one.looks} for one in in_notebooks]
    with atomic(IN_NOTEBOOKS) as partial:
        partial.write_text(json.dumps(listed, ensure_ascii=False, indent=1) + "\n", "utf-8")
    update_readme(ROOT)
