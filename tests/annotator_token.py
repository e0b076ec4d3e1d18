"""A network from outside the package, in one file. The guide shows this file."""

import torch
from torch import nn

from perspectives_lib.models import NetworkModel


class TokenNetwork(nn.Module):
    """The encoder reads each text once for each annotator, with their token at its end."""

    def __init__(self, halves, annotators, outputs):
        super().__init__()
        self.encoder = halves.upper()
        self.tokens = nn.Embedding(annotators, halves.width)
        self.head = nn.Linear(halves.width, outputs)

    def forward(self, texts, pairs):
        tokens = self.tokens(torch.tensor(pairs.annotator, device=texts.values.device))
        return self.head(self.encoder(texts.select(pairs.text).ending_in(tokens)))


class AnnotatorToken(NetworkModel):
    """Each annotator owns one token, which is added to the text."""

    name = "AnnotatorToken"

    def build(self, architecture, halves, annotators, outputs):
        return TokenNetwork(halves, annotators, outputs)
