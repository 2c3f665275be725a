"""Exact numbers: arithmetic, order, hashing, rounding and printing."""

import math
import operator
from decimal import ROUND_DOWN, Decimal, localcontext
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from dtref import InputError, LogSum, Ratio, Undecided, log
from dtref.exact import Difference, closed_form, decimals, latex, logsum, real
from dtref.exact.basis import collect, over_one_basis

mp = mpmath.mp.clone()
mp.dps = 150
P, Q, R = 2**521 - 1, 2**607 - 1, 2**1279 - 1  # Primes, whose products nobody can factor.
RELATIONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]

fractions = st.builds(Fraction, st.integers(-30, 30), st.integers(1, 12))
arguments = st.integers(1, 40) | st.integers(1, 10**20)
bases = st.sampled_from([2, 2, "e", 3, 4, 6, 10, 12])


def to_mp(value):
    return mp.mpf(value.numerator) / value.denominator


@st.composite
def numbers(draw, base=bases):
    """An exact number and its value by mpmath."""
    base, constant = draw(base), draw(fractions)
    terms = draw(st.lists(st.tuples(arguments, fractions), min_size=1, max_size=4))
    unit = 1 if base == "e" else mp.log(base)
    value = to_mp(constant) + mp.fsum(to_mp(c) * mp.log(n) for n, c in terms) / unit
    return LogSum.sum([constant, *(c * log(n, base) for n, c in terms)]), mp.chop(value, 1e-120)


@st.composite
def quotients(draw):
    base = st.just(draw(bases))
    (a, x), (b, y) = draw(numbers(base)), draw(numbers(base).filter(lambda pair: pair[1]))
    if draw(st.booleans()):
        return a / b, x / y
    return a / b - a, mp.chop(x / y - x, 1e-120)


reals = numbers() | quotients()


def as_decimal(value):
    return Decimal(mp.nstr(value, 110))


@given(reals)
def test_float_is_correctly_rounded(pair):
    assert float(pair[0]) == float(as_decimal(pair[1]))


@given(reals, st.sampled_from([1, 8, 96, 200]))
def test_an_enclosure_holds_the_number(pair, bits):
    low, high, denominator = pair[0].enclosure(bits)
    assert denominator > 0
    assert Fraction(low, denominator) - Fraction(1, 10**100) <= Fraction(as_decimal(pair[1]))
    assert Fraction(high, denominator) + Fraction(1, 10**100) >= Fraction(as_decimal(pair[1]))


@given(numbers(), st.integers(-2, 60))
def test_round_floor_and_ceiling(pair, places):
    number, value = pair[0], Fraction(as_decimal(pair[1]))
    assert round(number, places) == round(value, places)
    for function in (round, math.floor, math.ceil):
        assert function(number) == function(value)


@given(numbers().filter(lambda pair: pair[1]), st.integers(0, 60), st.sampled_from("feE%"))
def test_every_formatted_digit_is_right(pair, places, kind):
    spec = f"+.{places}{kind}"
    assert format(pair[0], spec) == format(as_decimal(pair[1]), spec)


@pytest.mark.parametrize(
    ("number", "spec", "text"),
    [
        (log(3), "", "log2(3)"),
        (log(3), ">9", "  log2(3)"),
        (log(3), "f", "1.584963"),
        (log(3), "g", "1.58496"),
        (log(3), ".3", "1.58"),
        (log(3), "08.2f", "00001.58"),
        (log(3) * 1000, ",.1f", "1,585.0"),
        (log(3) / 10**40, ".3e", "1.585e-40"),
        (log(8) / 2, "g", "1.5"),
        ((log(24) - log(3)) / 2, "G", "1.5"),
        ((log(24) - log(3)) / 2, ".3", "1.5"),
        (log(2) / 8, ".2f", "0.12"),
        (log(8) / 8, ".2f", "0.38"),
        (log(2) / 8 + Fraction(1, 10**60), ".2f", "0.13"),
        (log(2) / 8 + log(3) / 10**60, ".2f", "0.13"),
        (log(6) - log(3) - 1, ".2f", "0.00"),
        (log(1), ".3e", "0.000e+0"),
        (log(1), ".1E", "0.0E+0"),
    ],
)
def test_format(number, spec, text):
    assert format(number, spec) == text


def test_global_settings_neither_matter_nor_change():
    with localcontext(rounding=ROUND_DOWN), ctx.workprec(10):
        assert f"{log(999983):.2f} {log(3):.4f}" == "19.93 1.5850"
        assert ctx.prec == 10


def test_rounding_at_the_edges_of_floats():
    halfway = log(6) - log(3) + Fraction(1, 2**53)
    assert float(halfway) == 1.0
    assert float(halfway + log(3) / 10**200) == 1 + 2**-52
    assert (float(log(3) * 10**400), float(log(3) * -(10**400))) == (math.inf, -math.inf)
    assert math.copysign(1, float(log(9) - 2 * log(3))) == 1
    assert math.copysign(1, float(log(3) / -(10**400))) == -1
    assert (round(log(32) / 2), round(log(8) / 2)) == (2, 2)
    assert (math.floor(log(8)), math.ceil(log(8))) == (3, 3)


@given(reals, reals)
def test_order_agrees_with_mpmath(first, second):
    gap = mp.chop(first[1] - second[1], 1e-120)
    if gap or type(first[0]) is type(second[0]) is LogSum:
        for relation in RELATIONS:
            assert relation(first[0], second[0]) == relation(gap, 0)


@pytest.mark.parametrize("kind", [int, float, Fraction, Decimal, np.int64, np.float64, np.float32])
@pytest.mark.parametrize("other", [2, 3, 4])
def test_order_and_hash_against_other_types(kind, other):
    three = log(24) - log(3)
    for relation in RELATIONS:
        assert relation(three, kind(other)) == relation(3, other)
        assert relation(kind(other), three) == relation(other, 3)
    assert (three in {kind(other)}) == (other == 3)


def test_floats_compare_by_their_binary_value():
    assert log(2) / 10 != 0.1
    assert log(2) / 10 == Decimal("0.1")
    assert log(3) != float(log(3))
    assert -math.inf < log(3) * 10**400 < math.inf
    assert [relation(log(3), math.nan) for relation in RELATIONS] == [0, 0, 0, 1, 0, 0]
    assert log(2) != "1"


@given(numbers(st.just(2)), numbers(st.just(2)), fractions)
def test_arithmetic(first, second, q):
    (a, x), (b, y), r = first, second, to_mp(q)
    pairs = [(a + b, x + y), (a - b, x - y), (-a, -x), (abs(a), abs(x)), (q + a, r + x)]
    pairs += [(q - a, r - x), (a - q, x - r), (a * q, x * r), (q * a, x * r)]
    for number, value in pairs + ([(a / q, x / r)] if q else []):
        assert float(number) == float(as_decimal(mp.chop(value, 1e-120)))
        assert number.denominator > 0
    assert bool(a) == bool(x)
    assert a + b - b == a
    assert hash(a + b - b) == hash(a)


@given(fractions, bases.filter(lambda base: base != "e"))
def test_a_rational_in_disguise_hashes_as_itself(q, base):
    number = (log(7 * base, base) - log(7, base)) * q
    assert (number.rational(), hash(number)) == (q, hash(q))
    assert hash(log(3) * q / log(3)) == hash(q)


def test_different_irrationals_hash_apart():
    assert len({hash(log(n)) for n in range(2, 20)}) == 18


@pytest.mark.parametrize("number", [log(3), log(3) / log(5)])
@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_floats_do_not_leak_into_arithmetic(number, operation):
    for operands in ((number, 0.5), (0.5, number)):
        with pytest.raises(TypeError):
            operation(*operands)


@pytest.mark.parametrize("zero", [0, Fraction(0), log(6) - log(3) - 1])
def test_division_by_zero(zero):
    with pytest.raises(ZeroDivisionError, match=r"^division by zero$"):
        log(3) / zero


def test_long_integers_need_no_factoring():
    assert log(P * Q) + log(Q * R) - log(P * R) == 2 * log(Q)
    assert log(12 * P**3 * Q) - log(3 * P * Q) == 2 + 2 * log(P)
    assert log(P * Q - 1) < log(P) + log(Q) < log(P * Q + 1)
    assert str(log(2**300 * 3) - log(6)) == "299"


@given(st.lists(st.lists(st.sampled_from([2, 3, 6, 49, P, Q, P * Q]), min_size=1), max_size=4))
def test_the_basis_is_coprime_and_rebuilds_each_number(factors):
    products = [math.prod(some) for some in factors]
    found = over_one_basis(*(((n, 1),) for n in products))
    assert [math.prod(m**k for m, k in powers.items()) for powers in found] == products
    basis = {member for powers in found for member in powers}
    assert math.lcm(*basis) == math.prod(basis)


def test_collect_drops_what_is_zero():
    assert collect([(3, 1), (1, 5), (5, 2), (3, -1), (5, 1), (7, 0)]) == ((5, 3),)


def test_the_order_of_sums_has_no_precision_limit(monkeypatch):
    monkeypatch.setattr(real, "MAX_BITS", 192)
    assert log(R + 1) > log(R)
    assert log(R) < 1279
    assert float(log(R + 1) - log(R)) == 0.0


@pytest.mark.parametrize(("bits", "decided"), [(383, False), (384, True)])
def test_quotients_are_undecided_past_the_precision_limit(monkeypatch, bits, decided):
    monkeypatch.setattr(real, "MAX_BITS", bits)
    low, high = log(3) / log(5), (log(3) + Fraction(1, 2**300)) / log(5)
    if decided:
        assert low < high
    else:
        with pytest.raises(Undecided, match="383 bits"):
            low.compare(high)


def test_an_equality_that_algebra_misses_is_never_guessed(monkeypatch):
    monkeypatch.setattr(real, "MAX_BITS", 400)
    with pytest.raises(Undecided):
        log(3, 10).compare(log(3) / log(5) - (log(3) / log(5) - log(3, 10)))
    with pytest.raises(Undecided):
        log(3, P).compare(log(3, P + 2))


TINY = Fraction(1, 10**60)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (log(9, 4), log(3)),
        (log(27, 8) + 1, log(36, 4)),
        (log(3, 36), log(3, 6) / 2),
        (log(3, 64), log(3, 4) / 3),
        (log(100, 10), log(4)),
        (log(9) / log(25), log(3) / log(5)),
        (log(9) / log(4), log(3)),
        (log(9, 4) / log(5), log(3) / log(5)),
        (log(3, "e") / log(2, "e"), log(3)),
        (log(3, "e") / log(5, "e"), log(3) / log(5)),
        ((log(3, 10) + 1) / log(5, 10), log(30) / log(5)),
        (log(3) / log(10), log(3, 10)),
        (log(27) / log(9), log(125, 10) / log(25, 10)),
        ((log(9, "e") + 2) / log(25, "e"), (log(3, "e") + 1) / log(5, "e")),
        (log(9, "e") / log(4), log(3, "e")),
        (log(9) / log(5), 2 * (log(3) / log(5))),
        (log(3) / log(5) - 0, log(9) / log(25)),
        (1 - log(3) / log(5), 1 - log(9) / log(25)),
        (log(27) / log(3) - 1, log(4)),
        (log(3) / log(5) - log(9) / log(25), log(1)),
    ],
)
def test_equal_numbers_in_different_forms(first, second):
    assert first == second
    assert second == first
    assert hash(first) == hash(second)
    assert Difference(first, TINY) < second
    assert Difference(first, TINY) < Difference(second, 0)


def test_near_misses_are_not_equalities():
    assert (log(3) + TINY) / log(5) > log(3) / log(5) > log(3) / (log(5) + TINY)
    assert (log(3, "e") + TINY) / log(3, "e") > 1
    assert log(3, 4) + TINY > log(3) / 2
    assert log(3, "e") + TINY > log(3, "e")
    assert log(3, P) > log(3, P + 2)
    assert log(3) / (log(P + 2) - log(P)) > 2**520


def test_other_bases():
    assert log(8).in_base("e") == 3 * log(2, math.e)
    assert (log(3) + 1).in_base(10.0) == log(6, np.int64(10))
    assert log(5, "e").in_base(2) == log(5)
    assert (log(1, 10) + 1).in_base(2) == log(10)
    assert log(1, "e") + log(3) == log(3)
    assert log(1, "e") + log(1, 10) + 1 == 1
    assert LogSum.sum([]) == 0
    assert log(3).multiple_of(log(3, 10)) is None
    assert log("0.125") == -3


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: log(0), "0 has no logarithm"),
        (lambda: log(-1), "-1 has no logarithm"),
        (lambda: log(3) + log(3, "e"), r"bases \['2', 'e'\]"),
        (lambda: (log(3, "e") + 1).in_base(2), "rational part"),
        *[
            (lambda base=base: log(3, base), f"whole number above 1, not {base!r}")
            for base in (1, 0, -2, 2.5, math.inf, math.nan, "2", None)
        ],
    ],
)
def test_errors(action, message):
    with pytest.raises(InputError, match=message):
        action()


@given(reals)
def test_sympy_reads_the_closed_form(pair):
    names = {f"log{b}": lambda n, b=b: sympy.log(n) / sympy.log(b) for b in (2, 3, 4, 6, 10, 12)}
    with sympy.evaluate(False):
        expression = sympy.sympify(closed_form(pair[0]), locals=names)
    assert abs(mp.mpf(str(expression.evalf(60, maxn=200))) - pair[1]) < 1e-45


@pytest.mark.parametrize(
    ("number", "text", "typeset"),
    [
        (-7, "-7", "-7"),
        (Fraction(-3, 4), "-3/4", r"-\frac{3}{4}"),
        (Fraction(1, 4), "1/4", r"\frac{1}{4}"),
        (log(1), "0", "0"),
        (-log(3), "-log2(3)", r"-\log_{2} 3"),
        (log(9) / 6, "log2(3)/3", r"\frac{\log_{2} 3}{3}"),
        (log(Fraction(25, 6)), "2*log2(5) - 1 - log2(3)", r"2\log_{2} 5 - 1 - \log_{2} 3"),
        (log(12) / 4, "(2 + log2(3))/4", r"\frac{2 + \log_{2} 3}{4}"),
        (log(4, "e") + 1, "1 + 2*ln(2)", r"1 + 2\ln 2"),
        (log(20, 10), "2 - log10(5)", r"2 - \log_{10} 5"),
        (log(6, 4), "(1 + 2*log4(3))/2", r"\frac{1 + 2\log_{4} 3}{2}"),
        (log(27) / log(9), "3/2", r"\frac{3}{2}"),
        (log(3) / log(4), "log2(3)/2", r"\frac{\log_{2} 3}{2}"),
        (
            (log(3) / 4) / (log(5) / 6),
            "(log2(3)/4)/(log2(5)/6)",
            r"\frac{3\log_{2} 3}{2\log_{2} 5}",
        ),
        (Difference(1, log(3)), "(1) - (log2(3))", r"1 - \left(\log_{2} 3\right)"),
        (Difference(log(8), Fraction(1, 2)), "5/2", r"\frac{5}{2}"),
    ],
)
def test_closed_forms(number, text, typeset):
    assert (closed_form(number), latex(number)) == (text, typeset)


def test_display():
    assert repr(log(3)) == "<log2(3) ≈ 1.584962500721156>"
    assert log(3)._repr_latex_() == r"$\log_{2} 3 \approx 1.5850$"
    assert closed_form(Fraction(10**5000, 3)) == "1" + "0" * 5000 + "/3"
    assert [decimals(n) for n in (log(3), 2, Fraction(-1, 8), -TINY)] == [
        "1.5850",
        "2.0000",
        "-0.1250",
        "0.0000",
    ]
    assert (decimals(Fraction(5, 2), 0), decimals(Ratio(log(3), log(5)), 2)) == ("2", "0.68")
    assert [real.approximate(n) for n in (log(8), Fraction(1, 4), -(10**400))] == [
        3,
        0.25,
        -math.inf,
    ]


def test_compare_gives_minus_one_zero_or_one():
    assert [log(8).compare(other) for other in (4, 3, 2)] == [-1, 0, 1]


def test_a_sum_without_logarithms_keeps_a_base_other_than_two():
    assert (log(1, 3) + 1).in_base(2) == log(3)
    assert LogSum.sum([1, log(1, 3), log(1, 5)]).in_base(7) == log(2, 7)


def test_a_quotient_times_a_rational():
    assert log(3) / log(5) * Fraction(2, 3) == 2 * (log(3) / log(125)) == log(9) / log(125)


def test_the_enclosure_of_a_rational_is_a_point():
    low, high, denominator = LogSum(denominator=7, constant=3).enclosure(8)
    assert Fraction(low, denominator) == Fraction(high, denominator) == Fraction(3, 7)


def test_a_bound_of_zero_on_a_divisor_is_never_divided_by():
    for bits in range(1, 6):
        for n in range(3, 20):
            low, high, denominator = (log(3) / (log(n) - 1)).enclosure(bits)
            assert low / denominator <= math.log(3) / math.log(n / 2) <= high / denominator


def test_a_loose_ball_is_not_trusted(monkeypatch):
    def scale(base, bits, precision):
        """Off by 1.5 parts in 2**bits, and saying so, until the precision is high."""
        return arb((1 << bits) - 1.5, 1.5) if precision < 100 else arb(1 << bits)

    monkeypatch.setattr(logsum, "_scale", scale)
    assert abs(logsum._scaled_logarithm.__wrapped__(3, "e", 9) - 512 * math.log(3)) < 2


def test_algebra_is_tried_at_the_first_precision(monkeypatch):
    monkeypatch.setattr(real, "MAX_BITS", real.FIRST_BITS)
    assert log(9) / log(25) == log(3) / log(5)
    assert math.floor(log(27) / log(3)) == 3


def test_the_precision_limit_is_131072_bits():
    with pytest.raises(Undecided, match=r"^131072 bits"):
        log(3, 10).compare(log(3) / log(5) - (log(3) / log(5) - log(3, 10)))
