"""The flags that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
OwnProfile = Annotated[
    str | None,
    Option(
        help="laptop trains the encoder's top layer, and is the default. paper trains all layers. "
        "smoke uses a tiny random encoder, and is the default for the demo."
    ),
]
Repeats = Annotated[int, Option(help="How often to train each model, each with a new seed.")]
Epochs = Annotated[
    int | None, Option(help="Passes over the training data. By default, the profile's.")
]
LearningRate = Annotated[float | None, Option(help="By default, the profile's.")]
BatchSize = Annotated[
    int | None, Option(help="Items in a training step. By default, the profile's.")
]


def listed(names: str | None) -> list[str]:
    """The names in a flag's value, which has commas between them."""
    return [name.strip() for name in (names or "").split(",") if name.strip()]
