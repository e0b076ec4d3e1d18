"""The computed sentences of the chapters that go beyond the two papers."""

import pandas as pd

from perspectives_lib.book.sentences import Prose, excludes_zero, listed, per_profile
from perspectives_lib.studies.table import Table, seed_count
from perspectives_lib.studies.works.entries import CHOSEN

NOT_RUN = "This comparison has not been run."


def _bullets(lines: list[str]) -> Prose:
    return Prose("\n".join(f"- {line}" for line in lines) or NOT_RUN)


def against_records(tables: list[Table], records: Table) -> Prose:
    """Where SepScale, with the encoder chosen on dev, stands to each published result."""
    cells = pd.concat(table.frame for table in tables)
    cells = cells[cells["row"] == CHOSEN.format("SepScale")]
    cells = cells.assign(task=cells["column"].str.split(",").str[0]).drop_duplicates("task")
    published, lines = records.frame[~records.frame["row"].str.contains("frequent")], []
    for own in cells[cells["task"].isin(published["column"])].itertuples():
        is_f1, sides = own.column == own.task, []
        for record in published[published["column"] == own.task].itertuples():
            side = "better" if (own.ours > record.paper) == is_f1 else "worse"
            how = "but not clearly" if own.low <= record.paper <= own.high else "and clearly so"
            sides.append(f"{side} than {record.printed} ({record.row}), {how}")
        score = format(own.ours, ".1f" if is_f1 else ".3f")
        lines.append(f"{own.task}: SepScale's {score} is {'; '.join(sides)}.")
    return _bullets(lines)


def clear_gains(gains: Table) -> Prose:
    """For each kind of gain, the tasks on which its interval lies above zero, and below."""
    lines = []
    for row, own in gains.frame.drop_duplicates(["row", "column"]).groupby("row", sort=False):
        sides = {"A clear gain": own["low"] > 0, "A clear loss": own["high"] < 0}
        sides["No clear difference"] = (own["low"] <= 0) & (own["high"] >= 0)
        found = [
            f"{side} on {listed(own['column'][at])}." for side, at in sides.items() if at.any()
        ]
        lines.append(f"**{row[0].upper()}{row[1:]}.** {' '.join(found)}")
    return _bullets(lines)


def significant(tests: Table) -> Prose:
    """Which differences each test finds."""
    p = tests.matrix()
    kept = [f"“{name}”" for name in p.index[p["clustered"] < 0.05]]
    return Prose(
        f"At the 5% level, plain χ² finds {(p['χ²'] < 0.05).sum()} of {p['χ²'].count()} "
        f"differences. The clustered test finds {len(kept)} of {len(p)}: {'; '.join(kept)}."
    )


@per_profile
def inherited(cells: pd.DataFrame) -> list[str]:
    """How far the models' rates follow those of their conditions."""
    lines = []
    for task, own in cells.groupby(cells["column"].str.split(",").str[0], sort=False):
        labels, models = (own[own["column"].str.endswith(of)] for of in ("labels", "model"))
        given, predicted = (
            part.set_index("row")["ours"].astype(float) for part in (labels, models)
        )
        spans = [f"{100 * (rates.max() - rates.min()):.1f}" for rates in (given, predicted)]
        apart = models[(models["minus_low"] > 0) | (models["minus_high"] < 0)]
        lines.append(
            f"{str(task).capitalize()}: the labels' rates span {spans[0]} points, and the models' "
            f"{spans[1]}. Over the five conditions they correlate at {given.corr(predicted):.2f}. "
            f"{len(apart)} of {len(models)} models clearly differ from the mean of the others "
            f"({seed_count(own)})."
        )
    return lines


def own_advantage(own: Table, maps: dict[str, Table]) -> Prose:
    """Whether each map's diagonal stands out, and in how many columns it is the peak."""
    cells = own.frame.drop_duplicates(["row", "column"])
    lines = []
    for cell, clear in zip(cells.itertuples(), excludes_zero(cells), strict=True):
        name = f"{cell.row}, {cell.column}"
        matrix = maps[name].matrix()
        peaks = (matrix.idxmax() == matrix.columns).sum()
        found = "no clear own advantage"
        if clear:
            found = f"models do {'better' if cell.ours > 0 else 'worse'} on their own condition"
        lines.append(
            f"{name[0].upper()}{name[1:]}: {found} ({cell.ours:+.3f}, p = {cell.p:.2g}). The "
            f"condition's own model is the best in {peaks} of {matrix.shape[1]} columns."
        )
    return _bullets(lines)
