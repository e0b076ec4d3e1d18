"""Record every exhibit from the data, for builds without it. `make aggregates` runs this."""

import json

from tqdm import tqdm

from computed.missing import MISSING
from computed.readme import update_readme
from perspectives_lib.files import atomic
from perspectives_lib.studies.exhibit import EXHIBITS
from perspectives_lib.studies.notebook import run_notebook
from perspectives_lib.studies.options import NOTEBOOKS, Options
from perspectives_lib.studies.study import IN_NOTEBOOKS, all_exhibits

if __name__ == "__main__":
    options = Options(profile="all")
    listed = []
    for path in tqdm(sorted(NOTEBOOKS.glob("*.py")), "notebooks"):
        code = path.read_text("utf-8")
        if "page.exhibit(" in code or "page.differences(" in code:
            for one in run_notebook(path.stem, options).exhibits:
                one.record(options)
                fields = {"name": one.name, "title": one.title, "looks": one.looks}
                listed.append({"notebook": path.stem} | fields)
    with atomic(IN_NOTEBOOKS) as partial:
        partial.write_text(json.dumps(listed, ensure_ascii=False, indent=1) + "\n", "utf-8")
    all_exhibits()
    of_studies = [one for one in EXHIBITS.values() if one.needs_labels and not one.needs_ukp]
    for exhibit in tqdm([*of_studies, MISSING], "exhibits"):
        exhibit.record(options)
    update_readme(NOTEBOOKS.parent)
