"""Quotients of entropies, and differences of those.

Algebra can prove two such numbers equal, and enclosures can prove them different. That one of
the two always happens would follow from Schanuel's conjecture, which is open. So the precision
is capped, and past the cap a comparison raises `Undecided`.
"""

from fractions import Fraction

from attrs import frozen

from dtref.exact.logsum import LogSum
from dtref.exact.rational import Rational
from dtref.exact.real import Enclosure, Exact, Real, as_rational, closed_form, enclose, latex


@frozen(eq=False, repr=False)
class Ratio(Real):
    """The quotient of two `LogSum`s: the kind of number that a gain ratio is.

    >>> from dtref.exact import log
    >>> log(9) / log(25) == log(3) / log(5)
    True
    """

    numerator: LogSum
    denominator: LogSum

    def __attrs_post_init__(self) -> None:
        if not self.denominator:
            raise ZeroDivisionError("division by zero")

    def enclosure(self, bits: int) -> Enclosure:
        while True:
            *bottoms, bottom_scale = self.denominator.enclosure(bits)
            if bottoms[0] * bottoms[1] > 0:
                break
            bits *= 2
        *tops, top_scale = self.numerator.enclosure(bits)
        # Over the common denominator, dividing by one bound is multiplying by the other.
        corners = [top * bottom * bottom_scale for top in tops for bottom in bottoms]
        return min(corners), max(corners), top_scale * bottoms[0] * bottoms[1]

    def rational(self) -> Fraction | None:
        return self.numerator.multiple_of(self.denominator)

    def _provably_equals(self, other: Real) -> bool:
        # Cross-multiplied, a/b = c/d is an identity between products of linear forms. These
        # factor in one way only, so either a/b is rational, which the caller tests, or this holds.
        if isinstance(other, LogSum):
            other = Ratio(other, LogSum(constant=1, base=other.base))
        if not isinstance(other, Ratio):
            return False
        (top, bottom), (other_top, other_bottom) = self._in_bits(), other._in_bits()
        factor = bottom.multiple_of(other_bottom)
        return factor is not None and top == factor * other_top

    def _in_bits(self) -> tuple[LogSum, LogSum]:
        """Both parts in bits, if they share a unit that cancels."""
        top, bottom = self.numerator, self.denominator
        if top.base != bottom.base or (top.base == "e" and (top.constant or bottom.constant)):
            return top, bottom
        return top.in_base(2), bottom.in_base(2)

    def __mul__(self, factor: Rational) -> "Ratio":
        if not isinstance(factor, int | Fraction):
            return NotImplemented
        return Ratio(self.numerator * factor, self.denominator)

    __rmul__ = __mul__

    def __sub__(self, other: Exact) -> "Difference":
        return Difference(self, other) if isinstance(other, Exact) else NotImplemented

    def __rsub__(self, other: Exact) -> "Difference":
        return Difference(other, self) if isinstance(other, Exact) else NotImplemented

    def _plain(self) -> LogSum | Rational | None:
        """The same number without a quotient, if it needs none."""
        divisor = self.denominator.rational()
        return self.rational() if divisor is None else self.numerator / divisor

    def __str__(self) -> str:
        plain = self._plain()
        return f"({self.numerator})/({self.denominator})" if plain is None else closed_form(plain)

    def latex(self) -> str:
        if (plain := self._plain()) is not None:
            return latex(plain)
        top, bottom = self.numerator.simplified(), self.denominator.simplified()
        factor = Fraction(bottom.denominator, top.denominator)
        top *= top.denominator * factor.numerator
        bottom *= bottom.denominator * factor.denominator
        return rf"\frac{{{top.latex()}}}{{{bottom.latex()}}}"


@frozen(eq=False, repr=False)
class Difference(Real):
    """One exact number less another: by how much a gain ratio falls short of the best."""

    first: Exact
    second: Exact

    def enclosure(self, bits: int) -> Enclosure:
        low, high, scale = enclose(self.first, bits)
        other_low, other_high, other_scale = enclose(self.second, bits)
        return (
            low * other_scale - other_high * scale,
            high * other_scale - other_low * scale,
            scale * other_scale,
        )

    def rational(self) -> Fraction | None:
        first, second = as_rational(self.first), as_rational(self.second)
        if first is not None and second is not None:
            return Fraction(first - second)
        return Fraction(0) if self.first == self.second else None

    def _provably_equals(self, other: Real) -> bool:
        if isinstance(other, Difference):
            return (self.first, self.second) == (other.first, other.second)
        return self.second == 0 and self.first == other

    def __str__(self) -> str:
        if (value := self.rational()) is not None:
            return closed_form(value)
        return f"({closed_form(self.first)}) - ({closed_form(self.second)})"

    def latex(self) -> str:
        if (value := self.rational()) is not None:
            return latex(value)
        return rf"{latex(self.first)} - \left({latex(self.second)}\right)"
