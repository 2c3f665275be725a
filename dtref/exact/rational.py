"""What a number that a user gives means, and how a rational is written back."""

import math
import numbers
import reprlib
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import fmpz

from dtref.errors import InputError

Rational: TypeAlias = int | Fraction
Numeric: TypeAlias = int | float | Fraction | Decimal | str | np.integer[Any] | np.floating[Any]

MAX_DIGITS = 4000
"""The most digits, and the largest exponent, of a written number. Any binary64 needs under 1100."""


def exact(number: object) -> Rational:
    """The rational that a number stands for.

    Text means the decimal or fraction that it spells. A float means the shortest decimal that
    rounds to it in its own type, so a data frame gives the same numbers as its CSV file.

    >>> exact(0.1), exact("1.2e1"), exact("7/3")
    (Fraction(1, 10), 12, Fraction(7, 3))
    """
    if type(number) is int:
        return number
    if isinstance(number, float | np.floating | Decimal | str):
        return _parse(str(number))
    if isinstance(number, numbers.Rational):
        return quotient(int(number.numerator), int(number.denominator))
    raise InputError(f"{reprlib.repr(number)} is not a number")


def _parse(text: str) -> Rational:
    if len(text) > MAX_DIGITS:
        raise InputError(f"{reprlib.repr(text)} is longer than the limit of {MAX_DIGITS} digits")
    top, slash, bottom = text.partition("/")
    try:
        if slash:
            return quotient(int(top), int(bottom))
        decimal = Decimal(text)
    except (InvalidOperation, ValueError, ZeroDivisionError):
        raise InputError(f"{reprlib.repr(text)} is not a number") from None
    if not decimal.is_finite():
        raise InputError(f"{reprlib.repr(text)} is not a finite number")
    if abs(decimal.adjusted()) > MAX_DIGITS:
        raise InputError(f"the exponent of {reprlib.repr(text)} is past the limit of {MAX_DIGITS}")
    return quotient(*decimal.as_integer_ratio())


def quotient(numerator: int, denominator: int) -> Rational:
    """A fraction, as an `int` when it is whole."""
    if numerator % denominator == 0:
        return numerator // denominator
    return Fraction(numerator, denominator)


def whole_numbers(values: Iterable[Rational]) -> tuple[list[int], int]:
    """The values as integers over their least common denominator.

    >>> whole_numbers([Fraction(1, 2), Fraction(2, 3), 1])
    ([3, 4, 6], 6)
    """
    values = list(values)
    common = math.lcm(*{value.denominator for value in values})
    return [value.numerator * (common // value.denominator) for value in values], common


def nearest_float(numerator: int, denominator: int) -> float:
    """The correctly rounded quotient, infinite when it is too large for a float."""
    try:
        return numerator / denominator
    except OverflowError:
        return math.inf if (numerator > 0) == (denominator > 0) else -math.inf


def digits(number: int) -> str:
    """An integer in decimal. `str` refuses those of more than 4300 digits."""
    return str(fmpz(number))


def fraction_text(value: Rational) -> str:
    """A rational as `n` or `n/d`."""
    top = digits(value.numerator)
    return top if value.denominator == 1 else f"{top}/{digits(value.denominator)}"


def fixed_point(scaled: int, places: int) -> str:
    """The decimal `scaled / 10**places`, with exactly that many places."""
    text = digits(abs(scaled)).rjust(places + 1, "0")
    return "-" * (scaled < 0) + (f"{text[:-places]}.{text[-places:]}" if places else text)


def spell(value: Rational) -> str:
    """A rational as a decimal if it has a finite one, else as a fraction. `exact` reads both.

    >>> spell(Fraction(165, 2)), spell(Fraction(7, 3)), spell(4)
    ('82.5', '7/3', '4')
    """
    places = value.denominator.bit_length()
    scaled, rest = divmod(value.numerator * 10**places, value.denominator)
    return fraction_text(value) if rest else fixed_point(scaled, places).rstrip("0").rstrip(".")
