"""Numbers as people write them, read as exactly the decimals that they spell."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, TypeAlias

import numpy as np

from dtref.columns import Array
from dtref.errors import InputError
from dtref.exact import exact
from dtref.formats.tables.sheet import Texts

Mark: TypeAlias = Literal[".", ","]
"""The decimal mark. The other one may separate thousands."""

_SPACERS = " '’"
_SAFE_DIGITS = 15
"""Any decimal this short is the shortest one of its float."""


def _pattern(mark: Mark, other: Mark) -> str:
    plain = rf"(?:[0-9]++(?:[{mark}][0-9]*+)?|[{mark}][0-9]++)(?:[eE][-+]?[0-9]++)?"
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{other}{_SPACERS}][0-9]{{3}})++(?:[{mark}][0-9]++)?"
    return f"[-+−]?(?:{plain}|{grouped})"


_NUMERAL: dict[Mark, str] = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_EITHER = re.compile("|".join(_NUMERAL.values()))


def is_numeral(text: str) -> bool:
    """Whether a text is a number under either decimal mark.

    >>> [is_numeral(text) for text in ("1.2e1", "1.234,5", "1/2", "1_0", "inf")]
    [True, True, False, False, False]
    """
    return bool(_EITHER.fullmatch(text))


def non_numbers(column: Texts, mark: Mark) -> set[str]:
    """The texts that are not numbers under this mark."""
    found = set(re.findall(rf"\n(?!(?:{_NUMERAL[mark]})\n)(.*)(?=\n)", f"\n{column.lines}\n"))
    return {text.replace("\r", "\n") for text in found}


def shows_mark(column: Texts, mark: Mark) -> bool:
    """Whether some number in the column can be read with this mark only."""
    if mark not in column.lines:
        return False
    other = _NUMERAL["," if mark == "." else "."]
    return bool(re.search(rf"(?m)^(?!(?:{other})$)(?:{_NUMERAL[mark]})$", column.lines))


def numbers(numerals: Sequence[str], mark: Mark, column: Texts) -> tuple[Array, Array]:
    """The distinct numbers, ascending, and the place among them of each numeral.

    They are floats only if each float's shortest decimal is the very number written.
    """
    lines = "\n".join(numerals).replace("−", "-")
    for separator in _SPACERS + ("," if mark == "." else "."):
        lines = lines.replace(separator, "")
    plain = lines.replace(",", ".").split()
    floats = np.fromiter(map(float, plain), float, len(plain)) + 0.0  # Zero loses its sign.

    def number(place: int) -> object:
        try:
            return exact(plain[place])
        except InputError as error:
            raise InputError(f"{column.first([numerals[place]])}: {error}") from None

    def is_faithful(place: int, near: float) -> bool:
        return plain[place] == repr(near) or (math.isfinite(near) and number(place) == exact(near))

    short = max(map(len, plain), default=0) <= _SAFE_DIGITS and "e" not in lines.lower()
    if short or all(map(is_faithful, range(len(plain)), floats.tolist())):
        levels, places = np.unique(floats, return_inverse=True)
        whole = (abs(levels) < 2**53).all() and (levels == levels.round()).all()
        return levels.astype(np.int64) if whole else levels, places
    exacts = np.array([number(place) for place in range(len(plain))], dtype=object)
    decimals = np.array(list(map(Decimal, plain)), dtype=object)  # They sort far faster.
    _, firsts, places = np.unique(decimals, return_index=True, return_inverse=True)
    return exacts[firsts], places
