"""POPQUORN's offensiveness ratings."""

from perspectives_lib.data.annotations import Annotations
from perspectives_lib.data.datasets.download import Source
from perspectives_lib.data.reading import read_annotations
from perspectives_lib.data.splitting import with_split

POPQUORN = Source(
    "outside/popquorn",
    "https://raw.githubusercontent.com/Jiaxin-Pei/Potato-Prolific-Dataset/"
    "dbb118c29b3d9bcce5aa172d8249ded9ece4df84/dataset/offensiveness/",
    {
        "raw_data.csv": "fb0589093d45da76bf4ef4d0abff679b540bdd5b17af5764913b3ccd0a069e1e",  # noqa: E501
    },
)


def load_popquorn() -> Annotations:
    """Ratings from 1 to 5 by the 262 annotators of Pei and Jurgens, in the split of `compare`."""
    return with_split(read_annotations(POPQUORN.fetch("raw_data.csv"), label="offensiveness"))
