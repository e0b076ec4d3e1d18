"""MT-DNN's way to batch, under the name that its stored runs give it."""

from perspectives_lib.training.examples import one_annotator_a_batch as one_topic_a_batch

__all__ = ["one_topic_a_batch"]
