"""Record the tutorial's comparison, which `Comparison.load` opens. `make tutorial` runs this."""

from perspectives_lib.data import load_demo
from perspectives_lib.methods import compare
from perspectives_lib.studies.options import RESULTS

FOLDER = RESULTS / "tutorial"

if __name__ == "__main__":
    comparison = compare(load_demo(annotators=20), models="all", profile="smoke")
    comparison.model.save(FOLDER / "model")
    (FOLDER / "compare.json").write_text(comparison.to_json() + "\n", encoding="utf-8")
