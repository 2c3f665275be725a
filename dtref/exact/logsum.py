"""A rational plus a rational combination of logarithms: the kind of number that an entropy is."""

import math
import numbers
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, TypeAlias, overload

from attrs import frozen
from flint import arb, ctx, fmpz

from dtref.errors import InputError
from dtref.exact.basis import Terms, collect, over_one_basis
from dtref.exact.rational import Numeric, Rational, digits, exact
from dtref.exact.real import Enclosure, Exact, Real

if TYPE_CHECKING:
    from dtref.exact.ratio import Ratio

Base: TypeAlias = int | Literal["e"]
"""The base of the logarithms: 2 for bits, `"e"` for nats, or any whole number above 1."""


@frozen(eq=False, repr=False)
class LogSum(Real):
    """The number `(constant + Σ c·log(n)) / denominator`. Its equality and order are decidable.

    >>> log(6) - log(3) == 1
    True
    >>> print(log(12) / 4, "is", format(log(12) / 4, ".20f"))
    (2 + log2(3))/4 is 0.89624062518028904536
    """

    terms: Terms = ()
    """Pairs `(n, c)` of integers, with `n` above 1."""
    denominator: int = 1
    """Always positive."""
    constant: int = 0
    base: Base = 2

    @staticmethod
    def sum(parts: "Iterable[LogSum | Rational]") -> "LogSum":
        """Add many numbers in one step."""
        return _combine([(1, lift(part)) for part in parts])

    def __add__(self, other: "LogSum | Rational") -> "LogSum":
        if not isinstance(other, (LogSum, int, Fraction)):
            return NotImplemented
        return _combine([(1, self), (1, lift(other))])

    __radd__ = __add__

    def __neg__(self) -> "LogSum":
        return self._scaled(-1, 1)

    def __abs__(self) -> "LogSum":
        return -self if self < 0 else self

    def __sub__(self, other: "LogSum | Rational") -> "LogSum":
        if not isinstance(other, (LogSum, int, Fraction)):
            return NotImplemented
        return _combine([(1, self), (-1, lift(other))])

    def __rsub__(self, other: Rational) -> "LogSum":
        return (-self).__add__(other)

    def __mul__(self, factor: Rational) -> "LogSum":
        if not isinstance(factor, int | Fraction):
            return NotImplemented
        return self._scaled(factor.numerator, factor.denominator)

    __rmul__ = __mul__

    @overload
    def __truediv__(self, divisor: Rational) -> "LogSum": ...
    @overload
    def __truediv__(self, divisor: "LogSum") -> "Ratio": ...
    def __truediv__(self, divisor: "LogSum | Rational") -> "LogSum | Ratio":
        if type(divisor) is LogSum:
            from dtref.exact.ratio import Ratio

            return Ratio(self, divisor)
        if not isinstance(divisor, (int, Fraction)):
            return NotImplemented
        if divisor == 0:
            raise ZeroDivisionError("division by zero")
        return self._scaled(
            divisor.denominator * (1 if divisor > 0 else -1), abs(divisor.numerator)
        )

    def _scaled(self, top: int, bottom: int) -> "LogSum":
        terms = self.terms if top == 1 else tuple([(n, c * top) for n, c in self.terms if top])
        return LogSum(terms, self.denominator * bottom, self.constant * top, self.base)

    def in_base(self, base: Base | float) -> "LogSum":
        """The same amount of information in another unit: `"e"` for nats, 10 for hartleys.

        >>> print(log(8).in_base("e"))
        3*ln(2)
        """
        if base == self.base:
            return self
        unit = _checked(base)
        if self.base == "e" and self.constant:
            raise InputError(f"{self} has a rational part, which has no closed form in base {base}")
        return LogSum(self._as_logarithms(), self.denominator, 0, unit)

    def _as_logarithms(self) -> Terms:
        """The terms, with the constant among them as a multiple of `log(base)` if it can be."""
        return self.terms if self.base == "e" else (*self.terms, (self.base, self.constant))

    def enclosure(self, bits: int) -> Enclosure:
        centre, radius = self.constant << bits, 0
        for argument, coefficient in self.terms:
            centre += coefficient * _scaled_logarithm(argument, self.base, bits)
            radius += 2 * abs(coefficient)
        return centre - radius, centre + radius, self.denominator << bits

    def rational(self) -> Fraction | None:
        if not self.terms:
            return Fraction(self.constant, self.denominator)
        return self.multiple_of(LogSum(constant=1))

    def multiple_of(self, other: "LogSum") -> Fraction | None:
        """The rational `q` for which algebra shows `self == q * other`. `other` is not zero."""
        if self.terms and other.terms and self.base != other.base:
            return None
        base = self.base if self.terms else other.base
        pair = [LogSum(part.terms, 1, part.constant, base) for part in (self, other)]
        mine, theirs = over_one_basis(*(part._as_logarithms() for part in pair))
        if base == "e":  # No ln(n) is rational, so the constant is one more coordinate.
            mine[1], theirs[1] = self.constant, other.constant
        pivot = next(key for key in theirs if theirs[key])
        factor = Fraction(mine.get(pivot, 0), theirs[pivot])
        if any(mine.get(key, 0) != factor * theirs.get(key, 0) for key in mine | theirs):
            return None
        return factor * Fraction(other.denominator, self.denominator)

    def _provably_equals(self, other: Real) -> bool:
        if not isinstance(other, LogSum):
            return False
        mine, theirs = self._in_root_base(), other._in_root_base()
        return mine.base == theirs.base and (mine - theirs).rational() == 0

    def _in_root_base(self) -> "LogSum":
        """The same number in the least base that its own base is a power of: 2 for 4 or 8."""
        if self.base == "e" or not fmpz(self.base).is_perfect_power():
            return self
        powers = ((int(fmpz(self.base).root(k)), k) for k in range(self.base.bit_length(), 1, -1))
        root, power = next((root, k) for root, k in powers if root**k == self.base)
        return LogSum(self.terms, self.denominator * power, self.constant * power, root)

    def _always_separates(self, other: Exact) -> bool:
        return other.base == self.base if isinstance(other, LogSum) else not isinstance(other, Real)

    def simplified(self) -> "LogSum":
        """The same number in lowest terms, over primes where they are easy to find."""
        unit = LogSum(constant=1, base=self.base)._as_logarithms()
        logarithms, one = over_one_basis(self.terms, unit)
        constant = Fraction(self.constant)
        if one:  # Take out as many whole logarithms of the base as remove its least factor.
            pivot = min(one)
            constant += Fraction(logarithms.get(pivot, 0), one[pivot])
        taken, scale = constant - self.constant, constant.denominator
        terms = collect(
            (n, int(scale * (logarithms.get(n, 0) - taken * one.get(n, 0))))
            for n in sorted(logarithms | one)
        )
        denominator = self.denominator * scale
        common = math.gcd(denominator, constant.numerator, *(c for _, c in terms))
        terms = tuple((n, c // common) for n, c in terms)
        return LogSum(terms, denominator // common, constant.numerator // common, self.base)

    def _numerator_text(self, term: Callable[[str, str], str]) -> tuple[str, int]:
        """The numerator with its positive terms first, and the number of terms."""
        parts = [(self.constant, digits(abs(self.constant)))] if self.constant else []
        parts += [
            (c, term("" if abs(c) == 1 else digits(abs(c)), digits(n))) for n, c in self.terms
        ]
        parts.sort(key=lambda part: part[0] < 0)
        text = "".join(f" {'-' if c < 0 else '+'} {shown}" for c, shown in parts) or " + 0"
        return text[1].strip("+") + text[3:], len(parts)

    def __str__(self) -> str:
        plain, name = self.simplified(), "ln" if self.base == "e" else f"log{self.base}"
        top, count = plain._numerator_text(lambda c, n: f"{c}{'*' if c else ''}{name}({n})")
        if plain.denominator == 1:
            return top
        return f"{f'({top})' if count > 1 else top}/{digits(plain.denominator)}"

    def latex(self) -> str:
        plain, name = self.simplified(), r"\ln" if self.base == "e" else rf"\log_{{{self.base}}}"
        top, _ = plain._numerator_text(lambda c, n: f"{c}{name} {n}")
        return top if plain.denominator == 1 else rf"\frac{{{top}}}{{{digits(plain.denominator)}}}"


def _combine(parts: list[tuple[int, LogSum]]) -> LogSum:
    """The sum of the parts, each with its sign. One without logarithms fits any base."""
    common = math.lcm(*[part.denominator for _, part in parts])
    constant, terms, bases = 0, [], set()
    for sign, part in parts:
        factor = sign * (common // part.denominator)
        constant += part.constant * factor
        for argument, coefficient in part.terms:
            terms.append((argument, coefficient * factor))
            bases.add(part.base)
    if len(bases) > 1:
        raise InputError(f"cannot add logarithms to the bases {sorted(map(str, bases))}")
    bases = bases or {part.base for _, part in parts} - {2}
    return LogSum(collect(terms), common, constant, bases.pop() if len(bases) == 1 else 2)


def lift(number: LogSum | Rational) -> LogSum:
    """Any rational as a `LogSum`."""
    return number if type(number) is LogSum else LogSum((), number.denominator, number.numerator)  # type: ignore[union-attr]


def log(number: Numeric, base: Base | float = 2) -> LogSum:
    """The exact logarithm of a positive rational, in bits unless another base is given.

    >>> log(8) == 3
    True
    """
    value = exact(number)
    if value <= 0:
        raise InputError(f"{number} has no logarithm: it is not positive")
    return LogSum(collect([(value.numerator, 1), (value.denominator, -1)]), base=_checked(base))


def _checked(base: Base | float) -> Base:
    if base in ("e", math.e):
        return "e"
    if isinstance(base, numbers.Real) and 2 <= base < math.inf and base == int(base):
        return int(base)
    raise InputError(f'the base must be "e" or a whole number above 1, not {base!r}')


@lru_cache(maxsize=1 << 14)
def _scaled_logarithm(argument: int, base: Base, bits: int) -> int:
    """An integer within 2 of `log(argument) * 2**bits`, certified by ball arithmetic."""
    outer, precision = ctx.prec, bits + 32
    try:  # `ctx.workprec` would cost more than the logarithm does.
        while True:
            ctx.prec = precision
            ball = arb(argument).log() * _scale(base, bits, precision)
            if ball.rad() < 1 and (floor := ball.mid().floor().unique_fmpz()) is not None:
                return int(floor)
            precision *= 2
    finally:
        ctx.prec = outer


@lru_cache(maxsize=64)
def _scale(base: Base, bits: int, precision: int) -> arb:
    with ctx.workprec(precision):
        return arb(1 << bits) if base == "e" else arb(1 << bits) / arb(base).log()
