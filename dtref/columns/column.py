"""A column as its distinct values in order, and each row's place among them."""

import math
from bisect import bisect_left, bisect_right
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from attrs import cmp_using, evolve, field, frozen
from numpy.typing import NDArray

from dtref.errors import InputError
from dtref.exact import Rational, exact, whole_numbers
from dtref.exact.rational import quotient
from dtref.exact.real import approximate

Array: TypeAlias = NDArray[Any]
Label: TypeAlias = str | bool | int | float | Fraction | Decimal
"""A category or a class."""
Kind: TypeAlias = Literal["numeric", "categorical"]
Precision: TypeAlias = Literal["exact", "float64", "float32"]

BY_CONTENTS = cmp_using(np.array_equal)


def frozen_array(array: Array) -> Array:
    """A read-only view."""
    view = array.view()
    view.flags.writeable = False
    return view


def integer_array(integers: list[int]) -> Array:
    """Machine integers if no sum of them can overflow, else Python's own."""
    return np.array(integers, dtype=np.int64 if sum(map(abs, integers)) < 1 << 62 else object)


def _reduced(whole: Array, scale: int) -> tuple[Array, int]:
    common = math.gcd(scale, *whole.tolist())
    return frozen_array(whole // common if common > 1 else whole), scale // common


@frozen
class Column:
    """A named column. Row `i` holds `levels[codes[i]]`, and the code `len(levels)` is missing."""

    name: str
    kind: Kind
    levels: Array = field(converter=frozen_array, eq=BY_CONTENTS, hash=False)
    """The distinct values, ascending. `number` says what a numeric one means."""
    codes: Array = field(converter=frozen_array, eq=BY_CONTENTS, hash=False)
    spellings: tuple[str, ...] | None = None
    """How a file wrote each numeric level. A class label keeps its spelling."""
    declared: tuple[Label, ...] | None = None
    """The categories that a file's header lists, in its order, used or not."""
    binary: bool = False
    """Whether a float means its binary value rather than its shortest decimal."""

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def missing_code(self) -> int:
        return len(self.levels)

    @cached_property
    def has_missing(self) -> bool:
        return bool(self.codes.max(initial=-1) == self.missing_code)

    def number(self, code: int) -> Rational:
        """The exact value of a numeric level."""
        level = self.levels[code]
        return quotient(*float(level).as_integer_ratio()) if self.binary else exact(level)

    def value(self, code: int) -> Label | None:
        """The category or exact number that a code stands for; `None` if it is missing."""
        if code == self.missing_code:
            return None
        return self.number(code) if self.kind == "numeric" else self.labels[code]

    def values(self) -> tuple[Label | None, ...]:
        """The value in each row."""
        distinct = [self.value(code) for code in range(self.missing_code + 1)]
        return tuple([distinct[code] for code in self.codes.tolist()])

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        """The levels as class labels: spelt as in the file, or of the type they came in."""
        return self.spellings or tuple(self.levels.tolist())

    @cached_property
    def code_of(self) -> dict[Label | None, int]:
        """The inverse of `value`."""
        return {self.value(code): code for code in range(self.missing_code + 1)}

    @cached_property
    def floats(self) -> Array:
        """The float nearest to each numeric level, in the precision that it came in."""
        if self.levels.dtype == object:
            return frozen_array(np.array([approximate(level) for level in self.levels], float))
        return self.levels if self.levels.dtype.kind == "f" else self.levels.astype(float)

    @cached_property
    def doubles(self) -> Array:
        """The binary64 nearest to the exact value of each numeric level."""
        floats = self.floats
        return (
            floats if floats.dtype == np.float64 else frozen_array(floats.astype(str).astype(float))
        )

    @cached_property
    def integers(self) -> tuple[Array, int]:
        """The numeric levels as Python integers over a common denominator."""
        if self.binary:
            fractions, exponents = np.frexp(self.levels)
            digits, least = np.ldexp(fractions, 53).astype(np.int64), int(exponents.min(initial=53))
            return _reduced(
                digits.astype(object) << (exponents - least).astype(object), 1 << 53 - least
            )
        plain = np.zeros(len(self.levels), dtype=bool)
        digits = places = np.zeros(0, dtype=np.int64)
        if self.levels.dtype == np.float64:
            # These print with no exponent, so their digits without the point are whole numbers.
            plain = (abs(self.levels) >= 1e-4) & (abs(self.levels) < 1e16)
            text = repr(self.levels[plain].tolist())[1:-1].replace(".", "")
            digits = np.fromstring(text, dtype=np.int64, sep=",")
            places = np.rint(np.log10(digits / self.levels[plain])).astype(np.int64)
        others, denominator = whole_numbers(map(self.number, (~plain).nonzero()[0].tolist()))
        scale = math.lcm(denominator, 10 ** int(places.max(initial=0)))
        factors = np.array([scale // 10**count for count in range(24)], dtype=object)
        whole = np.empty(len(plain), dtype=object)
        whole[plain] = digits * factors.take(places)
        whole[~plain] = [number * (scale // denominator) for number in others]
        return _reduced(whole, scale)

    @cached_property
    def _answers(self) -> dict[object, Any]:
        """What `rank` and `steps_beyond` have already worked out."""
        return {}

    def rank(self, threshold: Rational, *, strict: bool = False) -> int:
        """How many levels are at most the threshold, or below it if `strict`."""
        question = threshold.numerator, threshold.denominator, strict
        if question not in self._answers:
            # Rounding keeps order, so only levels that round as the threshold does are in doubt.
            with np.errstate(over="ignore"):
                near = self.floats.dtype.type(approximate(threshold))
                low = int(self.floats.searchsorted(np.nextafter(near, -np.inf), "left"))
                high = int(self.floats.searchsorted(np.nextafter(near, np.inf), "right"))
            search = bisect_left if strict else bisect_right
            self._answers[question] = search(range(high), threshold, low, key=self.number)
        return int(self._answers[question])

    def steps_beyond(self, gap: float, precision: Precision) -> Array | None:
        """For each code, how far on the first is that is over the gap above it, in binary floats.

        It is `None` if that is always the next.
        """
        if (gap, precision) not in self._answers:
            with np.errstate(over="ignore"):
                values = self.doubles.astype("float32" if precision == "float32" else "float64")
            if not np.isfinite(values).all():
                raise InputError(f"column {self.name!r} holds a number too large for a min_gap")
            beyond = values + values.dtype.type(gap)
            crowded = (values[1:] <= beyond[:-1]).nonzero()[0]
            far = values.searchsorted(beyond.take(crowded), "right") - crowded
            steps = np.ones(len(values) + 1, dtype=np.min_scalar_type(far.max(initial=1)))
            steps[crowded] = far
            self._answers[gap, precision] = steps if len(crowded) else None
        answer: Array | None = self._answers[gap, precision]
        return answer

    def take(self, rows: Array) -> "Column":
        """The given rows, with only the levels that they use."""
        codes = self.codes[rows]
        used = np.zeros(self.missing_code + 1, dtype=bool)
        used[codes] = True
        kept = np.flatnonzero(used[:-1])
        renumbered = np.empty(len(used), dtype=np.int32)
        renumbered[kept], renumbered[-1] = np.arange(len(kept)), len(kept)
        spellings = self.spellings and tuple(self.spellings[code] for code in kept)
        return evolve(self, levels=self.levels[kept], codes=renumbered[codes], spellings=spellings)

    def as_categorical(self) -> "Column":
        """The same column with each number taken as a category."""
        if self.kind == "categorical":
            return self
        values = [self.number(code) for code in range(len(self.levels))]
        return Column(self.name, "categorical", np.array(values, dtype=object), self.codes)

    def as_numeric(self) -> "Column":
        """The same column as numbers, with 0 and 1 for false and true, if all its values allow."""
        if self.kind == "numeric":
            return self
        truths = {"false": 0, "true": 1}
        try:
            values = [exact(truths.get(str(label).lower(), label)) for label in self.labels]
        except InputError:
            return self
        levels, places = np.unique(np.array(values, dtype=object), return_inverse=True)
        codes = np.append(places, len(levels)).astype(np.int32)[self.codes]
        return Column(self.name, "numeric", levels, codes)

    def rounded_to(self, precision: Precision) -> "Column":
        """The numbers as a program that holds them in binary floats sees them."""
        if precision == "exact" or self.kind != "numeric":
            return self
        with np.errstate(over="ignore"):
            rounded = self.floats.astype(precision)
        if not np.isfinite(rounded).all():
            raise InputError(f"column {self.name!r} holds a number too large for {precision}")
        fresh = np.ones(len(rounded) + 1, dtype=bool)
        fresh[1:-1] = rounded[1:] != rounded[:-1]
        codes = self.codes if fresh.all() else (np.cumsum(fresh, dtype=np.int32) - 1)[self.codes]
        return Column(self.name, "numeric", rounded[fresh[:-1]].astype(float), codes, binary=True)

    def in_declared_order(self) -> "Column":
        """The categories as declared or, if they were not, in order of first appearance."""
        if self.declared is None:
            seen = self.codes[np.sort(np.unique(self.codes, return_index=True)[1])]
            order = tuple(self.labels[code] for code in seen if code != self.missing_code)
        else:
            order = self.declared
        place = {label: code for code, label in enumerate(order)}
        codes = np.array([*(place[label] for label in self.labels), len(order)], np.int32)
        levels = np.array(order, dtype=object)
        return Column(self.name, "categorical", levels, codes[self.codes], declared=order)
