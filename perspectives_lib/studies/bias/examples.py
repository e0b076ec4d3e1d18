"""Tables 7 to 11: the labels of the paper's example sentences."""

from functools import partial

import pandas as pd

from perspectives_lib.studies.bias.grid import sentences
from perspectives_lib.studies.bias.labels import load
from perspectives_lib.studies.exhibit import Exhibit, add, cells
from perspectives_lib.studies.options import Options

EASY = ("10", "317", "387", "420", "427", "458")
HARD = {8: "509", 9: "81", 10: "401", 11: "511"}


def _quoted(item: str, options: Options) -> dict[str, str]:
    """A sentence is shown only from the user's copy of the corpus."""
    return {"sentence": sentences(options)[item]} if options.ukp else {}


def easy(options: Options) -> pd.DataFrame:
    """Each guideline's most frequent label for six sentences, and who dissents."""
    results = []
    for item in EASY:
        for guideline, rows in load().where(item=item).labels.groupby("guideline"):
            usual = rows["answer"].mode()[0]
            others = " and ".join(rows.loc[rows["answer"] != usual, "group"].astype(str))
            cell = {"row": f"sentence {item}", "column": guideline, "ours": usual}
            cell["note"] = f"not {others}" if others else None
            results.append(cell | _quoted(item, options))
    return pd.DataFrame(results)


def hard(item: str, options: Options) -> pd.DataFrame:
    """All sixteen labels of a sentence."""
    answers = load().where(item=item).labels.pivot(index="guideline", columns="group")["answer"]
    return cells(answers).assign(item=item, **_quoted(item, options))


add(Exhibit("bias/table7", "Table 7: sentences that all agree on", easy))
for _number, _item in HARD.items():
    _title = f"Table {_number}: the labels of sentence {_item}"
    add(Exhibit(f"bias/table{_number}", _title, partial(hard, _item)))
