"""What a given number means, and how a rational is spelt."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtref import InputError
from dtref.exact import exact, spell, whole_numbers


@pytest.mark.parametrize(
    ("number", "meaning"),
    [
        (2**70 + 1, 2**70 + 1),
        (np.uint64(2**64 - 1), 2**64 - 1),
        (True, 1),
        (0.1, Fraction(1, 10)),
        (np.float32(0.1), Fraction(1, 10)),
        (1e23, 10**23),
        (5e-324, Fraction(5, 10**324)),
        (Decimal("2.50"), Fraction(5, 2)),
        (Fraction(6, 3), 2),
        (" -1.5e1 ", -15),
        ("-7/3", Fraction(-7, 3)),
        ("6/3", 2),
        pytest.param("1e4000", 10**4000, id="largest exponent"),
        pytest.param("9" * 4000, 10**4000 - 1, id="most digits"),
    ],
)
def test_meaning(number, meaning):
    assert (exact(number), type(exact(number))) == (meaning, type(meaning))


@pytest.mark.parametrize(
    ("number", "message"),
    [
        (None, "^None is not a number$"),
        (1j, "^1j is not a number$"),
        ("", "^'' is not a number$"),
        ("1/0", "^'1/0' is not a number$"),
        ("1/2/3", "^'1/2/3' is not a number$"),
        (math.nan, "^'nan' is not a finite number$"),
        (-math.inf, "^'-inf' is not a finite number$"),
        ("1e4001", "exponent of '1e4001' is past the limit of 4000"),
        ("1e-4001", "exponent"),
        pytest.param("9" * 4001, "9' is longer than the limit of 4000 digits", id="too long"),
    ],
)
def test_refusals(number, message):
    with pytest.raises(InputError, match=message):
        exact(number)


@given(st.fractions())
def test_spelling_reads_back(value):
    assert Fraction(spell(value)) == exact(spell(value)) == value


@pytest.mark.parametrize("text", ["0", "100", "-0.05", "0.0009765625", "-1/3", "7/30", "10.5"])
def test_spelling_is_shortest(text):
    assert spell(Fraction(text)) == text


def test_whole_numbers():
    assert whole_numbers(iter([Fraction(-1, 4), Fraction(5, 6), 2])) == ([-3, 10, 24], 12)
    assert whole_numbers([]) == ([], 1)
