"""Computed sentences that one page alone needs. `studies.reading` has the general ones."""

import pandas as pd

from perspectives_lib.studies import Study
from perspectives_lib.studies.reading import Prose, listed, per_profile, trained
from perspectives_lib.studies.spectrum import grid
from perspectives_lib.studies.spectrum.ablations import WALK
from perspectives_lib.studies.spectrum.datasets import NAMES
from perspectives_lib.studies.table import seed_count

ONE_ENCODER, AN_ENCODER_EACH = ["ShareREC", "SepHeads", "Majority"], ["PerAnnotator", "SepREC"]


def _matrix(cells: pd.DataFrame) -> pd.DataFrame:
    return trained(cells).pivot(index="row", columns="column", values="ours")


@per_profile
def sharing(cells: pd.DataFrame) -> list[str]:
    """Table 6: the annotator for whom one encoder does best against an encoder each."""
    f1 = _matrix(cells).reindex([*ONE_ENCODER, *AN_ENCODER_EACH]).dropna(axis=1)
    if f1.empty:
        return []
    gain = f1.loc[ONE_ENCODER].min() - f1.loc[AN_ENCODER_EACH].max()
    return [
        "The worst model with one encoder, minus the best with an encoder each, is largest for "
        f"{gain.idxmax()}: {gain.max():+.1f} points ({seed_count(trained(cells))})."
    ]


@per_profile
def nearest(cells: pd.DataFrame) -> list[str]:
    """The fingerprint: for each model and task, the variant nearest to the published Table 6."""
    sentences = []
    names = cells["row"].str.partition(", ")
    for model, own in cells.assign(variant=names[2]).groupby(names[0], sort=False):
        if own["variant"].nunique() > 1:
            best = own.sort_values("ours").drop_duplicates("column").sort_index()
            found = listed(f"“{cell.variant}” on {cell.column}" for cell in best.itertuples())
            sentences.append(f"{model}: the nearest is {found} ({seed_count(own)}).")
    return sentences


@per_profile
def walk_shares(cells: pd.DataFrame) -> list[str]:
    """How much of the way from Majority as released to ShareREC lies in departures 1 and 2."""
    start, *removals = list(WALK)[:3]
    sentences = []
    for task, own in cells.groupby("column", sort=False):
        steps = own.set_index("row")["ours"].drop(start)
        sentences.append(
            f"{task}: the whole way is {steps.sum():+.1f} points, and removing departures 1 and 2 "
            f"accounts for {steps[removals].sum():+.1f} ({seed_count(own)})."
        )
    return sentences


@per_profile
def distances(cells: pd.DataFrame) -> list[str]:
    """Equation 1: how far apart each reading leaves the encoders, against no penalty."""
    own = cells[cells["column"] == "Distance"].set_index("row")["ours"]
    if "λ=0.0" not in own:
        return []
    ratios = own / own["λ=0.0"]
    return [
        f"As a {reading}, the penalty leaves {found.min():.3g} to {found.max():.3g} times the "
        "distance at λ = 0."
        for reading in ("mean", "sum")
        if len(found := ratios.filter(like=reading))
    ]


def precisions(study: Study) -> Prose:
    """Which runs behind Table 3 used bf16, in the profiles that the study reads."""
    found = []
    for options in study.by_profile():
        for name, row in grid.SPECTRUM.items():
            for dataset, title in NAMES.items():
                seeds = grid.recorded(row, dataset, options).values()
                half = sum(any(run.spec.precision == "bf16" for run in runs) for runs in seeds)
                if half:
                    basis = f"{half} of {len(seeds)} seeds, {options.profile} profile"
                    found.append(f"{name} on {title} ({basis})")
    if not found:
        return Prose("No run behind Table 3 used bf16.")
    return Prose(f"These runs behind Table 3 used bf16, and the rest fp32: {listed(found)}.")
