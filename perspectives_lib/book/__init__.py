"""What the book says about its results. Every sentence that depends on a run is computed."""
