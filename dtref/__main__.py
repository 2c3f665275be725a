"""`python -m dtref`."""

from dtref.cli import main

if __name__ == "__main__":
    main()
