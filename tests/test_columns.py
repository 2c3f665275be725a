"""Encoding columns, and what a column can tell about its values."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from dtref import InputError
from dtref.columns import encode
from dtref.columns.column import integer_array
from dtref.columns.frames import from_frame, from_series

floats = st.sampled_from([0.0, -0.0, 0.1, 0.3, 1e23, 5e-324]) | st.floats(-1e30, 1e30)
integers = st.integers(-3, 3) | st.integers(-(2**63), 2**63 - 1)
mixed = floats | integers | st.fractions(-2, 2, max_denominator=10)


def meaning(value):
    return None if value is None or value != value else Fraction(str(value))


def assert_holds(column, expected):
    assert column.values() == tuple(expected)
    assert [column.value(code) for code in range(column.missing_code)] == sorted(
        {*expected} - {None}
    )
    assert (len(column), column.has_missing) == (len(expected), None in expected)
    assert [column.code_of[value] for value in expected] == column.codes.tolist()


@given(st.lists(mixed | st.sampled_from([None, math.nan, Decimal("0.1")])))
def test_a_list_of_numbers(values):
    assert_holds(encode(values), [meaning(value) for value in values])
    assert encode(values).kind == "numeric"


@given(st.lists(floats | st.just(math.nan)), st.sampled_from([np.float64, np.float32]))
def test_an_array_of_floats(values, dtype):
    array = np.array(values, dtype)
    assert_holds(encode(array), [meaning(value) for value in array])


@given(st.lists(st.integers(-3, 3)) | st.lists(integers))
def test_an_array_of_integers(values):
    assert_holds(encode(np.array(values, np.int64)), values)


@pytest.mark.parametrize(
    "array",
    [
        np.array([2**64 - 1, 2**64 - 2], np.uint64),
        np.array([2**63, 2**63 - 1], np.uint64),
        np.arange(-128, 128).astype(np.int8),
        np.arange(9)[::-2],
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
    ],
)
def test_awkward_arrays(array):
    assert_holds(encode(array), array.tolist())


@pytest.mark.parametrize(
    ("values", "labels", "codes"),
    [
        (["b", "None", None, "1", "NA"], ("1", "NA", "None", "b"), [3, 2, 4, 0, 1]),
        (["a", 10, 9.5, math.nan], (Fraction(19, 2), 10, "a"), [2, 1, 0, 3]),
        ([True, np.False_, math.nan], (False, True), [1, 0, 2]),
        (np.array(["b", "a"]), ("a", "b"), [1, 0]),
        ([np.str_("b"), pd.NA, pd.NaT], ("b",), [0, 1, 1]),
        (iter(["b", "a"]), ("a", "b"), [1, 0]),
        (pd.Series(["b", None, "a"]), ("a", "b"), [1, 2, 0]),
        (pd.Series([2, 1, 2], dtype="category"), (1, 2), [1, 0, 1]),
    ],
)
def test_categories(values, labels, codes):
    column = encode(values, "c")
    assert (column.name, column.kind, column.codes.tolist()) == ("c", "categorical", codes)
    assert [(v, type(v)) for v in column.labels] == [(v, type(v)) for v in labels]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("abc", "must be a sequence, not str"),
        ({1: 2}, "must be a sequence, not dict"),
        ({1}, "must be a sequence, not set"),
        (3, "must be a sequence, not int"),
        (np.ones((2, 2)), r"must have one dimension, not shape \(2, 2\)"),
        (np.array(["2020-01-01"], "datetime64[D]"), "holds dates or times"),
        ([1.0, math.inf, math.nan], "holds an infinite number"),
        ([-math.inf, 1.0], "holds an infinite number"),
        ([1, math.inf], "not a finite number"),
        (["a", math.inf], "not a finite number"),
        ([1, True], "mixes numbers with True and False"),
        ([[1], [2]], "holds a list"),
        ([1j], "holds a complex"),
    ],
)
def test_refusals_name_the_column(values, message):
    with pytest.raises(InputError, match=f"^column 'c'.*{message}"):
        encode(values, "c")


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_frames(library):
    module = pytest.importorskip(library)
    data = {"n": [2**60 + 1, 3], "x": [0.1, None], "s": ["b", None]}
    frame = module.table(data) if library == "pyarrow" else module.DataFrame(data)
    found = [(s.name, encode(s.values).values(), s.categorical) for s in from_frame(frame)]
    assert found == [
        ("n", (2**60 + 1, 3), False),
        ("x", (Fraction(1, 10), None), False),
        ("s", ("b", None), False),
    ]
    assert encode(frame["x"], "x") == encode(data["x"], "x")


def test_series():
    assert encode(pd.Series([2**60 + 1, None], dtype="Int64")).values() == (2**60 + 1, None)
    assert encode(pd.Series([0.1], dtype="float32")).values() == (Fraction(1, 10),)
    assert from_series(pd.Series([1])).name == ""
    assert from_series([1]) is from_frame([[1]]) is from_frame(pd.Series([1])) is None


def test_a_column_is_a_frozen_value():
    array = np.array([2.0, 1.0])
    column = encode(array)
    array[0] = 5
    assert column == encode([2.0, 1.0]) != encode([1.0, 2.0])
    assert hash(column) == hash(encode([2.0, 1.0]))
    assert encode(column) is column
    assert not column.codes.flags.writeable
    assert not column.levels.flags.writeable


columns = st.one_of(
    st.lists(mixed, min_size=1).map(encode),
    st.lists(integers, min_size=1).map(np.array).map(encode),
    st.lists(floats, min_size=1).map(encode),
    st.lists(floats, min_size=1).map(np.float32).map(encode),
    st.lists(floats, min_size=1).map(lambda values: encode(values).rounded_to("float64")),
)


@given(columns)
def test_rank_is_exact_at_and_around_every_level(column):
    levels, tiny = sorted({*column.values()}), Fraction(1, 10**400)
    for threshold in [level + step for level in levels for step in (-tiny, 0, tiny)] + [1 / tiny]:
        assert column.rank(threshold) == sum(level <= threshold for level in levels)
        assert column.rank(threshold, strict=True) == sum(level < threshold for level in levels)


@given(columns)
def test_levels_as_integers_and_floats(column):
    levels, (whole, common) = sorted({*column.values()}), column.integers
    assert [Fraction(n, common) for n in whole] == levels
    assert column.floats.tolist() == [column.floats.dtype.type(float(level)) for level in levels]


@given(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1), st.data())
def test_take(values, data):
    rows = data.draw(st.lists(st.integers(0, len(values) - 1)))
    assert_holds(encode(values).take(np.array(rows, int)), [values[row] for row in rows])


def test_spellings_follow_their_levels():
    column = evolve(encode([1, 2, 3]), spellings=("01", "2.0", "3"))
    assert column.take(np.array([2, 0])).labels == ("01", "3")
    assert column.values() == (1, 2, 3)


def test_as_categorical():
    column = encode([0.1, None, 2.0], "c").as_categorical()
    assert (column.name, column.kind) == ("c", "categorical")
    assert column.values() == (Fraction(1, 10), None, 2)
    assert column.as_categorical() is column


def test_rounding_to_binary_merges_neighbours():
    column, words = encode([2**24 + 1, 0.1, None, 2**24], "c"), encode(["a"])
    assert_holds(column.rounded_to("float32"), [2**24, Fraction(13421773, 2**27), None, 2**24])
    assert_holds(column.rounded_to("float64"), [2**24 + 1, Fraction(0.1), None, 2**24])
    assert (column.rounded_to("float32").name, column.rounded_to("float32").kind) == (
        "c",
        "numeric",
    )
    assert column.rounded_to("exact") is column
    assert words.rounded_to("float32") is words
    with pytest.raises(InputError, match="'c' holds a number too large for float32"):
        encode([1.0, 1e39], "c").rounded_to("float32")


def test_declared_order():
    values = ("c", None, "a", "c", "b")
    seen = encode(values, "c").in_declared_order()
    assert (seen.name, seen.kind, seen.values()) == ("c", "categorical", values)
    assert seen.labels == seen.declared == ("c", "a", "b")
    declared = evolve(encode(values), declared=("b", "z", "c", "a")).in_declared_order()
    assert (declared.values(), declared.codes.tolist()) == (values, [2, 4, 3, 2, 0])


def test_integer_arrays_cannot_overflow():
    assert integer_array([2**61, 1 - 2**61]).dtype == np.int64
    assert integer_array([2**61, -(2**61)]).dtype == object
    assert integer_array([2**62] * 4).sum() == 2**64
