"""Computed sentences that are particular to a page. `sentences` has the general ones."""

import pandas as pd

from perspectives_lib.book.sentences import (
    CLOSE,
    Prose,
    excludes_zero,
    listed,
    per_profile,
    trained,
)
from perspectives_lib.studies import Study, Table
from perspectives_lib.studies.claims_table import verdict_text
from perspectives_lib.studies.spectrum import grid
from perspectives_lib.studies.spectrum.ablations import WALK
from perspectives_lib.studies.spectrum.datasets import NAMES
from perspectives_lib.studies.spectrum.rescoring import VARIANTS
from perspectives_lib.studies.table import seed_count

# Permuted ids must cost a model more than this, in F1, for it to count as using them.
LEAST_LOSS = 1
ONE_ENCODER, AN_ENCODER_EACH = ["ShareREC", "SepHeads", "Majority"], ["PerAnnotator", "SepREC"]


def _matrix(cells: pd.DataFrame) -> pd.DataFrame:
    return trained(cells).pivot(index="row", columns="column", values="ours")


def by_task(words: pd.Series, tasks: pd.Series) -> str:
    """As in "a on Validity and Novelty; b on Concreteness"."""
    return "; ".join(f"{word} on {listed(own)}" for word, own in tasks.groupby(words, sort=False))


def verdicts(claims: Table) -> Prose:
    """One line a claim, with its verdict on each task."""
    lines = [
        f"- **{claim}:** {by_task(own.apply(verdict_text, axis=1), own['column'])}."
        for claim, own in claims.frame.groupby("row", sort=False)
    ]
    return Prose("\n".join(lines))


def use_of_the_id(lost: pd.DataFrame) -> str:
    """Whether a model "uses" who is labelling, from the F1 that permuted ids cost it."""
    return "uses" if lost["ours"].max() > LEAST_LOSS else "hardly uses"


@per_profile
def annotator_use(cells: pd.DataFrame) -> list[str]:
    """For each model, whether it uses who is labelling."""
    return [
        f"{model} {use_of_the_id(lost)} who is labelling: permuted ids cost it up to "
        f"{lost['ours'].max():z.1f} points ({seed_count(lost)})."
        for model, lost in trained(cells).groupby("row", sort=False)
    ]


@per_profile
def published_agreement(cells: pd.DataFrame) -> list[str]:
    """The κ of a model's predictions, wherever the paper reports one."""
    reported = trained(cells).dropna(subset="paper")
    return [
        f"{task}: {model}'s κ is {own['ours'].item():z.2f} ({seed_count(own)}), and "
        f"{own['paper'].item():.2f} in the paper."
        for (model, task), own in reported.groupby(["row", "column"], sort=False)
    ]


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
    for model, variants in VARIANTS.items():
        variant = cells["row"].map({f"{model}, {one}": one for one in variants})
        own = cells.assign(variant=variant).dropna(subset="variant")
        if own["variant"].nunique() > 1:
            best = own.loc[
                own.astype({"ours": float}).groupby("column", sort=False)["ours"].idxmin()
            ]
            found = by_task("“" + best["variant"] + "”", best["column"])
            sentences.append(f"{model}: the nearest is {found} ({seed_count(own)}).")
    return sentences


def bearing(gaps: pd.DataFrame) -> str:
    """What some gaps to the published scores, with their intervals, do to our explanation."""
    far = gaps["ours"].abs() > CLOSE
    clear = excludes_zero(gaps)
    if (far & clear).any():
        return f"goes against our explanation on {listed(gaps.loc[far & clear, 'column'])}"
    return "leaves our explanation open" if far.any() else "fits our explanation"


@per_profile
def explanation(cells: pd.DataFrame) -> list[str]:
    """For each model as released, whether it lands on the published scores."""
    released = trained(cells[cells["row"].str.contains("as released")])
    return [
        f"{row}, {bearing(own)} ({seed_count(own)})."
        for row, own in released.groupby("row", sort=False)
    ]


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
    change = own / own["λ=0.0"] - 1
    return [
        f"As a {reading}, the penalty changes the distance by {found.min():+,.1%} to "
        f"{found.max():+,.1%}."
        for reading in ("mean", "sum")
        if len(found := change.filter(like=reading))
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
