"""Score the models of a comparison, and choose among them."""

from collections.abc import Iterator

import pandas as pd

from perspectives_lib.data import Annotations
from perspectives_lib.metrics import error_rate, f1_interval, score, soft_label_distances
from perspectives_lib.models import predict_baseline

ANNOTATOR = {"average": "overall", "worst": "worst", "best": "best"}
FEW_LABELS = 10


def all_tables(data: Annotations, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The tables `f1`, `lewidi` and `dev`, from the predictions of each `model` and `seed`."""
    f1, lewidi, dev_rows = [], [], []
    for task in data.classes:
        dev, test = (data.where(task=task, split=split) for split in ("dev", "test"))
        models = _by_model_and_seed(predictions[predictions["task"] == task])
        for name, seeds in ({"Baseline": [predict_baseline(data)]} | models).items():
            for who, over in ANNOTATOR.items():
                place = {"task": task, "model": name, "annotator": who}
                f1.append(place | f1_interval(test, seeds, over=over))
        for name, seeds in models.items():
            place = {"task": task, "model": name}
            measures = pd.DataFrame(_lewidi(test, task, seed) for seed in seeds)
            lewidi.append(place | measures.mean().to_dict())
            row = place | {"f1": f1_interval(dev, seeds)["estimate"]}
            if "Majority" in models and name != "Majority":
                lead = f1_interval(dev, seeds, minus=models["Majority"])
                row |= {"lead": lead.pop("estimate"), **lead}
            dev_rows.append(row)
    return {"f1": pd.DataFrame(f1), "lewidi": pd.DataFrame(lewidi), "dev": pd.DataFrame(dev_rows)}


def _by_model_and_seed(predictions: pd.DataFrame) -> dict[str, list[pd.DataFrame]]:
    return {
        str(name): [seed for _, seed in own.groupby("seed")]
        for name, own in predictions.groupby("model", sort=False)
    }


def _lewidi(test: Annotations, task: str, predicted: pd.DataFrame) -> dict[str, float]:
    by_item = predicted.drop_duplicates("item").set_index("item")
    shares = pd.DataFrame({name: by_item[f"share({name})"] for name in test.classes[task]})
    return soft_label_distances(test, shares) | {"error_rate": error_rate(test, predicted)}


def recommend(dev: pd.DataFrame) -> tuple[str, bool | None, list[str]]:
    """The model with the best mean dev F1, whether it clearly beats Majority, and that in words.

    A tie goes to the model that shares more. Clearly means that on some task the interval on its
    lead is above zero, and on none below.
    """
    means = dev.groupby("model", sort=False)["f1"].mean()
    best = str(means[::-1].idxmax())
    if "Majority" in means and means["Majority"] >= means[best]:
        best = "Majority"
    chosen = f"Recommended: {best}, with the highest dev F1 ({means[best]:.1f})."
    if "Majority" not in means or len(means) == 1:
        return best, None, [chosen, "No model was compared with Majority."]
    if best == "Majority":
        return best, False, [chosen, "No model beats Majority on dev."]
    own = dev[dev["model"] == best]
    leads = "; ".join(
        f"{row.lead:+.1f} [{row.low:+.1f}, {row.high:+.1f}] on {row.task!r}"
        for row in own.itertuples()
    )
    if (own["low"] > 0).any() and (own["high"] >= 0).all():
        return best, True, [chosen, f"It beats Majority on dev: {leads}."]
    return best, False, [chosen, f"No model clearly beats Majority on dev. The lead is {leads}."]


def cautions(data: Annotations, dev: pd.DataFrame) -> Iterator[str]:
    """What would mislead a reader of these tables."""
    baseline = score(data.where(split="dev"), predict_baseline(data, split="dev")).overall.mean()
    if baseline >= dev.groupby("model")["f1"].mean().max():
        yield f"Baseline reads no text, and does at least as well on dev ({baseline:.1f})."
    labels = data.where(split="test").labels.value_counts(["annotator", "task"])
    if few := (labels < FEW_LABELS).groupby("annotator").any().sum():
        yield (
            f"{few:,} annotators have fewer than {FEW_LABELS} test labels in a task, so the worst "
            "and the best F1 are mostly chance."
        )
