"""How far can these labels be trusted, and do groups of annotators differ?"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd
from tqdm.auto import tqdm

from perspectives_lib.data import Annotations, read_annotations
from perspectives_lib.data.levels import numbers
from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.errors import InputError
from perspectives_lib.methods.auditing import audit_summary, audit_tables
from perspectives_lib.methods.auditing.audited import MOST_VALUES, MOST_WEIGHTED, Audited
from perspectives_lib.methods.auditing.group_tables import Groups, grouped
from perspectives_lib.methods.auditing.item_tables import item_tables
from perspectives_lib.methods.columns import attribute_columns
from perspectives_lib.methods.report import Report
from perspectives_lib.metrics import adjust_p

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(repr=False, eq=False)
class Audit(Report):
    """An audit's tables. `alpha` holds each task's Krippendorff's α at the chosen `level`."""

    counts: dict[str, int | None]
    level: str
    alpha: dict[str, float]

    NAME = "audit"
    SECTIONS = {
        "reliability": (
            "Agreement among all annotators",
            "1 is perfect and 0 is chance. Only items with two or more labels count.",
        ),
        "labels": (
            "Labels",
            "How often each is used. alpha is on that label's yes or no, and agreement is the "
            "chance that a second person gives it too.",
        ),
        "annotators": (
            "Who is unreliable?",
            "Competence, with its 95% interval, is how well someone's labels correlate with other "
            "people's on the same items. 0 is chance. Where they clearly follow a few people, or "
            "steadily oppose the rest, that counts in place of their agreement with everyone. Bias "
            "is how far they lie above the others: in points on a scale, or as a label's share.",
        ),
        "items": (
            "What is each item's label?",
            "The majority names all labels that tie. Dawid–Skene and MACE weigh the annotators, "
            "and assume one true label. Confidence is MACE's probability. The shares are the soft "
            "label.",
        ),
        "contested": (
            "The most contested items",
            "By the entropy of their labels in bits, or on a scale by their standard deviation.",
        ),
        "variance": (
            "Where does the variation come from?",
            "An annotator's share is their overall leaning. The rest is noise, and views that "
            "differ by item. Each attribute's share is part of the annotators', and they overlap.",
        ),
        "enough": (
            "How many annotators are enough?",
            "The reliability of an item's mean label from so many annotators, ICC(2,k).",
        ),
        "tests": (
            "Do the groups differ?",
            "p is from a score test clustered by person and item, and p_holm allows for the number "
            "of tests. Trust it over a Wald test and over plain χ², which both find differences "
            "too easily. If groups saw different items, a difference may lie in the items.",
        ),
        "means": ("Mean ratings", "With a 95% interval that allows for items and people."),
        "rates": (
            "Label rates",
            "The share of a group's labels, with a 95% interval that allows for items and people.",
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
            "On the items that both labelled, with quadratic weights on a scale and MASI's between "
            "sets. The note says why one is blank. The figure needs ten items in common.",
        ),
    }

    def figures(self, name: str) -> Iterator["Figure"]:
        from perspectives_lib.methods import figures

        drawn = {
            "pairs": figures.heatmaps,
            "groups": figures.heatmaps,
            "rates": figures.rates,
            "means": figures.means,
            "enough": figures.reliabilities,
        }
        if name in drawn:
            yield from drawn[name](self.tables[name])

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
    level: str | None = None,
    progress: bool = False,
) -> Audit:
    """For each task: agreement, unreliable annotators, items' labels, and group differences.

    >>> from perspectives_lib.data import load_demo
    >>> print(audit(load_demo(annotators=2, noise=0)).summary[1])
    Krippendorff's α (nominal) for 'convincing' is -0.497.

    Args:
        annotations: Or a DataFrame or file, whose columns have usual names.
        group: Attributes of the annotators. By default a column "group", if there is one.
        condition: A column such as the guideline. By default "condition", if there is one.
        level: "nominal", "ordinal", "interval", "ratio" or "set". By default it is nominal unless
            the labels are sets, but competence and variance read ordered labels as ratings.
    """
    level = "set" if level == "masi" else level
    if not isinstance(annotations, Annotations):
        annotations = read_annotations(annotations, group=group, condition=condition, level=level)
    data, notes = annotations.at_level(level), list(annotations.notes)
    groups = attribute_columns(data, as_names(group), "group")
    condition = next(iter(attribute_columns(data, as_names(condition), "condition")), None)
    if condition in groups:
        raise InputError(f"{condition!r} cannot be both a group and the condition.")

    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    levels, names = {}, data.labels["task"].unique()
    with tqdm(desc="audit", unit=" tables", leave=False, delay=2, disable=not progress) as bar:
        for name in names:
            task = Audited(data.where(task=name) if len(names) > 1 else data, level, notes)
            levels[name] = task.level
            for kind, table in _tables(task, groups, condition):
                table.insert(0, "task", name)
                parts[kind] += [table] if len(table) else []
                bar.update()
    tables = {n: pd.concat(parts[n], ignore_index=True) for n in Audit.SECTIONS if parts[n]}
    if "tests" in tables:
        tables["tests"] = _corrected(tables["tests"])

    counts = {
        "items": data.labels["item"].nunique(),
        "annotators": None if data.anonymous else len(data.annotators),
        "labels": len(data.labels),
    }
    overall = tables["reliability"].drop_duplicates("task").set_index("task")
    summary = [", ".join(f"{count:,} {name}" for name, count in counts.items() if count) + "."]
    for name, row in overall.iterrows():
        summary += audit_summary.headline(str(name), levels[name], row)
    summary += audit_summary.findings(tables["tests"]) if "tests" in tables else []
    summary += [line for name in names for line in audit_summary.answers(name, tables)]
    alpha = {name: float(overall.at[name, f"alpha_{own}"]) for name, own in levels.items()}
    common = " and ".join(dict.fromkeys(levels.values()))
    once_each = list(dict.fromkeys(notes))
    return Audit(summary, tables, once_each, counts, common, alpha, origin=data.origin)


def _tables(
    task: Audited, groups: list[str], condition: str | None
) -> Iterator[tuple[str, pd.DataFrame]]:
    classes, anonymous = task.coded.classes, task.data.anonymous
    if task.level == "ordinal" and numbers(classes) is None:
        task.notes.append(f"The labels are ordered {' < '.join(classes)}.")
    if task.members.empty:
        task.notes.append(f"What is given label by label is left out above {MOST_VALUES} classes.")
    if not task.has_kappa:
        task.notes.append(f"Cohen's κ is left out above {MOST_WEIGHTED:,} different values.")
    yield "reliability", _reliability(task, condition)
    yield "labels", audit_tables.label_counts(task)
    yield from item_tables(task)
    yield from audit_tables.variation(task, pd.DataFrame() if anonymous else task.data.attributes())
    if not anonymous:
        yield "annotators", audit_tables.annotators(task)
    if task.has_kappa and not anonymous:
        yield "pairs", audit_tables.annotator_pairs(task)
    for group in groups or [""] * bool(condition):
        if (rows := grouped(task, group, condition)) is not None:
            for name, table in Groups(task, rows, group).tables():
                table.insert(0, "attribute", group)
                yield name, table if condition else table.drop(columns="condition", errors="ignore")


def _reliability(task: Audited, condition: str | None) -> pd.DataFrame:
    """For all labels, and under each condition."""
    rows = [audit_tables.reliability(task.coded, task.alpha_levels, task.data.anonymous)]
    if condition and (values := task.data.column(condition)).nunique() <= MOST_VALUES:
        rows = [{"condition": "all"} | rows[0]]
        for value in sorted(values.dropna().unique()):
            own = task.coded.only((values == value).to_numpy())
            found = audit_tables.reliability(own, task.alpha_levels, task.data.anonymous)
            rows.append({"condition": value} | found)
    return pd.DataFrame(rows)


def _corrected(tests: pd.DataFrame) -> pd.DataFrame:
    """With Holm's p, and a note on each test that no labels at all could have made significant."""
    tests.insert(list(tests).index("p") + 1, "p_holm", adjust_p(tests["p"]))
    least = tests.get("p_least", tests["p"] * 0) * tests["p"].count()
    hopeless = (least >= 0.05) & (tests["p_holm"] >= 0.05)
    tests.loc[hopeless, "note"] = "the test cannot reject with so few people"
    return tests.drop(columns="p_least", errors="ignore")
