"""The tutorial's comparison, recorded so that a build of the book trains nothing."""

import json

import pandas as pd

from perspectives_lib.methods import Comparison, PerspectiveClassifier
from perspectives_lib.studies.options import RESULTS

FOLDER = RESULTS / "tutorial"
ANNOTATORS = 20


def recorded_comparison() -> Comparison:
    """What `compare` gave on the synthetic demo corpus, in the smoke profile."""
    report = json.loads((FOLDER / "compare.json").read_text(encoding="utf-8"))
    del report["format"]
    tables = {name: pd.DataFrame(rows) for name, rows in report.pop("tables").items()}
    return Comparison(tables=tables, model=PerspectiveClassifier.load(FOLDER / "model"), **report)
