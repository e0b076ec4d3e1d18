"""The models that can be fitted by name."""

from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from perspectives_lib.errors import InputError

if TYPE_CHECKING:
    from perspectives_lib.models.model import Model

MODELS: dict[str, "Model"] = {}


def register(model: "Model") -> None:
    """Make a model known by its name, to `compare`, the estimator and saved models."""
    taken = MODELS.get(model.name)
    if type(taken).__module__.startswith("perspectives_lib.") and type(taken) is not type(model):
        raise InputError(f"{model.name} is one of the package's models. Choose another name.")
    MODELS[model.name] = model


def find(name: str) -> "Model":
    """A registered model, or one that an installed package offers under that name."""
    if name not in MODELS:
        for offer in entry_points(group="perspectives.models", name=name):
            register(offer.load()())
    if name not in MODELS:
        raise InputError(
            f"A model must be one of {', '.join(MODELS)}; got {name!r}. "
            "To use your own, first pass it to perspectives_lib.models.register."
        )
    return MODELS[name]
