"""C4.5's pessimistic estimate of a leaf's errors, as a certified interval."""

from functools import lru_cache

from flint import arb, ctx

from dtref.errors import Undecided
from dtref.exact import Rational

BITS = 192


@lru_cache(maxsize=1 << 16)
def estimated_errors(weight: Rational, errors: Rational, confidence: Rational) -> arb:
    """The upper confidence limit on the errors of a leaf that makes `errors` in `weight` rows.

    With no errors it is the exact binomial limit. From one error on it is Wilson's, with a
    continuity correction, and in between it is interpolated.

    >>> from fractions import Fraction
    >>> round(float(estimated_errors(6, 0, Fraction(1, 4))), 3)
    1.238
    """
    with ctx.workprec(BITS):
        n, e = ball(weight), ball(errors)
        if not weight:
            return n
        if errors < 1:
            none = n * (1 - ball(confidence) ** (1 / n))
            return none + e * (estimated_errors(weight, 1, confidence) - none) if errors else none
        if 2 * errors + 1 >= 2 * weight:
            return ball(max(weight, errors))
        z, h = _quantile(confidence), e + ball(1) / 2
        return n * (h + z * z / 2 + z * (h * (1 - h / n) + z * z / 4).sqrt()) / (n + z * z)


@lru_cache(maxsize=16)
def _quantile(confidence: Rational) -> arb:
    return arb(2).sqrt() * ball(1 - 2 * confidence).erfinv()


def ball(number: Rational) -> arb:
    return arb(number.numerator) / number.denominator


def at_most(one: arb, other: arb) -> bool:
    if one <= other or one > other:
        return bool(one <= other)
    raise Undecided(f"two estimates of errors, both near {float(one)}, cannot be told apart")
