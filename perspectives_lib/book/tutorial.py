"""The tutorial's comparison, recorded so that a build of the book trains nothing.

`make tutorial` records it again: the `--json` report and the saved model of `compare`.
"""

import json

import pandas as pd

from perspectives_lib.data import load_demo
from perspectives_lib.methods import Comparison, PerspectiveClassifier, compare
from perspectives_lib.studies.options import RESULTS

FOLDER = RESULTS / "tutorial"
ANNOTATORS = 20


def recorded_comparison() -> Comparison:
    """What `compare` gave on the synthetic demo corpus, in the smoke profile."""
    report = json.loads((FOLDER / "compare.json").read_text(encoding="utf-8"))
    del report["format"]
    tables = {name: pd.DataFrame(rows) for name, rows in report.pop("tables").items()}
    return Comparison(tables=tables, model=PerspectiveClassifier.load(FOLDER / "model"), **report)


if __name__ == "__main__":
    comparison = compare(load_demo(annotators=ANNOTATORS), profile="smoke")
    comparison.model.save(FOLDER / "model")
    content = json.dumps(comparison.to_dict(), indent=1)
    (FOLDER / "compare.json").write_text(content + "\n", encoding="utf-8")
