"""What does work? SepScale beside the five architectures, on seven tasks."""
