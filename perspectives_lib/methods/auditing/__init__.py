"""How far can these labels be trusted, do groups differ, and can a model stand in for people?"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd

from perspectives_lib.data import Annotations, read_annotations
from perspectives_lib.data.reading.attributes import attribute_columns
from perspectives_lib.data.reading.formats import Source, read_sheet
from perspectives_lib.data.reading.names import plain
from perspectives_lib.data.reading.reader import Names, as_names
from perspectives_lib.errors import InputError
from perspectives_lib.methods.auditing import summary
from perspectives_lib.methods.auditing.groups import group_tables, judge_tables
from perspectives_lib.methods.auditing.tables import Task, task_tables
from perspectives_lib.methods.report import Report
from perspectives_lib.metrics import adjust_p
from perspectives_lib.progress import bar

# The strictest of the margins that the test's authors suggest.
EPSILON = 0.1


@dataclass(repr=False, eq=False)
class Audit(Report):
    """An audit's tables. `alpha` holds each task's Krippendorff's α at its `level`."""

    counts: dict[str, int | None]
    level: str
    alpha: dict[str, float]

    NAME = "audit"
    SECTIONS = summary.SECTIONS
    HIDDEN = {
        "annotators": ["agreement", "classes_used", "matching"],
        "items": ["majority", "tie", "majority_share", "dawid_skene", "mace"],
        "tests": ["statistic", "df"],
        "variance": ["level"],
        "enough": ["level"],
    }

    def shown(self, name: str) -> pd.DataFrame:
        """Soft labels, and α at other levels than the tasks', are left to CSV and JSON too."""
        table = super().shown(name)
        wanted = [f"alpha_{level}" for level in self.level.split(" and ")]
        extra = table.filter(regex=r"^(alpha_|share\()").columns.difference(wanted)
        return table.drop(columns=extra)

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
    judge: Annotations | Source | None = None,
    epsilon: float = EPSILON,
    progress: bool = False,
) -> Audit:
    """For each task: agreement, unreliable annotators, items' labels, and group differences.

    >>> from perspectives_lib.data import load_demo
    >>> round(audit(load_demo(annotators=2, noise=0)).alpha["convincing"], 3)
    -0.497

    Args:
        annotations: Or a DataFrame or file, whose columns have usual names.
        group: Attributes of the annotators. By default a column "group", if there is one.
        condition: A column such as the guideline. By default "condition", if there is one.
        level: "nominal", "ordinal", "interval", "ratio" or "set", in place of the one decided.
        judge: One or more models' labels for these items, to be compared with the people's.
        epsilon: How far a model may trail a person and still stand in for them.
    """
    if not 0 <= epsilon < 1:
        raise InputError(f"--epsilon must be at least 0 and under 1, such as 0.15; got {epsilon}.")
    if not isinstance(annotations, Annotations):
        annotations = read_annotations(annotations, group=group, condition=condition, level=level)
    data = annotations.at_level(level)
    notes = [*data.notes, *data.level_notes()]
    groups = attribute_columns(data, as_names(group), "group")
    condition = next(iter(attribute_columns(data, as_names(condition), "condition")), None)
    if condition in groups:
        raise InputError(f"{condition!r} cannot be both a group and the condition.")
    names = data.labels["task"].unique()
    tasks = [Task(data.where(task=name) if len(names) > 1 else data, name, notes) for name in names]

    steps = []
    if judge is not None:
        models = _judges_of(data, judge if isinstance(judge, Annotations) else read_judges(judge))
        steps += [(task, judge_tables(task, models, groups, epsilon)) for task in tasks]
    steps += [(task, task_tables(task, condition)) for task in tasks]
    steps += [(task, group_tables(task, groups, condition)) for task in tasks]
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    with bar(None, "audit tables", progress) as done:
        for task, step in steps:
            for kind, table in step:
                if len(table):
                    table.insert(0, "task", task.name)
                    parts[kind].append(table)
                done.update()
    tables = {n: pd.concat(parts[n], ignore_index=True) for n in Audit.SECTIONS if parts[n]}
    if "tests" in tables:
        tests = tables["tests"]
        tests.insert(list(tests).index("p") + 1, "p_holm", adjust_p(tests["p"]))

    counts = {
        "items": data.labels["item"].nunique(),
        "annotators": None if data.anonymous else len(data.annotators),
        "labels": len(data.labels),
    }
    levels = {task.name: task.alpha_level for task in tasks}
    overall = tables["reliability"].drop_duplicates("task").set_index("task")
    return Audit(
        summary.answers(tables, counts, levels),
        tables,
        list(dict.fromkeys(notes)),
        counts,
        level=" and ".join(dict.fromkeys(levels.values())),
        alpha={name: float(overall.at[name, f"alpha_{levels[name]}"]) for name in levels},
        origin=data.origin,
        method=summary.method(tables, counts, levels),
    )


def read_judges(source: Source, **options: Any) -> Annotations:
    """Models' labels. Of the `options` that name columns, those apply whose columns are there.

    The models' names may also stand in a column "model", and one model's need no column at all.
    """
    columns: list[str] = []
    with suppress(InputError):  # A folder or an export is not one sheet, and needs no names.
        columns = read_sheet(source, [], encoding=options.get("encoding")).columns
    for role in ("item", "annotator", "label", "text", "task"):
        if not set(as_names(options.get(role))) <= set(columns):
            del options[role]
    model = [name for name in columns if plain(name) in ("model", "llm")]
    if model and not options.get("annotator"):
        options["annotator"] = model[0]
    elif len(columns) == 2:
        options |= {"wide": columns[1:], "label": None}
    return read_annotations(source, **options)


def _judges_of(data: Annotations, judges: Annotations) -> pd.DataFrame:
    """The models' labels of the people's items and tasks."""
    if data.anonymous or judges.anonymous:
        raise InputError("--judge needs to know who gave each label, and these are anonymous.")
    if both := sorted(set(data.annotators) & set(judges.annotators)):
        raise InputError(
            f"{both[0]!r} is both a person and a judge. Keep their labels in one file."
        )
    labels, tasks = judges.labels, list(data.labels["task"].unique())
    if labels["task"].nunique() == len(tasks) == 1:
        labels = labels.assign(task=tasks[0])
    for role in ("task", "item"):
        known = pd.Index(data.labels[role].unique())
        is_shared = known.get_indexer(labels[role]) >= 0
        if not is_shared.any():
            raise InputError(
                f"The judges share no {role} with the people. Theirs are called like "
                f"{labels[role].iloc[0]!r}, and the people's like {known[0]!r}. Use the same names."
            )
        labels = labels[is_shared]
    return labels
