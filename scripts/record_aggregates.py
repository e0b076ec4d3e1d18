"""Record every exhibit from the data, for builds without it. `make aggregates` runs this."""

import json
import re
from typing import Any

from tqdm import tqdm

from computed.missing import MISSING
from computed.readme import update_readme
from perspectives_lib.files import atomic
from perspectives_lib.studies.bias.claims import OF_LABELS
from perspectives_lib.studies.exhibit import Exhibit
from perspectives_lib.studies.notebook import Notebook
from perspectives_lib.studies.options import NOTEBOOKS, Options
from perspectives_lib.studies.spectrum.datasets import BASELINE, CHECKSUMS
from perspectives_lib.studies.spectrum.exhibits import EXHIBITS
from perspectives_lib.studies.study import IN_NOTEBOOKS, all_exhibits

OPTIONS = Options(profile="all")
OUTSIDE_NOTEBOOKS = [CHECKSUMS, BASELINE, OF_LABELS, MISSING]
OUTSIDE_NOTEBOOKS += [exhibit for exhibit in EXHIBITS if exhibit.needs_labels]


def entry(notebook: str, exhibit: Exhibit) -> dict[str, Any]:
    """What is known of an exhibit without running its notebook."""
    experiments = exhibit.experiments(OPTIONS) if exhibit.experiments else []
    studies = {getattr(corpus, "study", "") for one in experiments for corpus in one.corpora}
    about = {"notebook": notebook, "name": exhibit.name, "title": exhibit.title}
    runs = {"trained": bool(experiments), "needs_ukp": "bias" in studies}
    return about | runs | {"looks": exhibit.looks}


def main() -> None:
    contents = (NOTEBOOKS.parent / "book/_toc.yml").read_text("utf-8")
    notebooks = [name for name in re.findall(r"notebooks/(\w+)", contents) if name != "tutorial"]
    listed = []
    for notebook in tqdm(notebooks, "notebooks"):
        for exhibit in Notebook(notebook, OPTIONS).exhibits().values():
            listed.append(entry(notebook, exhibit))
            if not listed[-1]["needs_ukp"]:
                exhibit.record(OPTIONS)
    with atomic(IN_NOTEBOOKS) as partial:
        partial.write_text(json.dumps(listed, ensure_ascii=False, indent=1) + "\n", "utf-8")
    all_exhibits.cache_clear()
    for exhibit in tqdm(OUTSIDE_NOTEBOOKS, "exhibits"):
        exhibit.record(OPTIONS)
    update_readme(NOTEBOOKS.parent)


if __name__ == "__main__":
    main()
