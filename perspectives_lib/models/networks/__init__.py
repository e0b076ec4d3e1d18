"""The torch modules above an encoder.

A network maps a batch of texts and `Pairs` to one row of logits a pair, the tasks side by side.
"""
