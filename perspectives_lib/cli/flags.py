"""The flags that several commands take."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from perspectives_lib.data import Annotations, load_demo, read_annotations
from perspectives_lib.data.reading.formats import Source
from perspectives_lib.data.reading.reader import Names

Command = Callable[..., None]
Flags = dict[str, Any]
# What the command line takes where Python takes more.
_AS_TYPED = {Names: list[str] | None, Source | None: Path | None}
_USUAL = "By default, the profile's."
Files = Argument(help="Your files, a folder or a zip. Without any, a synthetic demo is used.")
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


def _as_flag(argument: inspect.Parameter) -> inspect.Parameter:
    """An argument that is annotated with its help, as the flag of that name."""
    kind, about = get_args(argument.annotation)
    if isinstance(about, str):
        about = Option(f"--{argument.name.replace('_', '-')}", help=about)
    return argument.replace(annotation=Annotated[_AS_TYPED.get(kind, kind), about])


def with_flags(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command some functions' keyword arguments as flags. It gets each group as a dict."""

    def expand(command: Command) -> Command:
        flags = [one for one in _arguments(command) if one.name not in groups]
        members = {}
        for name, function in groups.items():
            members[name] = [one for one in _arguments(function) if one.kind == one.KEYWORD_ONLY]
            flags += map(_as_flag, members[name])

        @wraps(command)
        def expanded(**values: Any) -> None:
            for name, arguments in members.items():
                values[name] = {one.name: values.pop(one.name) for one in arguments}
            command(**values)

        expanded.__dict__["__signature__"] = inspect.Signature(flags)
        expanded.__annotations__ = {flag.name: flag.annotation for flag in flags}
        return expanded

    return expand


def _arguments(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


def read(files: list[Path] | None, reader: Flags) -> Annotations:
    """The annotations in the files, or the synthetic demo corpus."""
    reader = reader | {"classes": listed(",".join(reader["classes"] or ()))}
    return read_annotations(files, **reader) if files else load_demo()


def with_profile(training: Flags, files: list[Path] | None) -> Flags:
    """The demo trains a tiny random encoder, unless another is named."""
    usual = "laptop" if files or training["encoder"] else "smoke"
    return training | {"profile": training["profile"] or usual}


def listed(names: str | None) -> list[str]:
    """The names in a flag's value, which has commas between them."""
    return [name.strip() for name in (names or "").split(",") if name.strip()]
