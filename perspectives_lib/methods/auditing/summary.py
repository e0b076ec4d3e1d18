"""An audit in plain words: its answers, how to read its tables, and its method."""

from collections.abc import Iterator

import pandas as pd

from perspectives_lib.data.reading.names import listing
from perspectives_lib.metrics.annotators import (
    MINORITY,
    NOISE,
    ONE_LABEL,
    UNCLEAR,
    annotators_needed,
)
from perspectives_lib.metrics.judges import PASS_MARK

Tables = dict[str, pd.DataFrame]

SECTIONS = {
    "judges": (
        "Can a model stand in for an annotator?",
        "In the alternative annotator test, each person is left out in turn. The winning rate is "
        "the share of people whom the model clearly trails by less than epsilon, and it passes at "
        "0.5. The advantage probability is how often it is at least as near to the others as they.",
    ),
    "judge_agreement": (
        "How near is a model to a person?",
        "κ on the same items, with a 95% interval over items. 1 is perfect and 0 is chance.",
    ),
    "judge_groups": (
        "Which group's view does a model take?",
        "The excess is its κ with the group less that with the other groups on the same items. "
        "The 95% interval allows for people and items.",
    ),
    "judge_annotators": (
        "Which annotator's view does a model take?",
        "The excess is its κ with them less that with other people on the same items. Any good "
        "model agrees less with careless people. It wins where it can stand in for them.",
    ),
    "reliability": (
        "How much do people agree?",
        "1 is perfect and 0 is chance. Only items with two or more labels count.",
    ),
    "labels": (
        "How is each label used?",
        "Alpha is on the label's yes or no. Agreement is the chance that a second person gives it.",
    ),
    "annotators": (
        "Who is unreliable?",
        "Competence, with its 95% interval, is how well someone's labels correlate with other "
        "people's, or with those few whom they clearly follow or oppose. 0 is chance. Bias is how "
        "far they lie above the others: in points on a scale, or as a label's share.",
    ),
    "items": (
        "What is each item's label?",
        "The label is the majority's, unless the annotators' records or a class's rarity clearly "
        "speak for another. Confidence is the probability that it is right, if items have one "
        "true label. The file also has the majority and the soft label.",
    ),
    "contested": (
        "Which items are most contested?",
        "They are ranked by the entropy of their labels in bits, or by their ratings' spread.",
    ),
    "variance": (
        "Where does the variation come from?",
        "An annotator's share is their overall leaning. The rest is noise, and views that "
        "differ by item. Each attribute's share is part of the annotators', and they overlap.",
    ),
    "enough": (
        "How many annotators are enough?",
        "This is the reliability of an item's mean label from so many annotators, ICC(2,k).",
    ),
    "tests": (
        "Do the groups differ?",
        "The test allows for people and items, and Holm's p for the number of tests. Plain χ² "
        "finds differences too easily. If groups saw different items, the cause may be the items.",
    ),
    "means": ("Mean ratings", "Each has a 95% interval that allows for items and people."),
    "rates": (
        "Label rates",
        "Each is a share of a group's labels. Its 95% interval allows for items and people.",
    ),
    "within": (
        "Agreement within each group",
        "Groups can use each label equally often and still differ on which items get it. "
        "Then α is higher within them than among all annotators.",
    ),
    "groups": (
        "Cohen's κ between groups",
        "It compares one member of each group, on the items that both groups labelled.",
    ),
    "pairs": (
        "Cohen's κ between annotators",
        "It uses the items that both labelled, with quadratic weights on a scale and MASI's "
        "between sets. The figure needs ten items in common.",
    ),
}
# Krippendorff's own advice on reading α.
READINGS = {
    0.8: "People agree well enough for the labels to count as reliable",
    0.667: "People agree well enough for tentative conclusions only",
    -float("inf"): "Agreement is low, so another person would often give another label",
}
PATTERNS = {
    NOISE: "The labels look like noise for",
    ONE_LABEL: "There is only ever one label from",
    MINORITY: "A consistent minority view is held by",
}


def answers(tables: Tables, counts: dict[str, int | None], levels: dict[str, str]) -> list[str]:
    """The summary's paragraphs. The first answers the main question for every task."""
    first, rest = [], []
    for task, level in levels.items():
        prefix = f"Task {task!r}: " if len(levels) > 1 else ""
        answer, *others = (prefix + text for text in _findings(_rows(tables, "task", task), level))
        first.append(answer)
        rest += others
    return [" ".join(first), f"The audit covers {_counted(counts)}.", *rest]


def method(tables: Tables, counts: dict[str, int | None], levels: dict[str, str]) -> str:
    """What was done, in sentences for a paper."""
    at_levels = ", ".join(f"{level} for {task}" for task, level in levels.items())
    text = (
        f"We audited {_counted(counts)}. We measured agreement by Krippendorff's α ({at_levels}), "
        "and estimated the shares of variance in a model of crossed random effects."
    )
    if tables["items"]["confidence"].notna().any():
        text += (
            " Items' labels came from a Dawid–Skene model with shrunken, leave-one-out confusion "
            "matrices, which overturned the majority only at odds above 2 to 1."
        )
    if "tests" in tables:
        text += (
            f" We compared groups by {' and '.join(tables['tests']['attribute'].unique())} with "
            "Rao–Scott tests clustered by person and item, and applied Holm's correction."
        )
    if "judges" in tables:
        text += (
            f" We put {', '.join(tables['judges']['judge'].unique())} to the alternative annotator "
            f"test (Calderon et al., 2025) at ε = {tables['judges']['epsilon'].iloc[0]:g}, with "
            "Benjamini and Yekutieli's correction at 0.05."
        )
    return text


def _rows(tables: Tables, column: str, value: str) -> Tables:
    """Each table's rows with this value, if it has any."""
    found = {name: t[t[column] == value] for name, t in tables.items() if column in t}
    return {name: table for name, table in found.items() if len(table)}


def _counted(counts: dict[str, int | None]) -> str:
    by = f"{counts['annotators']:,}" if counts["annotators"] else "anonymous"
    return f"{counts['labels']:,} labels of {counts['items']:,} items by {by} annotators"


def _findings(tables: Tables, level: str) -> Iterator[str]:
    """One task's paragraphs, the most important first."""
    if "judges" in tables:
        yield " ".join(_verdicts(tables["judges"]))
        for judge in tables["judges"].dropna(subset="winning_rate")["judge"]:
            yield " ".join(_judge(judge, _rows(tables, "judge", judge)))
    yield _agreement(tables["reliability"].iloc[0], level)
    if "tests" in tables:
        yield from _groups(tables["tests"])
    if "annotators" in tables:
        yield _people(tables["annotators"])
    if (items := tables["items"])["confidence"].notna().any():
        yield (
            f"The recommended labels have a mean confidence of {items['confidence'].mean():.0%}. "
            f"The votes tie on {items['tie'].sum():,} of {len(items):,} items."
        )
    if "variance" in tables:
        whole = tables["variance"].query("part_of == ''")
        shares = ", ".join(f"{row.source} {row.share:.0%}" for row in whole.itertuples())
        needed = annotators_needed(whole["share"].iloc[0])
        enough = "No number of annotators" if pd.isna(needed) else f"About {needed:,} per item"
        yield (
            f"The shares of the variation are {shares}. {enough} would give an item's mean label "
            "a reliability of 0.8."
        )


def _agreement(row: pd.Series, level: str) -> str:
    alpha, subject = row[f"alpha_{level}"], f"Krippendorff's α ({level}) for {row['task']!r}"
    if row["note"]:
        return f"{subject} is {row['note']}."
    reading = next(words for least, words in READINGS.items() if alpha >= least)
    return f"{reading}: {subject} is {alpha:z.3f}."


def _people(table: pd.DataFrame) -> str:
    everyone = f"of the {len(table):,} annotators"
    found = [
        f"{words} {len(names):,} {everyone} ({listing(names, 8)})."
        for pattern, words in PATTERNS.items()
        if (names := table.loc[table["pattern"] == pattern, "annotator"].tolist())
    ]
    found = found or [f"None {everyone} clearly labels like noise."]
    if unclear := (table["pattern"] == UNCLEAR).sum():
        found.append(f"For {unclear:,}, the labels do not suffice to tell.")
    return " ".join(found)


def _groups(tests: pd.DataFrame) -> Iterator[str]:
    for attribute, rows in tests.groupby("attribute", sort=False):
        subject = f"The groups by {attribute!r}"
        what = "mean ratings" if rows["test"].str.endswith("their means").all() else "label rates"
        clear, least = (rows["p_holm"] < 0.05).sum(), rows["p_holm"].min()
        found = "differ" if clear else "do not clearly differ"
        among = f" in {clear} of {len(rows)} tests" if clear and len(rows) > 1 else ""
        if pd.isna(least):
            yield f"{subject} cannot be tested: {rows['note'].iloc[0]}."
        else:
            yield f"{subject} {found} in their {what}{among} (Holm's p = {least:.2g})."


def _verdicts(judges: pd.DataFrame) -> Iterator[str]:
    """Which models pass the alternative annotator test, which fail, and which cannot take it."""
    rate, margin = judges["winning_rate"], f"at ε = {judges['epsilon'].iloc[0]:g}"
    outcomes = {
        f"can stand in for an annotator {margin}": rate >= PASS_MARK,
        f"cannot be shown to stand in for an annotator {margin}": rate < PASS_MARK,
        f"cannot be tested: {judges['note'].max()}": rate.isna(),
    }
    for words, applies in outcomes.items():
        if names := judges["judge"][applies].tolist():
            yield f"The {'models' if len(names) > 1 else 'model'} {listing(names, None)} {words}."


def _judge(name: str, tables: Tables) -> Iterator[str]:
    """A model's wins, its agreement, and whose view it takes."""
    people = tables["judge_annotators"].set_index("annotator")
    with_model, among_people, _ = (
        f"{kappa.estimate:z.2f} [{kappa.low:z.2f}, {kappa.high:z.2f}]"
        for kappa in tables["judge_agreement"].itertuples()
    )
    yield f"{name!r} can stand in for {people['wins'].sum()} of {len(people)} people."
    if tables["judge_agreement"]["estimate"].notna().all():
        yield f"Its κ with a person is {with_model}, where two people reach {among_people}."
    yield _view(people, "the annotators")
    if "judge_groups" in tables:
        for attribute, rows in tables["judge_groups"].groupby("attribute", sort=False):
            yield _view(rows.set_index("group"), f"the groups by {attribute!r}")


def _view(table: pd.DataFrame, among: str) -> str:
    """Whom a model agrees with most and least, from a table that is sorted by that."""
    tested = table.dropna(subset="p_holm")
    if len(tested) < 2:
        return f"Too few of {among} have people and items in common to tell whose view it takes."
    most, least, p = tested.index[0], tested.index[-1], tested["p_holm"].min()
    if p >= 0.05:
        return f"Among {among}, it takes no clear side (p = {p:.2g})."
    return f"Among {among}, it agrees most with {most!r} and least with {least!r} (p = {p:.2g})."
