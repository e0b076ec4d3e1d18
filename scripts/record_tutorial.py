"""Record the tutorial's comparison: the `--json` report and the model. `make tutorial` runs it."""

from perspectives_lib.book.tutorial import ANNOTATORS, FOLDER
from perspectives_lib.data import load_demo
from perspectives_lib.methods import compare

if __name__ == "__main__":
    comparison = compare(load_demo(annotators=ANNOTATORS), profile="smoke")
    comparison.model.save(FOLDER / "model")
    (FOLDER / "compare.json").write_text(comparison.to_json() + "\n", encoding="utf-8")
