"""An audit's answers in plain words."""

from collections.abc import Iterator

import pandas as pd

from perspectives_lib.data.reading.names import listing
from perspectives_lib.metrics.competence import MINORITY, NOISE, ONE_LABEL, UNCLEAR
from perspectives_lib.metrics.variance import annotators_needed

# Krippendorff's own advice on reading α.
READINGS = {
    0.8: "That is usually taken as reliable.",
    0.667: "That is usually taken to allow tentative conclusions only.",
    -float("inf"): "That is low: another person would often give another label.",
}
PATTERNS = {
    NOISE: "Labels like noise",
    ONE_LABEL: "Only ever one label",
    MINORITY: "A consistent minority view",
}


def headline(task: str, level: str, row: pd.Series) -> Iterator[str]:
    """The task's α, and beside a nominal one on ratings the ordinal one."""
    alpha = row[f"alpha_{level}"]
    yield f"Krippendorff's α ({level}) for {task!r} is {row['note'] or format(alpha, '.3f')}."
    if row["note"]:
        return
    ordinal = row.get("alpha_ordinal")
    if level == "nominal" and pd.notna(ordinal) and abs(ordinal - alpha) > 1e-9:
        yield (
            f"If the labels are ratings, a near miss should count less: the ordinal α is "
            f"{ordinal:.3f}. --level ordinal, interval or ratio reads them so throughout."
        )
    else:
        yield next(words for least, words in READINGS.items() if alpha >= least)


def answers(task: str, tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    """Who is unreliable, which items tie, where the variation lies, and how many are enough."""
    own = {name: table[table["task"] == task] for name, table in tables.items()}
    items, nothing = own["items"], pd.DataFrame()
    if len(people := own.get("annotators", nothing)):
        yield f"Annotators of {task!r}. {_people(people)}"
    if "tie" in items and (ties := items["tie"].eq(True).sum()):
        yield f"In {task!r}, {ties:,} of {len(items):,} items have a tie for the majority label."
    if len(variance := own.get("variance", nothing)):
        whole = variance[variance["part_of"] == ""]
        shares = ", ".join(f"{one.source} {one.share:.0%}" for one in whole.itertuples())
        needed = annotators_needed(whole["share"].iloc[0])
        enough = "No number of annotators" if pd.isna(needed) else f"About {needed:,} per item"
        yield (
            f"The variation in {task!r} ({whole['level'].iloc[0]}) comes from: {shares}. "
            f"{enough} would give an item's mean label a reliability of 0.8."
        )


def _people(table: pd.DataFrame) -> str:
    found = [
        f"{words}: {len(names):,} of {len(table):,} ({listing(names, 5)})."
        for pattern, words in PATTERNS.items()
        if (names := table.loc[table["pattern"] == pattern, "annotator"].tolist())
    ]
    found = found or ["Nobody clearly labels like noise."]
    if unclear := (table["pattern"] == UNCLEAR).sum():
        found.append(f"For {unclear:,} of {len(table):,}, the labels do not suffice to tell.")
    return " ".join(found)


def findings(tests: pd.DataFrame) -> Iterator[str]:
    """What the groups' tests show, or that they could not have shown anything."""
    for (task, attribute), own in tests.groupby(["task", "attribute"], sort=False):
        subject = f"{task!r} by {attribute!r}"
        what = "mean ratings" if own["test"].str.endswith("their means").all() else "label rates"
        clear, least = (own["p_holm"] < 0.05).sum(), own["p_holm"].min()
        between_groups = own[own["test"].str.startswith("groups")]
        if own["p"].isna().all():
            yield f"{subject} cannot be tested: {own['note'].iloc[0]}."
        elif not clear and (between_groups["note"] != "").all():
            yield (
                f"{subject}: the test cannot reject at these group sizes, however much the groups "
                f"differ. It has too few people. Read the {what} themselves."
            )
        else:
            found = f"the groups' {what} differ" if clear else f"no clear difference in {what}"
            among = f" in {clear} of {len(own)} tests" if clear and len(own) > 1 else ""
            yield f"{subject}: {found}{among} (clustered, Holm's p = {least:.2g})."
