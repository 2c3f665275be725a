"""The quantities that laws relate. A term can be typeset, evaluated, and expanded in entropies."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from attrs import field, frozen

from dtref import measures
from dtref.laws.case import Case
from dtref.measures.formulas import EXACT, Arithmetic, Number

Entropies: TypeAlias = tuple[tuple[str, int], ...]
"""Pairs `(variables, c)` that stand for the sum of `c·H(variables)`."""


@frozen
class Library:
    """The measures under test, found by name, and the arithmetic of their results."""

    measure: Callable[[str], Callable[..., Number]]
    using: Arithmetic


SHIPPED = Library(lambda name: getattr(measures, name), EXACT)


@frozen
class Term:
    """A quantity that depends on a case."""

    text: str
    latex: str
    value: Callable[[Case, Library], Number] = field(repr=False)
    variables: str = ""
    """The fields of a case that it reads: `X`, `Y`, `Z`, `v` for `values` and `k` for `factor`."""
    measures: frozenset[str] = frozenset()
    entropies: Entropies | None = None
    """The term as a sum of joint entropies, if it is one."""

    def __add__(self, other: "Term") -> "Term":
        return self._join(other, "+", "+", operator.add, 1)

    def __sub__(self, other: "Term") -> "Term":
        return self._join(other, "−", "-", operator.sub, -1)

    def __truediv__(self, other: "Term") -> "Term":
        return self._join(other, "/", "/", operator.truediv, None)

    def _join(
        self, other: "Term", text: str, latex: str, apply: Callable[..., Number], sign: int | None
    ) -> "Term":
        """No brackets are written, so `other` is a single measure, as is a dividend."""
        entropies = None
        if sign and self.entropies is not None and other.entropies is not None:
            entropies = self.entropies + tuple((name, sign * c) for name, c in other.entropies)
        return Term(
            f"{self.text} {text} {other.text}",
            f"{self.latex} {latex} {other.latex}",
            lambda case, library: apply(self.value(case, library), other.value(case, library)),
            self.variables + other.variables,
            self.measures | other.measures,
            entropies,
        )


def information(first: str, second: str, given: str = "") -> Entropies:
    """`I(A;B|C)` in joint entropies. `H(A|C)` is `I(A;A|C)`."""
    return (first + given, 1), (second + given, 1), (first + second + given, -1), (given, -1)


# Each measure's symbol, what stands in its brackets, and the axes that make it an I(A;B|C).
_NOTATION: Mapping[str, tuple[str, str, tuple[int, ...]]] = {
    "entropy": ("H", "{0}", (0, 0)),
    "joint_entropy": ("H", "{0},{1}", ()),
    "conditional_entropy": ("H", "{1}|{0}", (1, 1, 0)),
    "mutual_information": ("I", "{0};{1}", (0, 1)),
    "conditional_mutual_information": ("I", "{1};{2}|{0}", (1, 2, 0)),
    "information_gain": ("Gain", "{0}", (0, 1)),
    "split_information": ("SplitInfo", "{0}", (0, 0)),
    "gain_ratio": ("GainRatio", "{0}", ()),
    "gini": ("Gini", "{0}", ()),
    "conditional_gini": ("Gini", "{1}|{0}", ()),
    "misclassification_error": ("Error", "{0}", ()),
}


def measure(name: str, *axes: str, scaled: bool = False) -> Term:
    """A measure of the table with the given axes; if `scaled`, with every count times `k`.

    >>> measure("conditional_entropy", "XY", "Z").text
    'H(Z|X,Y)'
    """
    symbol, inside, roles = _NOTATION[name]
    inside = inside.format(*map(",".join, axes))
    entropies = information(*(axes[role] for role in roles)) if roles else None
    if name == "joint_entropy":
        entropies = (("".join(axes), 1),)

    def value(case: Case, library: Library) -> Number:
        table = case.table(*axes)
        return library.measure(name)(_times(table, case.factor) if scaled else table)

    mark = "_k" * scaled
    return Term(
        f"{symbol}{mark}({inside})",
        f"{_typeset(symbol)}{mark}({inside})".replace("|", r" \mid "),
        value,
        "".join(axes) + "k" * scaled,
        frozenset({name}),
        None if scaled else entropies,
    )


def _typeset(symbol: str) -> str:
    return symbol if len(symbol) == 1 else rf"\operatorname{{{symbol}}}"


def _times(table: Any, factor: Number) -> Any:
    return [_times(part, factor) for part in table] if isinstance(table, list) else table * factor


def applied(
    name: str, text: str, latex: str, variables: str, arguments: Callable[[Case, Arithmetic], Any]
) -> Term:
    """A measure of arguments that are worked out from the case."""
    return Term(
        text,
        latex,
        lambda case, library: library.measure(name)(*arguments(case, library.using)),
        variables,
        frozenset({name}),
    )


def of_shares(text: str, latex: str, formula: Callable[[list[Number], Arithmetic], Number]) -> Term:
    """A formula in the probabilities of X."""

    def value(case: Case, library: Library) -> Number:
        counts = case.table("X")
        return formula([library.using.divide(c, sum(counts)) for c in counts], library.using)

    return Term(text, latex, value, "X")


def average(name: str, *, of_values: bool = False) -> Term:
    """A measure of Y at each value of X, weighted by the probability of that value."""
    symbol = "Var" if of_values else _NOTATION[name][0]

    def value(case: Case, library: Library) -> Number:
        total, leading = sum(case.table("X")), [list(case.values)] * of_values
        return library.using.sum(
            library.using.divide(sum(row), total) * library.measure(name)(*leading, row)
            for row in occupied(case)
        )

    return Term(
        f"Σ p(x)·{symbol}(Y|X=x)",
        rf"\sum_x p(x)\,{_typeset(symbol)}(Y \mid X=x)",
        value,
        "XY" + "v" * of_values,
        frozenset({name}),
        information("Y", "Y", "X") if name == "entropy" else None,
    )


def occupied(case: Case) -> list[list[Number]]:
    """The counts of Y at each value of X that occurs."""
    # The question is put only to whole numbers: a symbol stands for a positive count.
    return [row for row in case.table("X", "Y") if not isinstance(sum(row), int) or any(row)]


ZERO = Term("0", "0", lambda case, library: 0, entropies=())
ONE = Term("1", "1", lambda case, library: 1)
