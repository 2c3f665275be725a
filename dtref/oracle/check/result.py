"""What a check finds."""

from collections.abc import Mapping

from attrs import field, frozen

from dtref.oracle.audit.report import Verdict
from dtref.oracle.check.cases import Message
from dtref.oracle.check.judge import Outcome
from dtref.oracle.check.plan import Plan
from dtref.oracle.diagnosis.trees import Diagnosis


@frozen
class Failure:
    """One kind of failure, on the smallest case found."""

    outcome: Outcome
    request: Message
    """As it was sent, less its id."""
    diagnosis: Diagnosis | None
    """It covers every answer for this op. A crash or the like has none."""
    vectors: tuple[str, ...] = ()
    """The vectors that failed in this way."""


@frozen
class Test:
    """A vector, or the search on one op."""

    op: str
    name: str
    cases: int
    """How many were checked."""
    failures: tuple[str, ...] = ()
    """The kinds of failure that are not listed as known."""
    known: bool = False
    """Whether it failed in a way that is listed."""


@frozen
class Result:
    """The verdict on a program."""

    plan: Plan = field(repr=False)
    program: str
    verdict: Verdict
    counts: Mapping[str, int] = field(factory=dict)
    """How many cases were checked for each op. Unsupported and undecided ones do not count."""
    failures: tuple[Failure, ...] = field(default=(), repr=False)
    """The smallest first."""
    notes: tuple[str, ...] = ()
    """What was not checked, and why."""
    tests: tuple[Test, ...] = field(default=(), repr=False)
    failing: tuple[str, ...] = field(default=(), repr=False)
    """All that failed, known or not, named as in a list of known failures."""

    @property
    def cases(self) -> int:
        return sum(self.counts.values())

    @property
    def ok(self) -> bool:
        """Whether the program conforms. An inconclusive check is not `ok`."""
        return self.verdict == "conforms"

    def __bool__(self) -> bool:
        return self.ok
