"""A check's result as a page, as JSON and as JUnit XML."""

import json
import math
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from dtref.formats.settings import rules_json
from dtref.formats.values import Json, number_json
from dtref.oracle.check.black_box import Probed
from dtref.oracle.check.cases import FitCase, plain
from dtref.oracle.check.judge import Outcome
from dtref.oracle.check.result import Failure, Result
from dtref.present import outline
from dtref.present.diagnosis import diagnosis_blocks, diagnosis_json
from dtref.present.formulas import closed
from dtref.present.page import Block, Grid, Heading, Lines, Page, Paragraph, Verbatim, visible
from dtref.present.report import finding_blocks, finding_json
from dtref.present.text import as_text
from dtref.present.words import Style, counted, figure, label, listed, rules_name

FORMAT = "dtref-check/1"
MOST_ROWS = 30
_TITLES = {
    "suboptimal-split": "wrong split",
    "illegal-split": "a split that the rules forbid",
    "unrouted-rows": "rows without a branch",
    "early-stop": "a leaf that should be split",
    "late-stop": "a split that should be a leaf",
    "wrong-leaf": "wrong prediction",
    "pruning": "wrong pruning",
    "wrong": "wrong answer",
    "malformed": "malformed answer",
}


def check_page(result: Result, style: Style, replay: str = "") -> Page:
    """The verdict; each failure with its smallest input; the causes; and how to replay."""
    under = f" under the rules {rules_name(result.plan.rules)}" * ("fit" in result.counts)
    verdicts = {
        "conforms": f"CONFORMS: {result.program} passed{under}.",
        "faulty": f"FAULTY: {result.program} is not right{under}.",
        "inconclusive": f"INCONCLUSIVE: {result.program} could not be judged{under}.",
    }
    blocks: list[Block] = [Heading(verdicts[result.verdict])]
    if result.counts:
        each = ", ".join(f"{op} {count:,}" for op, count in result.counts.items())
        known = sum(test.known for test in result.tests)
        listing = f" {counted(known, 'known failure')}." * bool(known)
        cases = f"{counted(result.cases, 'case')} ({each}), seed {result.plan.seed}."
        blocks.append(Paragraph(cases + listing))
    for op in dict.fromkeys(failure.outcome.case.op for failure in result.failures):
        failures = [failure for failure in result.failures if failure.outcome.case.op == op]
        for failure in failures:
            blocks += _failure_blocks(failure, style)
        if diagnosis := next(filter(None, (failure.diagnosis for failure in failures)), None):
            blocks += diagnosis_blocks(diagnosis, f"Diagnosis of {op}")
    if result.notes:
        blocks += [Heading("Notes", 3), Lines("\n".join(result.notes).split("\n"))]
    if replay and result.failures:
        blocks.append(Paragraph(f"Replay: {replay}"))
    return Page("Check", blocks)


def _failure_blocks(failure: Failure, style: Style) -> Iterator[Block]:
    outcome, case = failure.outcome, failure.outcome.case
    kind = outcome.name.partition(":")[2]
    title = f"{case.op}: {_TITLES.get(kind, kind)}"
    if isinstance(case, FitCase):
        where = " at the root" if outcome.finding and not outcome.finding.path else ""
        options = "".join(f", {name} = {plain(value)}" for name, value in case.options)
        yield Heading(f"{title}{where}, on {counted(len(case.rows), 'row')}{options}", 3)
        yield from _table(case, style)
    else:
        yield Heading(title, 3)
        yield Lines(_measure_lines(failure))
    if outcome.report is not None and outcome.finding:
        yield Heading("Your tree", 3)
        yield Lines(outline.to_text(outcome.report.tree, most=MOST_ROWS, digits=12).split("\n"))
        yield from finding_blocks(outcome.report, outcome.finding, style)
    elif outcome.reason:
        yield Lines([outcome.reason, *_answer_lines(outcome)])
    if outcome.output:
        yield Verbatim("\n".join(f"  | {line}" for line in outcome.output.splitlines()))
    if failure.vectors:
        names = f": {listed(failure.vectors, None)}" if style.full else "; --all names them"
        yield Lines([f"It fails in this way on {counted(len(failure.vectors), 'vector')}{names}."])


def _table(case: FitCase, style: Style) -> Iterator[Block]:
    weights = [case.weights] if case.weights else []
    header = (*(column.name for column in case.columns), "target", *["weight"] * len(weights))
    rows = [(*row, *rest) for row, *rest in zip(case.rows, case.targets, *weights, strict=True)]
    shown = rows if style.full else rows[:MOST_ROWS]
    yield Grid(header, tuple(tuple(map(label, plain(row))) for row in shown), "r" * len(header))
    if len(shown) < len(rows):
        yield Lines([f"… and {counted(len(rows) - len(shown), 'more row')}; --all shows them."])


def _measure_lines(failure: Failure) -> Iterator[str]:
    outcome = failure.outcome
    given = (f"{name} = {value}" for name, value in failure.request.items() if name != "op")
    yield f"Input: {', '.join(given)}"
    if outcome.status == "wrong":
        yield f"Yours: {'null' if outcome.value is None else outcome.value}"
    right: Any = outcome.expected and outcome.expected.value
    if right is None or isinstance(right, float):
        yield f"Right: {'undefined' if right is None else right}"
    else:
        form, rounded = closed(right).text, figure(right, 12)
        whole = form.lstrip("-").isdigit()
        yield "Right: " + (form if whole else f"{form} = {rounded}" if len(form) <= 60 else rounded)


def _answer_lines(outcome: Outcome) -> Iterator[str]:
    if isinstance(outcome.answer, Probed):
        pairs = zip(outcome.answer["rows"], outcome.answer["predictions"], strict=True)
        yield from (f"predict({row}) = {said}" for row, said in list(pairs)[:MOST_ROWS])
    elif outcome.answer is not None:
        yield f"Answer: {json.dumps(_strict(outcome.answer), ensure_ascii=False):.600}"


def check_json(result: Result) -> dict[str, Json]:
    """The whole result. `--replay` reads it."""
    plan = result.plan
    return {
        "format": FORMAT,
        "verdict": result.verdict,
        "program": result.program,
        "cases": result.cases,
        "ops": dict(result.counts),
        "failures": [_failure_json(failure) for failure in result.failures],
        "known": [name for name in result.failing if name in plan.known],
        "notes": list(result.notes),
        "seed": plan.seed,
        "base": plan.base,
        "tolerance": plan.tolerance,
        "rules": rules_json(plan.rules),
    }


def _failure_json(failure: Failure) -> Json:
    outcome = failure.outcome
    right: Any = outcome.expected and outcome.expected.value
    return {
        "name": outcome.name,
        "kind": outcome.status,
        "request": failure.request,
        "answer": _strict(outcome.answer),
        **diagnosis_json(failure.diagnosis),
        "reason": outcome.reason or None,
        "finding": finding_json(outcome.finding) if outcome.finding else None,
        "expected": "inf" if isinstance(right, float) else number_json(right),
        "output": outcome.output or None,
        "vectors": list(failure.vectors),
    }


def _strict(value: Any, depth: int = 0) -> Any:
    """An answer as standard JSON, which has no NaN, and shallow enough to write."""
    if depth > 20:
        return "…"
    if isinstance(value, dict):
        return {str(key): _strict(part, depth + 1) for key, part in value.items()}
    if isinstance(value, list):
        return [_strict(part, depth + 1) for part in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if isinstance(value, str | int | float | None) else str(value)


def check_junit(result: Result) -> str:
    """A test for each vector and each search. A wrong answer is a failure, and a crash an error."""
    suite = ElementTree.Element("testsuite", name=visible(f"dtref check: {result.program}"))
    failures = {failure.outcome.name: failure for failure in result.failures}
    for test in result.tests:
        element = ElementTree.SubElement(suite, "testcase", classname=test.op, name=test.name)
        if found := [failures[name] for name in test.failures]:
            blocks = [block for failure in found for block in _failure_blocks(failure, Style())]
            blocks += diagnosis_blocks(found[0].diagnosis) if found[0].diagnosis else []
            tag = "failure" if any(f.outcome.status == "wrong" for f in found) else "error"
            detail = ElementTree.SubElement(element, tag, message=", ".join(test.failures))
            detail.text = as_text(Page("", blocks))
        elif test.known or not test.cases:
            why = "a known failure" if test.known else "unsupported or undecided"
            ElementTree.SubElement(element, "skipped", message=why)
    if result.verdict == "inconclusive":
        element = ElementTree.SubElement(suite, "testcase", classname="check", name="verdict")
        ElementTree.SubElement(element, "error", message=visible(" ".join(result.notes)))
    suite.set("tests", str(len(suite)))
    for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(count, str(len(suite.findall(f"*/{tag}"))))
    ElementTree.indent(suite)
    return ElementTree.tostring(suite, "unicode") + "\n"
