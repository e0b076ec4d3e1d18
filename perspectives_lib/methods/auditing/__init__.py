"""`audit`: how far labels can be trusted, and whether groups differ."""
