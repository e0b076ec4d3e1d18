"""The flags that several commands take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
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
Json = Annotated[bool, Option("--json", help="Print the report as JSON.")]


@dataclass(kw_only=True)
class Machine:
    """Where every command that trains does so."""

    device: Annotated[str, "cpu, cuda or mps. auto takes a GPU if there is one."] = "auto"
    precision: Annotated[
        str, "fp32 or bf16. auto trains in bf16 on a GPU that has it, and else in fp32."
    ] = "auto"
    jobs: Annotated[
        int | None,
        "How many runs train at once. By default one for each GPU. On a CPU, top-layer runs take "
        "one core each, as far as memory allows.",
    ] = None
    scheduler: Annotated[
        str | None, "The address of a Dask scheduler, to train on its cluster."
    ] = None


@dataclass(kw_only=True)
class Runs:
    """Which of a study's runs `show` and `reproduce` take."""

    seeds: Annotated[int, "Use the first N of the study's ten random seeds."] = 10
    results_dir: Annotated[
        Path | None, Option("--results", help="The folder of recorded runs. By default, results/.")
    ] = None
    encoder: Annotated[
        str | None, "A Hugging Face name or a folder, in place of the profile's."
    ] = None
    ukp: Annotated[Path | None, "A folder with your copy of the UKP corpus."] = None


@dataclass(kw_only=True)
class Training(Machine):
    """How `compare` and `transfer` train."""

    seeds: Annotated[int, "How often to train each model, each with a new seed."] = 1
    profile: Annotated[
        str | None,
        "laptop trains the encoder's top layer, and is the default. paper trains all layers. smoke "
        "uses a tiny random encoder, and is the default for the demo.",
    ] = None
    encoder: Annotated[
        str | None,
        "The text encoder: a Hugging Face name or a folder. By default the profile's, or XLM-R "
        "where your texts are not English.",
    ] = None
    epochs: Annotated[int | None, f"Passes over the training data. {_USUAL}"] = None
    learning_rate: Annotated[float | None, _USUAL] = None
    batch_size: Annotated[int | None, f"Items in a training step. {_USUAL}"] = None


def _as_flag(argument: Parameter) -> Parameter:
    """An argument that is annotated with its help, as the flag of that name."""
    kind, about = get_args(argument.annotation)
    if isinstance(about, str):
        about = Option(f"--{argument.name.replace('_', '-')}", help=about)
    return argument.replace(annotation=Annotated[_AS_TYPED.get(kind, kind), about])


def with_flags(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command some functions' keyword arguments as flags. It gets each group as a dict."""

    def expand(command: Command) -> Command:
        flags = [one for name, one in signature(command).parameters.items() if name not in groups]
        members = {}
        for name, function in groups.items():
            arguments = signature(function).parameters.values()
            members[name] = [one for one in arguments if one.kind == one.KEYWORD_ONLY]
            flags += map(_as_flag, members[name])

        @wraps(command)
        def expanded(**values: Any) -> None:
            for name, arguments in members.items():
                values[name] = {one.name: values.pop(one.name) for one in arguments}
            command(**values)

        expanded.__dict__["__signature__"] = Signature(flags)
        expanded.__annotations__ = {flag.name: flag.annotation for flag in flags}
        return expanded

    return expand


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
