"""The corpora that the studies use, and a synthetic one. `perspectives_lib.data` exports them."""
