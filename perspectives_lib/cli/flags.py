"""The flags that several commands take."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

_USUAL = "By default, the profile's."
Exhibit = Argument(help="A table or figure, such as spectrum/table3; or a study, such as bias.")
Seeds = Annotated[int, Option(help="Use the first N of the study's ten random seeds.")]
Results = Annotated[
    Path | None, Option(help="The folder that holds the recorded runs. By default, results/.")
]
Ukp = Annotated[Path | None, Option(help="A folder with your copy of the UKP corpus.")]
Json = Annotated[bool, Option("--json", help="Print the report as JSON.")]
Encoder = Annotated[
    str | None,
    Option(
        help="The text encoder: a Hugging Face name or a folder. By default the profile's, "
        "or XLM-R where your own texts are not English."
    ),
]
Precision = Annotated[
    str, Option(help="fp32 or bf16. auto trains in bf16 on a GPU that has it, and else in fp32.")
]
Device = Annotated[str, Option(help="cpu, cuda or mps. auto takes a GPU if there is one.")]
Jobs = Annotated[
    int | None,
    Option(
        help="How many runs train at once. By default one for each GPU. On a CPU, top-layer "
        "runs take one core each, as far as memory allows."
    ),
]
Scheduler = Annotated[
    str | None, Option(help="The address of a Dask scheduler, to train on its cluster.")
]


@dataclass(kw_only=True)
class Training:
    """How `compare` and `transfer` train."""

    seeds: Annotated[int, Option(help="How often to train each model, each with a new seed.")] = 1
    profile: Annotated[
        str | None,
        Option(
            help="laptop trains the encoder's top layer, and is the default. paper trains all "
            "layers. smoke uses a tiny random encoder, and is the default for the demo."
        ),
    ] = None
    encoder: Encoder = None
    epochs: Annotated[int | None, Option(help=f"Passes over the training data. {_USUAL}")] = None
    learning_rate: Annotated[float | None, Option(help=_USUAL)] = None
    batch_size: Annotated[int | None, Option(help=f"Items in a training step. {_USUAL}")] = None
    device: Device = "auto"
    precision: Precision = "auto"
    jobs: Jobs = None
    scheduler: Scheduler = None

    def arguments(self, *, is_demo: bool) -> dict[str, Any]:
        """Those of the same names in Python."""
        usual = "smoke" if is_demo and not self.encoder else "laptop"
        return asdict(self) | {"profile": self.profile or usual}


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each argument of a command that is a dataclass into a flag for each of its fields."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        one.name: one.annotation for one in own if is_dataclass(one.annotation)
    }

    @wraps(command)
    def expanded(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{flag.name: values.pop(flag.name) for flag in fields(group)})
        command(**values)

    flags = [one for one in own if one.name not in groups]
    for group in reversed(groups.values()):
        flags += inspect.signature(group).parameters.values()
    expanded.__dict__["__signature__"] = inspect.Signature(flags)
    expanded.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return expanded


def listed(names: str | None) -> list[str]:
    """The names in a flag's value, which has commas between them."""
    return [name.strip() for name in (names or "").split(",") if name.strip()]
