"""Order and correct rounding for any number that can be enclosed as tightly as asked."""

import math
import numbers
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_EVEN, Decimal, localcontext
from fractions import Fraction
from typing import TypeAlias, TypeVar, overload

from dtref.errors import Undecided
from dtref.exact.rational import Rational, digits, fixed_point, fraction_text, nearest_float

T = TypeVar("T")
Enclosure: TypeAlias = tuple[int, int, int]
"""`(low, high, denominator)`: the number lies between `low/denominator` and `high/denominator`."""

FIRST_BITS = 96
MAX_BITS = 1 << 17
"""The precision at which a question that is not known to have an answer is given up."""


class Real(ABC):
    """An exact real number. It compares, hashes and rounds like a `Fraction`."""

    __slots__ = ()

    @abstractmethod
    def enclosure(self, bits: int) -> Enclosure:
        """Certain bounds, which close in on the number as `bits` grows."""

    @abstractmethod
    def rational(self) -> Fraction | None:
        """The value, if it is provably rational."""

    @abstractmethod
    def latex(self) -> str:
        """The closed form in LaTeX."""

    @abstractmethod
    def _provably_equals(self, other: "Real") -> bool:
        """Whether algebra shows the two to be equal."""

    def _always_separates(self, other: "Exact") -> bool:
        """Whether enclosures are sure to tell this from `other` unless algebra equates them."""
        return False

    def _precisions(self, other: "Exact") -> Iterator[int]:
        bits = FIRST_BITS
        while bits <= MAX_BITS or self._always_separates(other):
            yield bits
            bits *= 2
        raise Undecided(f"{MAX_BITS} bits of precision did not settle a question about {self}")

    def compare(self, other: "Exact") -> int:
        """-1, 0 or 1 as this is below, equal to or above `other`. It may raise `Undecided`."""
        precisions = self._precisions(other)
        while True:
            bits = next(precisions)
            low, high, denominator = self.enclosure(bits)
            other_low, other_high, other_denominator = enclose(other, bits)
            if high * other_denominator < other_low * denominator:
                return -1
            if low * other_denominator > other_high * denominator:
                return 1
            if bits == FIRST_BITS and _provably_equal(self, other):
                return 0

    def _rounded(self, rounding: Callable[[int, int], T]) -> T:
        """Apply a monotone rounding of quotients: tighten the bounds until both round alike."""
        precisions = self._precisions(0)
        while True:
            bits = next(precisions)
            low, high, denominator = self.enclosure(bits)
            result = rounding(low, denominator)
            if result == rounding(high, denominator) and (low > 0 or high < 0):
                return result
            # Only a rational can sit exactly on zero or on the border between two roundings.
            if bits == FIRST_BITS and (value := self.rational()) is not None:
                return rounding(value.numerator, value.denominator)

    def _relate(self, other: object, relation: Callable[[float, float], bool]) -> bool:
        if isinstance(other, Real | int | Fraction):
            return relation(self.compare(other), 0)
        if isinstance(other, numbers.Rational):
            return self._relate(Fraction(int(other.numerator), int(other.denominator)), relation)
        if isinstance(other, float | Decimal):
            if Decimal(other).is_finite():
                return self._relate(Fraction(other), relation)
            return relation(0, float(other))
        return NotImplemented  # type: ignore[no-any-return]

    def __eq__(self, other: object) -> bool:
        return self._relate(other, operator.eq)

    def __lt__(self, other: "Exact | float") -> bool:
        return self._relate(other, operator.lt)

    def __le__(self, other: "Exact | float") -> bool:
        return self._relate(other, operator.le)

    def __gt__(self, other: "Exact | float") -> bool:
        return self._relate(other, operator.gt)

    def __ge__(self, other: "Exact | float") -> bool:
        return self._relate(other, operator.ge)

    def __bool__(self) -> bool:
        return self != 0

    def __hash__(self) -> int:
        value = self.rational()
        return hash(float(self) if value is None else value)

    def __float__(self) -> float:
        return self._rounded(nearest_float)

    def __floor__(self) -> int:
        return self._rounded(lambda top, bottom: top // bottom)

    def __ceil__(self) -> int:
        return self._rounded(lambda top, bottom: -(-top // bottom))

    @overload
    def __round__(self, ndigits: None = None) -> int: ...
    @overload
    def __round__(self, ndigits: int) -> Fraction: ...
    def __round__(self, ndigits: int | None = None) -> int | Fraction:
        """Round half to even. Like a `Fraction`, it gives the rounded decimal exactly."""
        return self._rounded(lambda top, bottom: round(Fraction(top, bottom), ndigits))

    def __format__(self, spec: str) -> str:
        """Format like a `Decimal`, with every digit right. No precision means six digits."""
        head, precision, kind = _FORMAT.split(spec)[:3]
        if not precision and not kind:
            return format(str(self), spec)
        places = int(precision or 6)
        full = f"{head}.{places}{kind or 'g'}"

        def rounding(top: int, bottom: int) -> str:
            if top == 0 and kind in ("e", "E"):  # A Decimal zero keeps whatever exponent it has.
                return format(Decimal(f"0e-{places}"), full)
            with localcontext(rounding=ROUND_HALF_EVEN):
                return format(_sticky(top, bottom, places), full)

        # Bounds on 1.5 would show trailing zeros that 1.5 itself does not.
        if kind in ("", "g", "G") and (value := self.rational()) is not None:
            return rounding(value.numerator, value.denominator)
        return self._rounded(rounding)

    def __repr__(self) -> str:
        return f"<{self} ≈ {float(self)!r}>"

    def _repr_latex_(self) -> str:
        return rf"${self.latex()} \approx {self:.4f}$"


Exact: TypeAlias = Rational | Real
_FORMAT = re.compile(r"(?:\.(\d+))?([eEfFgG%]?)$")


def _sticky(numerator: int, denominator: int, places: int) -> Decimal:
    """A decimal that rounds as the quotient does, to `places` places or significant digits.

    It is the quotient cut off well past those digits, with a final 1 if anything was cut.
    """
    shift = places + 5 + max(0, denominator.bit_length() - numerator.bit_length()) // 3
    head, rest = divmod(abs(numerator) * 10**shift, denominator)
    text = fixed_point(head * 10 + bool(rest), shift + 1).rstrip("0")
    return Decimal("-" * (numerator < 0) + text)


def enclose(number: Exact, bits: int) -> Enclosure:
    """Certain bounds on any exact number."""
    if isinstance(number, Real):
        return number.enclosure(bits)
    return number.numerator, number.numerator, number.denominator


def as_rational(number: Exact) -> Rational | None:
    """The value of any exact number, if it is provably rational."""
    return number.rational() if isinstance(number, Real) else number


def _provably_equal(one: Real, other: Exact) -> bool:
    if isinstance(other, Real) and (one._provably_equals(other) or other._provably_equals(one)):
        return True
    value = one.rational()
    return value is not None and value == as_rational(other)


def approximate(number: Exact) -> float:
    """The nearest float, infinite when the number is too large for one."""
    if isinstance(number, Real):
        return float(number)
    return nearest_float(number.numerator, number.denominator)


def decimals(number: Exact, places: int = 4) -> str:
    """Any exact number, correctly rounded to so many decimal places.

    >>> decimals(Fraction(45, 98))
    '0.4592'
    """
    return fixed_point(math.floor(round(number, places) * 10**places), places)


def closed_form(number: Exact) -> str:
    """Any exact number as plain text, with nothing rounded."""
    return str(number) if isinstance(number, Real) else fraction_text(number)


def latex(number: Exact) -> str:
    r"""Any exact number in LaTeX, with nothing rounded.

    >>> print(latex(Fraction(45, 98)))
    \frac{45}{98}
    """
    if isinstance(number, Real):
        return number.latex()
    if number.denominator == 1:
        return digits(number.numerator)
    top, bottom = digits(abs(number.numerator)), digits(number.denominator)
    return "-" * (number < 0) + rf"\frac{{{top}}}{{{bottom}}}"
