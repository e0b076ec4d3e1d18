"""Choose among the models of a comparison, on dev alone, and say what that choice is worth."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from perspectives_lib.methods.comparing.comparison_tables import Contest

FEW_LABELS = 10
# Shuffled ids must cost more than this, of 100, for a model to count as using them.
LEAST_LOSS = 0.5


def merits(tasks: list[Contest]) -> pd.Series:
    """Each model's mean dev score over the tasks, as `Headline.merit`."""
    return pd.DataFrame(
        {name: one.headline.merit(one.dev_score(seeds)) for name, seeds in one.on_dev.items()}
        for one in tasks
    ).mean()


def recommend(tasks: list[Contest], candidates: list[str]) -> str:
    """The best on dev. An exact tie goes to Majority, or else to the model named last."""
    means = merits(tasks)[candidates]
    if "Majority" in means and means["Majority"] >= means.max():
        return "Majority"
    return str(means[::-1].idxmax())


def _is_clear(leads: pd.DataFrame) -> bool:
    """On some task the interval is above zero, and on none below."""
    return bool((leads["low"] > 0).any() and (leads["high"] >= 0).all())


def _in_words(tasks: list[Contest], leads: pd.DataFrame) -> str:
    text = {one.task: one.headline.text for one in tasks}
    return "; ".join(
        "{} [{}, {}] on {!r}".format(*(text[task](value, "+") for value in values), task)
        for task, *values in leads[["task", "estimate", "low", "high"]].to_numpy()
    )


def advice(tasks: list[Contest], best: str, leads: pd.DataFrame) -> tuple[bool | None, list[str]]:
    """Whether the recommended model clearly beats Majority on dev, and the findings in words."""
    on_dev = dict(list(leads[leads["split"] == "dev"].groupby("over", sort=False)))
    models, beats = tasks[0].on_dev, None
    lines = [f"Recommended: {best}, with {_its_score(tasks, best)}."]
    if ties := [name for name in models if name != best and on_dev[name]["tie"].all()]:
        lines.append(
            f"On dev it ties with {', '.join(ties)}: each interval on its lead holds zero."
        )
    means = merits(tasks)
    if ahead := means.index[means > means[best]].tolist():
        lines.append(f"Your own {', '.join(ahead)} scores better on dev, but cannot be saved here.")

    if "Majority" not in models or len(models) == 1:
        lines.append("No model was compared with Majority.")
    elif best == "Majority":
        beats = False
        lines += [] if ahead else ["No model beats Majority on dev."]
    else:
        beats, lead = _is_clear(on_dev["Majority"]), _in_words(tasks, on_dev["Majority"])
        unclear = f"No model clearly beats Majority on dev. The lead is {lead}."
        lines.append(f"It beats Majority on dev: {lead}." if beats else unclear)

    baselines = {name: own for name, own in on_dev.items() if name not in models}
    nearest = min(baselines, key=lambda name: baselines[name]["estimate"].mean())
    if not _is_clear(baselines[nearest]):
        who = best if ahead else "No model"
        verb = "does not clearly beat" if ahead else "clearly beats"
        lines.append(
            f"{who} {verb} {nearest!r}, which reads no text. On dev, {best}'s lead is "
            f"{_in_words(tasks, baselines[nearest])}."
        )
    return beats, lines


def _its_score(tasks: list[Contest], best: str) -> str:
    scores = [one.dev_score(one.models[best]) for one in tasks]
    headline = tasks[0].headline
    if len({one.headline.measure for one in tasks}) > 1:
        return "the best mean dev score over the tasks"
    kind = "highest dev F1" if headline.measure == "f1" else f"lowest dev {headline.measure}"
    return f"the {kind.replace('_', ' ')} ({headline.text(float(np.mean(scores)))})"


def cautions(tasks: list[Contest], best: str, shuffled: pd.DataFrame) -> Iterator[str]:
    """What would mislead a reader of these tables."""
    lost = shuffled[shuffled["model"] == best].set_index("task")["lost"]
    points = [lost[one.task] * (1 if one.headline.measure == "f1" else 100) for one in tasks]
    if np.isfinite(points).all():
        amounts = "; ".join(f"{one.headline.text(lost[one.task])} on {one.task!r}" for one in tasks)
        use = "uses" if max(points) > LEAST_LOSS else "hardly uses"
        yield f"{best} {use} who is labelling. On test, shuffled ids cost it {amounts}."
    labels = pd.concat(one.test.labels for one in tasks).value_counts(["annotator", "task"])
    if few := (labels < FEW_LABELS).groupby("annotator").any().sum():
        yield (
            f"{few:,} annotators have fewer than {FEW_LABELS} test labels in a task, so the worst "
            "and the best F1 are mostly chance."
        )
