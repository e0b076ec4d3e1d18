"""How much do the annotators agree, and do their groups differ?"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd
from tqdm.auto import tqdm

from perspectives_lib.data import Annotations, read_annotations
from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.data.reading.values import number
from perspectives_lib.errors import InputError, check_choice
from perspectives_lib.metrics import adjust_p
from perspectives_lib.metrics.columns import classes
from perspectives_lib.metrics.intervals import RESAMPLES
from perspectives_lib.metrics.reliability import LEVELS
from perspectives_lib.reports import audit_tables
from perspectives_lib.reports.columns import attribute_columns
from perspectives_lib.reports.group_tables import MOST_VALUES, group_tables, grouped
from perspectives_lib.reports.report import Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LARGE, RESAMPLES_IF_LARGE = 100_000, 200


@dataclass(repr=False, eq=False)
class Audit(Report):
    """An audit's tables. `alpha` holds each task's Krippendorff's α at the chosen `level`."""

    counts: dict[str, int]
    level: str
    alpha: dict[str, float]

    NAME = "audit"
    SECTIONS = {
        "reliability": (
            "Agreement among all annotators",
            "1 is perfect and 0 is chance. Only items with two or more labels count.",
        ),
        "labels": ("Labels", "How often each label is used."),
        "tests": (
            "Do the groups' label rates differ?",
            "p is from a score test clustered by person and item, and p_holm allows for the number "
            "of tests. Plain χ² takes all labels to be independent, and finds differences too "
            "easily. If groups saw different items, a difference may lie in the items.",
        ),
        "rates": (
            "Label rates",
            "The share of a group's labels, with a 95% interval that resamples items and people.",
        ),
        "within": (
            "Agreement within each group",
            "Groups can use each label equally often and still differ on which items get it. "
            "Then α is higher within them than among all annotators.",
        ),
        "groups": (
            "Cohen's κ between groups",
            "Between one member of each group, on the items that both groups labelled.",
        ),
        "pairs": (
            "Cohen's κ between annotators",
            "On the items that both labelled. A blank is undefined, and the note says why.",
        ),
        "annotators": (
            "Annotators",
            "Matching is the share of other people's labels on the same items that are the same. "
            "A low value may be a perspective, and need not be an error.",
        ),
        "contested": ("The most contested items", "Entropy of an item's labels, in bits."),
    }

    def figures(self, name: str) -> Iterator["Figure"]:
        from perspectives_lib.reports import figures

        if name in ("pairs", "groups", "rates"):
            yield from (figures.rates if name == "rates" else figures.heatmaps)(self.tables[name])

    def to_dict(self) -> dict[str, Any]:
        """`krippendorff_alpha` is one number, or with several tasks one for each by its name."""
        alpha = {task: None if pd.isna(value) else value for task, value in self.alpha.items()}
        one_or_all = alpha if len(alpha) > 1 else next(iter(alpha.values()))
        head = {**self.counts, "level": self.level, "krippendorff_alpha": one_or_all}
        return head | super().to_dict()


def audit(
    annotations: Annotations | Source,
    *,
    group: Names = None,
    condition: str | None = None,
    level: str = "nominal",
    progress: bool = False,
) -> Audit:
    """Agreement, group differences and contested items, for each task.

    >>> from perspectives_lib.data import load_demo
    >>> print(audit(load_demo(annotators=2, noise=0)).summary[1])
    Krippendorff's α (nominal) for 'convincing' is -0.497.

    Args:
        annotations: Or a DataFrame or file, whose columns have usual names.
        group: Attributes of the annotators. By default a column "group", if there is one.
        condition: A column such as the guideline. By default "condition", if there is one.
        level: The level of the headline α. "ordinal" takes the classes in their order.
    """
    check_choice("--level", level, LEVELS)
    if not isinstance(annotations, Annotations):
        annotations = read_annotations(annotations, group=group, condition=condition)
    groups = attribute_columns(annotations, as_names(group), "group")
    condition = next(iter(attribute_columns(annotations, as_names(condition), "condition")), None)
    notes = list(annotations.notes)
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    resamples = RESAMPLES if len(annotations.labels) <= LARGE else RESAMPLES_IF_LARGE
    with tqdm(desc="audit", unit=" tables", leave=False, delay=2, disable=not progress) as bar:
        for task in annotations.labels["task"].unique():
            data = annotations.where(task=task)
            for name, table in _tables(data, groups, condition, level, resamples, notes):
                table.insert(0, "task", task)
                parts[name] += [table] if len(table) else []
                bar.update()
    tables = {n: pd.concat(parts[n], ignore_index=True) for n in Audit.SECTIONS if parts[n]}
    if (tests := tables.get("tests")) is not None:
        tests.insert(list(tests).index("p") + 1, "p_holm", adjust_p(tests["p"]))
    overall = tables["reliability"].drop_duplicates("task").set_index("task")
    counts = {
        "items": annotations.labels["item"].nunique(),
        "annotators": len(annotations.annotators),
        "labels": len(annotations.labels),
    }
    summary = [", ".join(f"{count:,} {name}" for name, count in counts.items()) + "."]
    for task, row in overall.iterrows():
        value = row["note"] or f"{row[f'alpha_{level}']:.3f}"
        summary.append(f"Krippendorff's α ({level}) for {task!r} is {value}.")
    summary += [] if tests is None else list(_findings(tests))
    alpha = overall[f"alpha_{level}"].to_dict()
    return Audit(summary, tables, list(dict.fromkeys(notes)), counts, level, alpha)


def _tables(
    data: Annotations,
    groups: list[str],
    condition: str | None,
    level: str,
    resamples: int,
    notes: list[str],
) -> Iterator[tuple[str, pd.DataFrame]]:
    known = classes(data)
    numeric = all(map(number, known))
    if level == "ordinal" and not numeric:
        notes.append(f"The labels are ordered {' < '.join(known)}.")
    levels = list(LEVELS) if numeric else list(dict.fromkeys(["nominal", level]))
    rows = [audit_tables.reliability(data, levels)]
    if condition and (values := data.column(condition).dropna()).nunique() <= MOST_VALUES:
        rows = [{"condition": "all"} | rows[0]] + [
            {"condition": value}
            | audit_tables.reliability(data.where(**{condition: value}), levels)
            for value in sorted(values.unique())
        ]
    yield "reliability", pd.DataFrame(rows)
    yield "labels", audit_tables.label_counts(data)
    yield "annotators", audit_tables.annotators(data)
    yield "contested", audit_tables.contested(data)
    if len(known) > MOST_VALUES:
        notes.append(f"κ for pairs, rates and tests are left out above {MOST_VALUES} classes.")
        return
    yield "pairs", audit_tables.annotator_pairs(data, resamples, notes)
    for group in groups or [""] * bool(condition):
        if group == condition:
            raise InputError(f"{group!r} cannot be both a group and the condition.")
        if own := grouped(data, group, condition, notes):
            for name, table in group_tables(own, group, resamples, notes):
                table.insert(0, "attribute", group)
                yield name, table if condition else table.drop(columns="condition", errors="ignore")


def _findings(tests: pd.DataFrame) -> Iterator[str]:
    for (task, attribute), own in tests.groupby(["task", "attribute"], sort=False):
        subject = f"{task!r} by {attribute!r}"
        if own["p"].isna().all():
            yield f"{subject} cannot be tested: {own['note'].iloc[0]}."
            continue
        clear, least = (own["p_holm"] < 0.05).sum(), own["p_holm"].min()
        found = "the groups' label rates differ" if clear else "no clear difference in label rates"
        among = f" in {clear} of {len(own)} tests" if clear and len(own) > 1 else ""
        yield f"{subject}: {found}{among} (clustered, Holm's p = {least:.2g})."
