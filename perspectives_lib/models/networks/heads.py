"""An encoder with classification heads."""

from torch import Tensor, nn

from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.models.encoders.packed import Packed
from perspectives_lib.models.networks.pairs import Pairs, by_annotator, take


def make_head(width: int, outputs: int) -> nn.Sequential:
    """Dropout, dense, tanh, dropout, projection, initialised as a BERT encoder's own layers."""
    dense, projection = nn.Linear(width, width), nn.Linear(width, outputs)
    for linear in (dense, projection):
        nn.init.normal_(linear.weight, std=0.02)
        nn.init.zeros_(linear.bias)
    return nn.Sequential(nn.Dropout(0.1), dense, nn.Tanh(), nn.Dropout(0.1), projection)


class Heads(nn.Module):
    """One encoder, and a head for each annotator that it tells apart."""

    def __init__(self, halves: Halves, annotators: int, outputs: int) -> None:
        super().__init__()
        self.encoder = halves.upper()
        self.heads = nn.ModuleList(make_head(halves.width, outputs) for _ in range(annotators))

    def forward(self, texts: Packed, pairs: Pairs) -> Tensor:
        vectors = self.encoder(texts)
        return by_annotator(pairs, lambda a, own: self.heads[a](take(vectors, own)))
