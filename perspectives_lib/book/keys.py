"""The abbreviations of each study, for pages that must stand alone."""

from perspectives_lib.book.sentences import Prose

_RUNS = (
    "*All layers* trains the whole encoder, as the paper does. *Top layer* is a cheaper stand-in. "
    "A *seed* is one training run, and ± is one standard deviation over seeds."
)
SPECTRUM = Prose(
    "> **Key.** From sharing nothing to sharing everything, the models are *PerAnnotator* (a "
    "model for each annotator), *SepREC* (a text encoder for each), *ShareREC* (one encoder, told "
    "who is labelling), *SepHeads* (an output head for each) and *Majority* (one label for all). "
    "The tasks are *Concreteness* (German), and *Validity* and *Novelty* (English, together "
    f"*ValNov*). F1 runs from 0 to 100. {_RUNS}"
)
BIAS = Prose(
    "> **Key.** The annotator groups are *FL* (female liberals), *ML* (male liberals), *FC* "
    "(female conservatives) and *MC* (male conservatives). The guidelines, from lax to strict, ask "
    "for an opinion (*G1*), a claim for or against the topic (*G2*), a reason (*G3*) and "
    "convincing evidence (*G4*). The *positive rate* is the share of sentences that a group "
    "accepts. Brackets hold 95% intervals."
)
