"""The parts of SepScale: one shared score for a text, and each annotator's scale for it."""
