"""From a user's files to `Annotations`: file → `Sheet` of text cells → columns → clean labels."""

from perspectives_lib.data.reading.reader import read_annotations, read_texts, with_texts

__all__ = ["read_annotations", "read_texts", "with_texts"]
