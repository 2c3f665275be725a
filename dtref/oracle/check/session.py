"""The questioning of a program on one op: vectors, search, shrinking and diagnosis."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from random import Random

from toolz import groupby

from dtref.errors import InputError
from dtref.oracle.check.cases import Case, FitCase, MeasureCase, Message
from dtref.oracle.check.formulas import diagnose_measure
from dtref.oracle.check.generate import MOST_ROWS, Scope, fit_case, measure_case
from dtref.oracle.check.judge import Outcome, judge
from dtref.oracle.check.plan import Plan
from dtref.oracle.check.program import NotStarted, Program
from dtref.oracle.check.result import Failure, Test
from dtref.oracle.check.shrink import shrink
from dtref.oracle.check.vectors import Vector
from dtref.oracle.diagnosis.trees import Diagnosis, Sighting, diagnose

READABLE_ROWS = 10
EVIDENCE = 150
"""How many cases are drawn, for the diagnosis, even when a small failure is already in hand."""
EVIDENCE_ROWS = 24
SHRINK_STEPS = 400
SHRINK_SECONDS = 20
"""For one kind of failure. Only a very slow program gets near it."""
TROUBLE_COST = {"hang": 6, "crash": 1, "error": 1, "malformed": 1}
TROUBLE_TO_STOP, TROUBLE_TO_SHRINK = 12, 72
"""Each mishap takes a restart or a wait, so a run allows only so many."""


class Session:
    """It remembers every outcome, so nothing is asked twice."""

    def __init__(self, program: Program, op: str, plan: Plan, accepts: frozenset[str]) -> None:
        self.op, self.plan = op, plan
        self.outcomes: dict[Case, Outcome] = {}
        self.named: dict[str, Outcome] = {}
        """Those of the vectors."""
        self.drawn: list[Outcome] = []
        self._program = program
        self._scope = Scope(plan.rules, accepts, plan.extreme)
        self._random = Random(f"{plan.seed} {op}")
        self._new: list[Outcome] = []
        """The failures that are not listed as known."""
        self._withheld = False

    def request(self, case: Case) -> Message:
        settings = self.plan.settings(self._scope.accepts) if self.op == "fit" else {}
        own = case.request()
        return own | {name: value for name, value in settings.items() if name not in own}

    def examine(self, case: Case) -> Outcome:
        if case not in self.outcomes:
            self.outcomes[case] = judge(case, self._program.ask(self.request(case)), self.plan)
        return self.outcomes[case]

    def can_send(self, case: Case) -> bool:
        if case.op != self.op or not case.needs <= self._scope.accepts:
            return False
        if isinstance(case, MeasureCase):
            return True
        try:
            case.table().seen_by(case.rules(self.plan.rules))
        except InputError:  # Such as a number too large for the rules' float32.
            return False
        return case.task == self.plan.rules.task and self._scope.is_fair(case)

    def run_vectors(self, vectors: Iterable[Vector]) -> None:
        for vector in vectors:
            if (self.plan.extreme or not vector.extreme) and self.can_send(vector.case):
                self.named[vector.name] = outcome = self.examine(vector.case)
                if outcome.failed and vector.name not in self.plan.known:
                    self._new.append(outcome)
                if self._troubled():
                    return

    def run_cases(self, cases: Iterable[Case]) -> None:
        for case in cases:
            self._try(case)

    def search(self, done: Callable[[int], bool]) -> None:
        """Draw cases until `done` says so of their number, or a failure is well documented."""
        while not (done(len(self.drawn)) or self._troubled() or self._documented()):
            if self.op == "fit":  # A wrong learner can be very slow on a large table.
                most_rows = EVIDENCE_ROWS if self._new else MOST_ROWS
                self._try(fit_case(self._random, self._scope, most_rows))
            else:
                self._try(measure_case(self._random, self.op, self._scope))

    def explore(self, examples: int) -> None:
        """Let Hypothesis draw and shrink small tables. It repeats and mutates their parts."""
        if self._new or self.op != "fit" or not examples:
            return
        from dtref.oracle.strategies import fit_cases, search_for

        last = len(self.drawn) + examples + SHRINK_STEPS

        def fails(case: FitCase) -> bool:
            spent = len(self.drawn) >= last or self._troubled()
            return (case in self.outcomes or not spent) and self._try(case)

        search_for(fit_cases(self._scope), fails, examples, self.plan.seed)

    def _try(self, case: Case) -> bool:
        if isinstance(case, FitCase) and not self._scope.is_fair(case):
            self._withheld = True
            return False
        self.drawn.append(outcome := self.examine(case))
        if new := outcome.failed and outcome.name not in self.plan.known:
            self._new.append(outcome)
        return new

    def _troubled(self) -> bool:
        return not self.plan.thorough and _trouble(self._new) >= TROUBLE_TO_STOP

    def _documented(self) -> bool:
        if self.plan.thorough or len(self.drawn) < EVIDENCE:
            return False
        return any(outcome.case.size[0] <= READABLE_ROWS for outcome in self._new)

    def failures(self, shrinking: bool = True) -> Iterator[Failure]:
        """One of each kind."""
        kinds = groupby(lambda outcome: outcome.name, sorted(self._new, key=_size))
        limit = _trouble(self.outcomes.values()) + TROUBLE_TO_SHRINK
        smallest = [
            self._shrunk(found, limit) if shrinking else found[0] for found in kinds.values()
        ]
        diagnosis = self._diagnosis()
        for outcome in smallest:
            names = (name for name, other in self.named.items() if other in kinds[outcome.name])
            explained = outcome.status == "wrong" or self.op != "fit"
            yield Failure(
                outcome, self.request(outcome.case), diagnosis if explained else None, tuple(names)
            )

    def _shrunk(self, found: list[Outcome], trouble_limit: int) -> Outcome:
        """Shrinking can stick, so it starts again from other failures while the best is large."""
        deadline, name = time.monotonic() + SHRINK_SECONDS, found[0].name
        allowance, steps = trouble_limit - _trouble(self.outcomes.values()), 0

        def fails(case: Case) -> bool:
            nonlocal allowance, steps
            if case not in self.outcomes:
                if steps <= 0 or allowance <= 0 or time.monotonic() > deadline:
                    return False
                try:
                    steps, allowance = steps - 1, allowance - _trouble([self.examine(case)])
                except NotStarted:
                    allowance = 0
                    return False
            return self.outcomes[case].name == name

        best = found[0]
        for start in found[:4]:
            steps = SHRINK_STEPS
            best = min(best, self.outcomes[shrink(start.case, fails)], key=_size)
            if best.case.size[0] <= READABLE_ROWS:
                break
        return best

    def _diagnosis(self) -> Diagnosis | None:
        outcomes = self.outcomes.values()
        if not self._new:
            return None
        if self.op != "fit":
            values = [
                (o.case, o.value)
                for o in outcomes
                if isinstance(o.case, MeasureCase) and o.status != "unsupported"
            ]
            return diagnose_measure(values, self.plan.base, self.plan.tolerance)
        seen = [
            Sighting(o.report.tree, o.case.table(), o.case.rules(self.plan.rules), not o.failed)
            for o in outcomes
            if o.report is not None and isinstance(o.case, FitCase) and o.status != "undecided"
        ]
        return None if all(s.ok for s in seen) else diagnose(seen, self.plan.rules)

    def tests(self) -> Iterator[Test]:
        def test(name: str, outcomes: list[Outcome], listed: Callable[[Outcome], bool]) -> Test:
            failed = [outcome for outcome in outcomes if outcome.failed]
            new = tuple(dict.fromkeys(outcome.name for outcome in failed if not listed(outcome)))
            return Test(self.op, name, checked(outcomes), new, any(map(listed, failed)))

        for name, outcome in self.named.items():
            yield test(name, [outcome], lambda _, name=name: name in self.plan.known)  # type: ignore[misc]
        if self.drawn:
            yield test("search", self.drawn, lambda outcome: outcome.name in self.plan.known)

    def failing(self) -> list[str]:
        vectors = [name for name, outcome in self.named.items() if outcome.failed]
        return vectors + sorted({outcome.name for outcome in self.drawn if outcome.failed})

    def notes(self) -> Iterator[str]:
        if self._withheld:
            yield (
                "fit: tables whose missing values or weights add up inexactly were not sent, as"
                " rounding would decide the limit on sizes. Check once more without that limit."
            )
        for status in ("unsupported", "undecided"):
            reasons = Counter(o.reason for o in self.outcomes.values() if o.status == status)
            if reasons:
                commonest = reasons.most_common(1)[0][0]
                yield f"{self.op}: {reasons.total()} {status}, as in: {commonest}"
        for name, outcome in self.named.items():
            if name in self.plan.known and outcome.status == "right":
                yield f"{name} passes, so it can leave the list of known failures."


def checked(outcomes: Iterable[Outcome]) -> int:
    return sum(outcome.status not in ("unsupported", "undecided") for outcome in outcomes)


def _size(outcome: Outcome) -> tuple[int, ...]:
    return outcome.case.size


def _trouble(outcomes: Iterable[Outcome]) -> int:
    return sum(TROUBLE_COST.get(outcome.status, 0) for outcome in outcomes)
