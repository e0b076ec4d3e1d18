"""The papers' own numbers. They serve for comparison, and for nothing else."""

from pathlib import Path

import pandas as pd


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


def beside_published(name: str, ours: pd.DataFrame, profile: str = "") -> pd.DataFrame:
    """Join one profile's values with the published ones, keeping the cells of both."""
    place = ["row", "column"]
    frame = ours if len(ours) else pd.DataFrame(columns=place, dtype=str)
    if "paper" not in frame:
        paper = published(name)
        places = pd.concat([frame[place], paper[place]]).drop_duplicates()
        frame = places.merge(paper, "left", on=place).merge(frame, "left", on=place)
    first = [*place, "paper", "ours", *(["sd", "n"] if profile else [])]
    frame = frame.reindex(columns=list(dict.fromkeys([*first, *frame]))).assign(profile=profile)
    if profile:
        frame["n"] = frame["n"].mask(frame["ours"].isna(), 0).astype("Int64")
    return frame
