"""The libraries that only some formats need."""

from importlib.util import find_spec

from dtref.errors import InputError


def require(module: str, package: str, what: str) -> None:
    """Refuse, with the command that helps, if a library is not installed."""
    if find_spec(module) is None:
        raise InputError(
            f"reading {what} needs {package}: run `pip install {package}`,"
            ' or `pip install ".[all]"` in a clone of dtref'
        )
