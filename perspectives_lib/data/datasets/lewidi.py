"""Three data sets of the LeWiDi shared tasks. Annotators' explanations are left out."""

from perspectives_lib.data.annotations import KEY, Annotations
from perspectives_lib.data.datasets.download import Source
from perspectives_lib.data.reading import read_annotations

_URL = (
    "https://raw.githubusercontent.com/Le-Wi-Di/le-wi-di.github.io/"
    "45d7b06e4c36b59472d6bdf9281f7f1e395eb0e0/"
)
HS_BREXIT = Source(
    "outside/hs-brexit",
    _URL + "LeWiDi_2-2023/HS-Brexit_dataset/",
    {
        "HS-Brexit_train.json": "d204d83c7b1a73f037b3aff36aac61357c08a96f96292a37ac7655eb562d81fb",  # noqa: E501
        "HS-Brexit_dev.json": "77c17f95985cbb6db47ffcda637e717a9074f2660e15b5c0c1f9006f50da60a7",  # noqa: E501
        "HS-Brexit_test.json": "24e5e1615818ff6e3b96e50245cfe10636ef8ec0ea51f2c2a60acb68858fd195",  # noqa: E501
    },
)
PARAPHRASE = Source(
    "outside/paraphrase",
    _URL + "LeWiDi_3-2025/Paraphrase/",
    {
        "Paraphrase_train.json": "2ec98bad361732dbb568e4acea339edbbd747299fbd716e99812e4f14042bc53",  # noqa: E501
        "Paraphrase_dev.json": "821f8b142d63c9ccc38cb801fa6ca4cdcfe5049c8bfb151c7d7d3dd025db8e03",  # noqa: E501
        "Paraphrase_test.json": "5c2396b91ae84edcf64b1b529b8ade83b1fa3a78b4b930cbcf613b917875ae1d",  # noqa: E501
    },
)
VARIERR = Source(
    "outside/varierr",
    _URL + "LeWiDi_3-2025/VariErrNLI/",
    {
        "VariErrNLI_train.json": "466a507dec72eb118d528e52aa5a905cb23a4e5acaf7af02062938ea958d1a0d",  # noqa: E501
        "VariErrNLI_dev.json": "6d1b5ca80ee4eb79c608de828b386f524cacddc608d0396464c71d728b369efd",  # noqa: E501
        "VariErrNLI_test.json": "872fa56f32a999fd46954cae144528ea7445186cf35ca473fabf6d3eeb43340a",  # noqa: E501
    },
)


def load_hs_brexit() -> Annotations:
    """Hate speech in English tweets, by the six annotators of Akhtar et al., in two groups."""
    return _load(HS_BREXIT, "group")


def load_paraphrase() -> Annotations:
    """How alike two questions are, from -5 to 5, by four annotators of LeWiDi 2025."""
    return _load(PARAPHRASE)


def load_varierr() -> Annotations:
    """Sets of inference labels, by the four annotators of Weber-Genzel et al. 2024."""
    return _load(VARIERR)


def _load(source: Source, *attributes: str) -> Annotations:
    data = read_annotations([source.fetch(name) for name in source.sha256])
    return data.with_labels(data.labels[[*KEY, "label", *attributes]])
