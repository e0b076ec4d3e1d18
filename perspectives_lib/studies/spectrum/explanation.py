"""Do the departures explain the published scores? Ours minus theirs, without them and with them."""

import numpy as np
import pandas as pd

from perspectives_lib.studies.options import SEEDS, Options
from perspectives_lib.studies.spectrum.ablations import (
    ABLATIONS,
    BATCH_SIZES,
    PER_ANNOTATOR,
    RELEASED,
)
from perspectives_lib.studies.spectrum.tables import beside_table3

_WIDE_HEADS, _SEP_HEADS = ABLATIONS["SepHeads, departure 3"]
SEP_HEADS = {"SepHeads, departure 3": _WIDE_HEADS, "SepHeads": _SEP_HEADS}
ROWS = {
    "Majority, as described": RELEASED["Majority"],
    "Majority, as released": BATCH_SIZES["Majority, batch 8"],
    "Majority, as released at batch 2": BATCH_SIZES["Majority, batch 2"],
    "PerAnnotator, as described": PER_ANNOTATOR["PerAnnotator"],
    "PerAnnotator, as released": PER_ANNOTATOR["PerAnnotator, departures 1 and 2"],
    "SepHeads, as described": _SEP_HEADS,
    "SepHeads, as released": _WIDE_HEADS,
}


def minus_published(cells: pd.DataFrame) -> pd.DataFrame:
    """Each cell's mean minus the published one, with Welch's 95% interval.

    Both sides score the same test items, so only their seeds vary. One seed gives no interval.
    """
    from scipy.special import stdtrit

    seeds, their_seeds = cells["n"], len(SEEDS)
    ours, theirs = cells["sd"] ** 2 / seeds, cells["paper_sd"] ** 2 / their_seeds
    freedom = (ours + theirs) ** 2 / (ours**2 / (seeds - 1) + theirs**2 / (their_seeds - 1))
    margin = stdtrit(freedom, 0.975) * np.sqrt(ours + theirs)
    gap = cells["ours"] - cells["paper"].astype(float)
    kept = cells[["row", "column", "n", "encoder"]]
    return kept.assign(ours=gap, low=gap - margin, high=gap + margin)


def gaps(options: Options) -> pd.DataFrame:
    """`minus_published` for each of `ROWS`."""
    return minus_published(beside_table3(ROWS, options))
