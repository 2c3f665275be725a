"""Holding someone's own floating-point measures to the laws."""

import math
import operator
from collections.abc import Callable, Mapping
from copy import deepcopy
from itertools import pairwise
from typing import Any

from attrs import frozen

from dtref.errors import InputError
from dtref.exact import Base, LogSum, log
from dtref.laws import LAWS, SHIPPED, Case, Claim, Law, Library
from dtref.measures.formulas import Arithmetic
from dtref.oracle.strategies import law_cases, search_for

_MEASURES = sorted({name for law in LAWS.values() for name in law.measures})
_OF_VALUES = ("mean", "median", "variance", "absolute_error")


class LawBroken(AssertionError):
    """A function broke a law. The message shows the law and the smallest input found."""


class _NoAnswer(Exception):
    """A function raised, or returned something that is not a number."""


def check_laws(
    *,
    base: Base | float = 2,
    probabilities: bool = False,
    tolerance: float = 1e-9,
    examples: int = 100,
    seed: int = 0,
    **functions: Callable[..., Any],
) -> tuple[str, ...]:
    """Test float functions, each named for the dtref measure that it computes, against the laws.

    A function gets the arguments that dtref's own takes, as lists of whole counts with zeros among
    them, or of shares that sum to 1 if `probabilities`. dtref stands in for any other measure that
    a law needs. Two sides may differ by `tolerance`, times their size if that is above 1; float32
    code needs about 1e-4. Passing is evidence from `examples` cases for each law, not a proof.

    It returns the names of the laws checked, raises `LawBroken` with a shrunk example, and raises
    `InputError` if there is nothing to check.

    >>> check_laws(gini=lambda counts: 1 - sum((c / sum(counts)) ** 2 for c in counts), examples=9)
    ('relabelling-of-gini', 'scaling', 'gini-forms', 'gini-bounds', 'gini-is-concave', 'error-below-gini')
    """  # noqa: E501
    for name, function in functions.items():
        if name not in _MEASURES:
            raise InputError(f"no law speaks of {name!r}; choose from {', '.join(_MEASURES)}")
        if not callable(function):
            raise InputError(f"{name} must be a function, not {type(function).__name__}")
    if not functions:
        raise InputError("nothing to check: pass a function, as in check_laws(entropy=my_entropy)")
    if examples < 1 or not 0 <= tolerance < 1:
        raise InputError("examples must be at least 1, and tolerance at least 0 and below 1")
    subject = _Subject(functions, base, float(log(2, base)), probabilities, tolerance)
    laws = [law for law in LAWS.values() if law.measures & functions.keys()]
    for law in laws:
        _search(law, subject, examples, seed)
    return tuple(law.name for law in laws)


@frozen
class _Subject:
    """The functions under test, and how to call and judge them."""

    functions: Mapping[str, Callable[..., Any]]
    base: Base | float
    bit: float
    """One bit in the unit of the functions."""
    probabilities: bool
    tolerance: float

    def fault(self, law: Law, case: Case) -> str | None:
        """What goes wrong in this case, if anything does."""
        for claim in law.statement:
            calls: list[str] = []
            # Rounding can close a small gap, so floats are never held to a strict inequality.
            if claim.expected(case) and (broken := self._broken_link(claim, case, calls)):
                return "\n  ".join([broken, *dict.fromkeys(calls)])
        return None

    def _broken_link(self, claim: Claim, case: Case, calls: list[str]) -> str | None:
        library = Library(
            lambda name: lambda *arguments: self._call(name, arguments, calls),
            Arithmetic(
                sum, max, operator.truediv, lambda x, y: x * math.log2(y) * self.bit if x else 0.0
            ),
        )
        try:
            sides = [(term, term.value(case, library)) for term in claim.terms]
        except (_NoAnswer, ArithmeticError):
            return "it cannot be evaluated, because"
        for (left, a), (right, b) in pairwise(sides):
            close = math.isclose(a, b, rel_tol=self.tolerance, abs_tol=self.tolerance)
            if not (close or (claim.relation == "≤" and a < b)):
                return f"{left.text} is {a!r} and {right.text} is {b!r}, because"
        return None

    def _call(self, name: str, arguments: tuple[Any, ...], calls: list[str]) -> float:
        if name not in self.functions:
            value = SHIPPED.measure(name)(*arguments)
            result = float(value.in_base(self.base) if isinstance(value, LogSum) else value)
            calls.append(f"dtref's {name}({', '.join(map(repr, arguments))}) is {result!r}")
            return result
        if self.probabilities:
            first = int(name in _OF_VALUES)
            arguments = (*arguments[:first], *(_shares(a, _total(a)) for a in arguments[first:]))
        call = f"your {name}({', '.join(map(repr, arguments))})"
        try:
            result = float(self.functions[name](*deepcopy(arguments)))
        except Exception as error:
            calls.append(f"{call} gave no number: {error!r}")
            raise _NoAnswer from error
        calls.append(f"{call} returned {result!r}")
        return result


def _total(table: Any) -> Any:
    return sum(map(_total, table)) if isinstance(table, list) else table


def _shares(table: Any, total: int) -> Any:
    return [_shares(part, total) for part in table] if isinstance(table, list) else table / total


def _search(law: Law, subject: _Subject, examples: int, seed: int) -> None:
    faults: list[str] = []

    def is_faulty(case: Case) -> bool:
        if fault := subject.fault(law, case):
            faults.append(fault)
        return bool(fault)

    search_for(law_cases(law), is_faulty, examples, seed)
    if faults:
        premises = "".join(f", if {premise.text}" for premise in law.premises)
        raise LawBroken(f"the law {law.name!r} is broken: {law.text}{premises}\n{faults[-1]}")
