"""Train on one source's labels and test on another's. A source is a condition or a group."""
