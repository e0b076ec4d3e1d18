"""The reports of `audit` and `compare`, and the renderer that they share."""
