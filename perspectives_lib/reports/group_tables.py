"""The audit's tables on groups of annotators."""

from collections.abc import Iterator

import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics import (
    chi_square,
    clustered_test,
    interaction_test,
    label_rates,
    pairwise_agreement,
)
from perspectives_lib.metrics.columns import classes
from perspectives_lib.reports.audit_tables import reliability

MOST_VALUES = 30
FEW_PEOPLE = 10
CLUSTER = ("item", "person")


def grouped(
    data: Annotations, group: str | None, condition: str | None, notes: list[str]
) -> Annotations | None:
    """The labels that have a `group` and a `condition`, under those names, with their `person`."""
    rows = data.labels[["item", "annotator", "task", "label"]].copy()
    rows["person"] = data.labels.get("person", rows["annotator"])
    for role, name in {"group": group, "condition": condition}.items():
        rows[role] = data.column(name).astype("str") if name else "all"
        if empty := rows[role].isna().sum():
            notes.append(f"{empty:,} labels have no {name!r}, and are left out of its tables.")
        if rows[role].nunique() > MOST_VALUES:
            notes.append(f"{name!r} has over {MOST_VALUES} values, too many to compare. Bin it.")
            return None
    rows = rows.dropna()
    return data.with_labels(rows) if len(rows) else None


def group_tables(
    data: Annotations, attribute: str | None, resamples: int, notes: list[str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Rates, κ and tests for `grouped` labels. Without an `attribute`, the rates alone."""
    known, cells = classes(data), ["group", "condition"]
    for label in known[1:] if len(known) == 2 else known:
        rates = label_rates(data, cells, positive=label, cluster=CLUSTER, resamples=resamples)
        rates.insert(2, "label", label)
        yield "rates", rates
    if attribute:
        yield (
            "groups",
            pairwise_agreement(data, "group", condition="condition", resamples=resamples),
        )
        within = (
            {"group": name} | reliability(data.where(group=name), ["nominal"])
            for name in sorted(data.labels["group"].unique())
        )
        yield "within", pd.DataFrame(within)
        yield "tests", _tests(data, attribute, notes)


def _tests(data: Annotations, attribute: str, notes: list[str]) -> pd.DataFrame:
    people = data.labels.groupby("group")["person"].nunique()
    alone = people.index[people == 1]
    if len(alone) and len(people) - len(alone) > 1:
        notes.append(
            f"The tests of {attribute!r} leave out groups of one person: {', '.join(alone)}."
        )
        data = data.with_labels(data.labels[~data.labels["group"].isin(alone)])
    if people.min() < FEW_PEOPLE:
        notes.append(
            f"{attribute!r} has groups of fewer than {FEW_PEOPLE} people. Their intervals are too "
            "narrow, and the tests show only large differences."
        )
    tests = clustered_test(data, "group", condition="condition", cluster=CLUSTER, form="score")
    tests["p_chi_square"] = chi_square(data, "group", condition="condition")["p"]
    tests.insert(0, "test", "groups differ")
    if len(tests) > 1:
        crossed = interaction_test(data, "group", "condition", cluster=CLUSTER, form="score")
        tests = pd.DataFrame(
            [*tests.to_dict("records"), {"test": "group × condition"} | dict(crossed)]
        )
    return tests.astype({"df": "Int64"})
