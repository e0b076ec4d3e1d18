"""`python -m perspectives_lib.cli`."""

from perspectives_lib.cli import main

if __name__ == "__main__":
    main()
