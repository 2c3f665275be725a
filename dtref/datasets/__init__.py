"""Small teaching tables.

- `playtennis`: Mitchell, *Machine Learning* (1997), table 3.2, after Quinlan (1986).
- `fight`: the fight-or-run example of ID3 tutorials.
- `loan`: Li Hang, *Statistical Learning Methods* (2012), table 5.1.
- `restaurant`: Russell and Norvig, *Artificial Intelligence: A Modern Approach*.
"""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from dtref.errors import InputError
from dtref.formats.tables import read_table
from dtref.trees import Table

__all__ = ["IGNORED", "NAMES", "load", "path"]

IGNORED: Mapping[str, tuple[str, ...]] = MappingProxyType(
    {"playtennis": ("Day",), "fight": (), "loan": (), "restaurant": ()}
)
"""The columns that `load` leaves out of each table. The target is always the last column."""
NAMES = tuple(IGNORED)


def path(name: str) -> Path:
    """The CSV file of a table.

    >>> path("fight").name
    'fight.csv'
    """
    if name not in NAMES:
        raise InputError(f"there is no bundled table {name!r}; choose from {', '.join(NAMES)}")
    return Path(__file__).with_name(f"{name}.csv")


def load(name: str) -> Table:
    """A table, without any column that only labels its rows.

    >>> load("playtennis").names
    ('Outlook', 'Temperature', 'Humidity', 'Wind')
    """
    return read_table(path(name), ignore=IGNORED[name])
