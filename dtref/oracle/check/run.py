"""A whole check, from the handshake to the verdict."""

import time
from collections.abc import Iterator, Sequence

from dtref.oracle.audit.report import Verdict
from dtref.oracle.check.cases import ABILITIES, MEASURES, Case
from dtref.oracle.check.plan import Plan
from dtref.oracle.check.program import Hello, NotStarted, Program
from dtref.oracle.check.result import Result
from dtref.oracle.check.session import Session, checked
from dtref.oracle.check.vectors import vectors
from dtref.trees import PRESETS
from dtref.trees.grow import Progress


def run(
    program: Program,
    plan: Plan,
    replay: Sequence[Case] | None = None,
    progress: Progress | None = None,
) -> Result:
    """Check every op that a program declares, or only the cases to replay."""
    try:
        hello = program.hello()
    except NotStarted as error:
        return Result(plan, "the program", "inconclusive", notes=(str(error),))
    usable = MEASURES + ("fit",) * bool(hello.accepts & {"numeric", "categorical"})
    ops = hello.ops if replay is None else dict.fromkeys(case.op for case in replay)
    sessions = [
        Session(program, op, plan, hello.accepts) for op in ops if op in usable and op in hello.ops
    ]
    notes, complete = list(_remarks(hello, usable)), "fit" not in ops or "fit" in usable
    try:
        if replay is None:
            _question(sessions, plan, progress)
        else:
            sent = [(s, case) for s in sessions for case in replay if s.can_send(case)]
            for session, case in sent:
                session.run_cases([case])
            if len(sent) < len(replay):
                notes.append(
                    "A case to replay does not fit the rules, or what the program declares."
                )
                complete = False
    except NotStarted as error:
        notes.append(f"The check ended early, as the program did not start again: {error}")
        complete = False

    found = [failure for s in sessions for failure in s.failures(shrinking=replay is None)]
    failures = tuple(sorted(found, key=lambda failure: failure.outcome.case.size))
    counts = {session.op: checked(session.outcomes.values()) for session in sessions}
    notes += [note for session in sessions for note in session.notes()]
    notes += [f"Nothing was checked for {op}." for op, count in counts.items() if not count]
    undecided = any(o.status == "undecided" for s in sessions for o in s.outcomes.values())
    thin = [s.op for s in sessions if 0 < 10 * counts[s.op] < len(s.outcomes)]
    notes += [f"The program declined more than nine in ten cases for {op}." for op in thin]
    sure = complete and not undecided and not thin and min(counts.values(), default=0) > 0
    verdict: Verdict = "faulty" if failures else "conforms" if sure else "inconclusive"
    tests = tuple(test for session in sessions for test in session.tests())
    failing = tuple(name for session in sessions for name in session.failing())
    return Result(plan, hello.name, verdict, counts, failures, tuple(notes), tests, failing)


def _remarks(hello: Hello, usable: tuple[str, ...]) -> Iterator[str]:
    if not hello.ops:
        yield 'The program declares no "ops".'
    for op in hello.ops:
        if op == "fit" and op not in usable:
            yield 'fit was not checked: "accepts" has neither numeric nor categorical.'
        elif op not in usable:
            yield f"The op {op!r:.60} is unknown, and was not checked."
    for word in sorted(hello.accepts - {*ABILITIES}):
        yield f'{word!r:.60} in "accepts" is unknown, and was not used.'


def _question(sessions: list[Session], plan: Plan, progress: Progress | None) -> None:
    shares = [1.0 if session.op == "fit" else 0.1 for session in sessions]
    own_first = sorted(vectors(), key=lambda v: PRESETS.get(v.rules or "") != plan.rules)
    start = time.monotonic()
    for place, (session, share) in enumerate(zip(sessions, shares, strict=True)):
        before, upto = sum(shares[:place]) / sum(shares), sum(shares[: place + 1]) / sum(shares)

        def done(drawn: int, share: float = share, low: float = before, high: float = upto) -> bool:
            if plan.seconds is None:
                reached = low + (high - low) * drawn / max(1, plan.cases * share)
                finished = drawn >= plan.cases * share
            else:
                reached = (time.monotonic() - start) / plan.seconds if plan.seconds else 1
                finished = reached >= high
            if progress:
                progress(min(reached, 1))
            return finished

        session.run_vectors(own_first if plan.vectors else ())
        session.search(done)
        session.explore(min(len(session.drawn) // 10, 1000))
