"""The papers' own numbers. They serve for comparison, and for nothing else."""

from pathlib import Path

import pandas as pd

from perspectives_lib.tables import PLACE, with_columns


def _number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def published(name: str) -> pd.DataFrame:
    """An exhibit's cells: `row`, `column`, `paper`, `paper_sd`, and the value as `printed`."""
    study, exhibit = name.split("/")
    cells = pd.read_csv(Path(__file__).parent / study / "published.csv", dtype={"paper": str})
    cells = cells[cells["exhibit"] == exhibit].drop(columns="exhibit")
    values = cells["paper"].astype(object).map(_number_or_text)
    return cells.assign(paper=values, printed=cells["paper"])


def beside_published(name: str, ours: pd.DataFrame) -> pd.DataFrame:
    """Join our cells with the published ones, keeping the cells of both."""
    frame = ours if len(ours) else pd.DataFrame(columns=PLACE, dtype=str)
    if "paper" not in frame:
        paper = published(name)
        places = pd.concat([frame[PLACE], paper[PLACE]]).drop_duplicates()
        frame = places.merge(paper, "left", on=PLACE).merge(frame, "left", on=PLACE)
    return with_columns(frame, *PLACE, "paper", "ours")
