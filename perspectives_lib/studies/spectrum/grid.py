"""The models of the paper's tables."""

from collections.abc import Iterable

from perspectives_lib.models import ARCHITECTURES, Architecture
from perspectives_lib.scoring import Variant

Models = dict[str, Variant]
LAMBDAS = (-0.5, 0.0, 0.1, 1.0, 2.0)
# How many of a newcomer's labels are shown to the model.
KS = (0, 5, 10, 25, 50)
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
