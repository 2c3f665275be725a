"""Rewriting sums of logarithms so that equal sums look alike.

The logarithms of pairwise coprime integers above 1 are linearly independent over the rationals:
a relation among them would give one integer two factorisations. So over such a basis, two sums
are equal exactly when their coefficients are. Greatest common divisors are enough to find a
basis; factoring, which is hopeless for long numbers, is used only where it is instant.
"""

from collections.abc import Iterable
from functools import lru_cache
from math import gcd
from typing import TypeAlias

from flint import fmpz

Terms: TypeAlias = tuple[tuple[int, int], ...]
"""Pairs `(n, c)` that stand for the sum of `c·log(n)`."""

_FACTORED_BITS = 48


def collect(pairs: Iterable[tuple[int, int]]) -> Terms:
    """Add the coefficients of equal arguments, and drop the terms that are zero."""
    total: dict[int, int] = {}
    for argument, coefficient in pairs:
        if argument in total:
            total[argument] += coefficient
        else:
            total[argument] = coefficient
    return tuple([term for term in total.items() if term[1] and term[0] != 1])


def over_one_basis(*sums: Terms) -> list[dict[int, int]]:
    """The coefficients of each sum over one basis of pairwise coprime integers.

    >>> over_one_basis(((12, 1),), ((18, 2), (3, -4)))
    [{2: 2, 3: 1}, {2: 2}]
    """
    arguments = {argument for terms in sums for argument, _ in terms}
    factors = {n: _prime_factors(n) for n in arguments if n.bit_length() <= _FACTORED_BITS}
    if long := sorted(arguments - factors.keys()):
        basis = _refine({prime for powers in factors.values() for prime, _ in powers}, long)
        factors |= {n: _powers(n, basis) for n in long}
    return [
        dict(sorted(collect((p, c * power) for n, c in terms for p, power in factors[n])))
        for terms in sums
    ]


@lru_cache(maxsize=1 << 14)
def _prime_factors(number: int) -> Terms:
    return tuple((int(prime), int(power)) for prime, power in fmpz(number).factor())


def _refine(coprime: set[int], numbers: list[int]) -> set[int]:
    """Split members at their common divisors until every number is a product of members."""
    basis, waiting = set(coprime), list(numbers)
    while waiting:
        number = waiting.pop()
        member = next((member for member in basis if gcd(member, number) > 1), None)
        if member is not None:
            common = gcd(member, number)
            basis.remove(member)
            waiting += [_divide_out(member, common)[0], _divide_out(number, common)[0], common]
        elif number > 1:
            basis.add(number)
    return basis


def _powers(number: int, basis: set[int]) -> Terms:
    return tuple((m, _divide_out(number, m)[1]) for m in basis if number % m == 0)


def _divide_out(number: int, divisor: int) -> tuple[int, int]:
    """What is left of the number without any factor `divisor`, and how many there were."""
    power = 0
    while number % divisor == 0:
        number, power = number // divisor, power + 1
    return number, power
