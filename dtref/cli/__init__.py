"""The `dtref` command: argument handling and nothing else."""

from dtref.cli.app import main

__all__ = ["main"]
