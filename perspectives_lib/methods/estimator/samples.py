"""The estimator's `X` and `y`, as the library's types."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.data.levels import usual_level
from perspectives_lib.data.reading.sheet import as_text
from perspectives_lib.errors import InputError


def as_rows(X: Any, parts: Sequence[str]) -> pd.DataFrame:
    """The text `parts` and `annotator` as strings. Bare texts have the annotator ""."""
    if isinstance(X, Annotations):
        X = X.to_frame()
    elif not isinstance(X, pd.DataFrame):
        if np.ndim(X) != 1:
            raise InputError("X must be a list of texts, a DataFrame, or Annotations.")
        X = pd.DataFrame({parts[0]: X})
    if lacking := [name for name in parts if name not in X]:
        raise InputError(f"X needs the text columns {', '.join(parts)}; it lacks {lacking[0]}.")
    rows = X.reindex(columns=[*parts, "annotator"]).astype(object).map(as_text)
    if rows.empty:
        raise InputError("X has no rows.")
    if (empty := (rows[list(parts)] == "").all(axis=1)).any():
        raise InputError(f"Row {rows.index[empty][0]} of X has no text.")
    return rows


def distinct_texts(rows: pd.DataFrame) -> tuple[list[tuple[str, ...]], np.ndarray]:
    """The different texts of `as_rows`, and each row's position among them."""
    positions, texts = pd.MultiIndex.from_frame(rows.drop(columns="annotator")).factorize()
    return list(texts), positions


def cut_note(cut: float, texts: int) -> str:
    """What to say of texts that are longer than the encoder reads."""
    return (
        f"{cut:,.0f} of {texts:,} texts are too long for the encoder, and their ends are cut off."
    )


def as_training(X: Any, y: Any) -> tuple[Annotations, dict[str, list[Any]]]:
    """Annotations that are all for training, and their classes in the type they came in."""
    if isinstance(X, Annotations):
        if y is not None:
            raise InputError("Annotations hold their own labels. Leave y out.")
        data = X.where(split="train") if "split" in X.items else X
        classes: dict[str, list[Any]] = {task: list(names) for task, names in X.classes.items()}
    else:
        data, classes = _from_arrays(X, y)
    items = data.items.assign(split="train").reset_index()
    return data.replace(items=items), classes


def _from_arrays(X: Any, y: Any) -> tuple[Annotations, dict[str, list[Any]]]:
    if y is None or not isinstance(X, pd.DataFrame) or "annotator" not in X:
        raise InputError("Fit on Annotations; or on a DataFrame of text and annotator, with y.")
    parts = ["text"] if "text" in X else [c for c in X if c not in ("annotator", "item")]
    rows = as_rows(X, parts).reset_index(drop=True)
    others = X.drop(columns=[*rows, "item", "task", "label", "split"], errors="ignore")
    tasks = y.reset_index(drop=True) if isinstance(y, pd.DataFrame) else pd.DataFrame(np.array(y))
    tasks = tasks.set_axis(["label"], axis=1) if tasks.shape[1] == 1 else tasks.rename(columns=str)
    if len(tasks) != len(rows):
        raise InputError(f"X has {len(rows)} rows, and y has {len(tasks)}.")
    # A text that someone labels again is another item, so every row of X counts.
    text = pd.Series(distinct_texts(rows)[1]).astype(str)
    rows["item"] = text + "." + rows.groupby([text, "annotator"]).cumcount().astype(str)
    rows = rows.join(others.reset_index(drop=True))
    classes = {task: sorted(tasks[task].dropna().unique().tolist()) for task in tasks}
    labels = pd.concat(rows.assign(task=task, label=tasks[task].map(as_text)) for task in tasks)
    names = {task: list(map(as_text, own)) for task, own in classes.items()}
    levels = {task: usual_level(own) for task, own in names.items()}
    labels = labels[labels["label"] != ""]
    return Annotations(labels, text=parts, classes=names, levels=levels), classes
