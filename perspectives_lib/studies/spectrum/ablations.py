"""What the pages on the authors' released code share: links to it, its decoder, and its scores."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from perspectives_lib.experiment import SEEDS, Experiment
from perspectives_lib.studies.published import published

REPOSITORY = "https://github.com/phhei/RelatePerspectives-sweetspots"
CODE = f"{REPOSITORY}/blob/47ce77d81bf7eefef8b74a3992a4426e6ae5076a/argperspectives"
HOOKS = f"{__package__}.hooks"


def code_link(path: str, first: int, last: int | None = None) -> str:
    """A Markdown link to some lines of the released code."""
    lines, anchor = f"line {first}", f"L{first}"
    if last:
        lines, anchor = f"lines {first}–{last}", f"L{first}-L{last}"
    return f"[`{path}`, {lines}]({CODE}/{path}#{anchor})"


def across_tasks(logits: list[np.ndarray]) -> list[np.ndarray]:
    """Departure 2: the argmax runs over tasks. Task i's label is the task with more of logit i."""
    return list(np.stack(logits).argmax(axis=0).T)


def beside_table3(experiment: Experiment) -> pd.DataFrame:
    """Annotator-average F1, with the published score of each model's architecture."""
    cells = experiment.scores(baseline=False).frame
    names = [experiment.models[row].architecture.name for row in cells["row"]]
    theirs = published("spectrum/table3").set_index(["row", "column"])
    return cells.join(theirs, on=[pd.Index(names), "column"])


def welch(first: Any, second: Any) -> dict[str, Any]:
    """The difference of two means with Welch's 95% interval. Each has `ours`, `sd` and `n`."""
    sides = (first, second)
    variances = [side["sd"] ** 2 / side["n"] for side in sides]
    by_freedom = [v**2 / (side["n"] - 1) for v, side in zip(variances, sides, strict=True)]
    margin = stdtrit(sum(variances) ** 2 / sum(by_freedom), 0.975) * np.sqrt(sum(variances))
    gap = first["ours"] - second["ours"]
    return {"ours": gap, "low": gap - margin, "high": gap + margin}


def published_side(cells: pd.DataFrame) -> dict[str, Any]:
    """The published part of `beside_table3`, as a side for `welch`."""
    return {"ours": cells["paper"].astype(float), "sd": cells["paper_sd"], "n": len(SEEDS)}


def their_runs() -> pd.DataFrame:
    """F1 by seed of the authors' own code for Majority at batch 8, run outside this project."""
    return pd.read_csv(Path(__file__).with_name("their_code.csv"), index_col="seed")
