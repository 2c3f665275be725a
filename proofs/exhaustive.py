"""Running a law on every case up to a size, exactly."""

from functools import cache
from itertools import combinations_with_replacement, product
from math import prod

import numpy as np

from dtref.laws import SHIPPED, Case
from proofs.scopes import FACTORS, VALUES, exhausted


def nested(cells, shape):
    """A flat list of counts as a case holds them."""
    cube = np.array(cells, dtype=object).reshape(shape).tolist()
    return tuple(tuple(map(tuple, rows)) for rows in cube)


@cache
def cubes(shape, most):
    """Every table of this shape whose total is from 1 to `most`, the smallest first."""
    places = range(prod(shape))
    return [
        nested([chosen.count(place) for place in places], shape)
        for total in range(1, most + 1)
        for chosen in combinations_with_replacement(places, total)
    ]


def cases(law):
    """Every case in the law's stated scope that meets its premises."""
    factors = FACTORS if "k" in law.variables else [1]
    for shape, most in exhausted(law):
        values = product(VALUES, repeat=shape[1] if "v" in law.variables else 0)
        yield from filter(
            law.applies, (Case(*p) for p in product(cubes(shape, most), values, factors))
        )


def counterexample(law, library=SHIPPED):
    """The first case in which the law fails, or `None`."""
    return next((case for case in cases(law) if not law.holds(case, library)), None)
