"""The models of the paper's tables, and of our own additions to them."""

from collections.abc import Iterable

from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.scoring import Variant
from perspectives_lib.studies.spectrum.datasets import ANNOTATORS

Models = dict[str, Variant]
HOOKS = f"{__package__}.hooks"
LAMBDAS = (-0.5, 0.0, 0.1, 1.0, 2.0)
RATES_TRIED = (1e-4, 3e-4)
# How many of a newcomer's labels are shown to the model.
KS = (0, 5, 10, 25, 50)


def penalties(lambdas: Iterable[float] | float | str | None = None) -> Models:
    """Table 8: SepREC at λ = 0, also with a shared encoder, and at each other λ.

    >>> list(penalties("0.5, 2"))
    ['λ=0.0', 'λ=0.0 +shared', 'λ=0.5', 'λ=2.0']
    """
    if isinstance(lambdas, str):
        lambdas = map(float, lambdas.strip("[]").split(","))
    elif isinstance(lambdas, int | float):
        lambdas = [lambdas]
    models = {}
    for penalty in sorted({0.0, *map(float, LAMBDAS if lambdas is None else lambdas)}):
        models[f"λ={penalty}"] = Variant(Architecture("SepREC", penalty=penalty))
        if penalty == 0:
            models["λ=0.0 +shared"] = Variant(Architecture("SepREC", shared=True))
    return models


def at_rates_tried(models: Models) -> Models:
    """Some models at each rate that the laptop profile tried."""
    return {
        f"{name} {rate:g}": model.changed(learning_rate=rate)
        for name, model in models.items()
        for rate in RATES_TRIED
    }


SPECTRUM = {name: Variant(Architecture(name)) for name in ARCHITECTURES}
HEADLINE = {name: SPECTRUM[name] for name in ("ShareREC", "Majority")}
RECOMMENDERS = {
    f"{user}/{combiner}": Variant(Architecture("ShareREC", user, combiner))
    for user, combiners in {
        "Simple": ("Simple", "Medium"),
        "Complex": ("Simple", "Medium", "Complex", "DeepCross"),
    }.items()
    for combiner in combiners
}
CONTROLS = {
    "Majority": SPECTRUM["Majority"],
    "Annotator-blind": SPECTRUM["ShareREC"].changed(head_init=f"{HOOKS}:blind"),
    "Annotator bias only": SPECTRUM["ShareREC"].changed(head_init=f"{HOOKS}:bias_only"),
    "ShareREC": SPECTRUM["ShareREC"],
}
LONGER = {**HEADLINE, "Majority, 20 epochs": SPECTRUM["Majority"].changed(epochs=20)}
ADAPTED = {"SepREC, adapters": Variant(Architecture("SepREC", adapter_rank=4))}
ADAPTERS = {"SepREC": SPECTRUM["SepREC"], **ADAPTED, "ShareREC": SPECTRUM["ShareREC"]}
NEWCOMERS = {
    annotator: SPECTRUM["ShareREC"].changed(held_out=annotator, finish=f"{HOOKS}:adapt_to_held_out")
    for annotator in ANNOTATORS
} | {"trained": SPECTRUM["ShareREC"]}
