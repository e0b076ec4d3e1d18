"""What does work? SepScale beside the five architectures, on eight tasks."""
