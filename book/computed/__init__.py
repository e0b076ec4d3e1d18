"""What the book's own pages compute: the abstract, the coverage and a simulation."""
