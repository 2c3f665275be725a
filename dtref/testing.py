"""For the tests of your own code: `check`, the laws as one call, and Hypothesis strategies."""

from collections.abc import Callable, Iterable
from typing import Any

from dtref.exact import Base
from dtref.oracle.check.callables import as_program, own_rules
from dtref.oracle.check.plan import CASES, Plan
from dtref.oracle.check.result import Result
from dtref.oracle.check.run import run
from dtref.oracle.check.values import TOLERANCE
from dtref.oracle.float_laws import LawBroken, check_laws
from dtref.oracle.strategies import (
    counts,
    independent_tables,
    joint_tables,
    law_cases,
    markov_chains,
    training_tables,
)
from dtref.present.check import check_page
from dtref.present.text import as_text
from dtref.present.words import Style
from dtref.trees import CART, Rules

__all__ = [
    "CheckFailed",
    "LawBroken",
    "check",
    "check_laws",
    "counts",
    "independent_tables",
    "joint_tables",
    "law_cases",
    "markov_chains",
    "training_tables",
]


class CheckFailed(AssertionError):
    """The code is wrong, or nothing could be checked. The message is the report."""

    result: Result


def check(
    learner: object = None,
    rules: Rules | str | None = None,
    *,
    accepts: Iterable[str] | None = None,
    base: Base = 2,
    tolerance: float = TOLERANCE,
    seed: int = 0,
    cases: int = CASES,
    seconds: float | None = None,
    extreme: bool = False,
    known: Iterable[str] = (),
    **measures: Callable[..., Any],
) -> Result:
    """Do what `dtref check` does, in this process. Raise `CheckFailed` unless the code conforms.

    The learner is a function `fit(rows, targets)` that returns a list of nodes, a tree document,
    a nested dict or a `Tree`; or an unfitted estimator in scikit-learn's style. Each measure is
    passed under dtref's name for it. The rules default to an estimator's own, or else to CART.
    `accepts` is as in the protocol, and is otherwise read from the learner's parameters.

    >>> check(gini=lambda counts: 1 - sum((n / sum(counts)) ** 2 for n in counts)).verdict
    'conforms'
    """
    __tracebackhide__ = True
    plan = Plan(
        rules=rules or own_rules(learner) or CART,
        base=base,
        tolerance=tolerance,
        seed=seed,
        cases=cases,
        seconds=seconds,
        extreme=extreme,
        known=frozenset(known),
    )
    result = run(as_program(learner, measures, plan.rules, accepts), plan)
    if not result.ok:
        failed = CheckFailed("\n" + as_text(check_page(result, Style())))
        failed.result = result
        raise failed
    return result
