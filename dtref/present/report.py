"""An audit's report, as a page and as JSON."""

from collections.abc import Iterator, Sequence
from itertools import islice

from dtref.columns import Label
from dtref.exact import Exact
from dtref.formats.document import split_json
from dtref.formats.settings import rules_json
from dtref.formats.values import Json, label_json, number_json
from dtref.oracle.audit.report import Finding, Report
from dtref.present.formulas import EQUALS, closed, number
from dtref.present.html import as_fragment
from dtref.present.page import Block, Heading, Line, Lines, Page, Paragraph, Pictures
from dtref.present.picture import MOST_NODES, Mark, to_svg
from dtref.present.text import as_text
from dtref.present.words import (
    Style,
    counted,
    figure,
    listed,
    outcome,
    question,
    reading,
    route,
    rules_name,
)
from dtref.trees import Cut, Groups, Table
from dtref.trees.tree import Test

MOST_FINDINGS = 10
MOST_TIES = 5

_VERDICTS = {
    "conforms": "CONFORMS: this is a right tree under the rules {}.",
    "faulty": "FAULTY: this is not a right tree under the rules {}.",
    "inconclusive": "INCONCLUSIVE: the tree could not be judged under the rules {}.",
}
STATUS_WORDS = {
    "optimal": "optimal",
    "tied": "tied",
    "rounding": "off by rounding only",
    "convention": "a loss by convention",
    "wrong": "wrong",
    "undecided": "undecided",
    "unchecked": "not checked",
}
_COLOURS = {
    "tied": "#0b62b8",
    "rounding": "#9a6700",
    "convention": "#9a6700",
    "wrong": "#cf222e",
    "undecided": "#8250df",
    "unchecked": "#818b98",
}


def report_page(report: Report, style: Style, table: Table | None = None) -> Page:
    """The verdict, then the findings, the ties and whatever was not checked."""
    counts = {str(status): count for status, count in report.counts.items()}
    tally = ", ".join(f"{counts[s]:,} {words}" for s, words in STATUS_WORDS.items() if s in counts)
    blocks: list[Block] = [
        *([] if table is None else [Paragraph(reading(table))]),
        Heading(_VERDICTS[report.verdict].format(rules_name(report.rules))),
        Paragraph(f"{counted(len(report.statuses), 'node')}: {tally}."),
    ]
    if table is not None and report.verdict == "faulty":
        blocks += map(Paragraph, _column_notes(report, table))
    findings = report.findings[: None if style.full else MOST_FINDINGS]
    blocks.append(Pictures(lambda: [_marked_tree(report, findings, style)]))
    for finding in findings:
        blocks += finding_blocks(report, finding, style)
    if more := len(report.findings) - len(findings):
        blocks.append(Paragraph(f"… and {counted(more, 'more finding')}; --all lists them."))
    if any(finding.severity == "rounding" for finding in findings):
        bound = f"{float(report.rounding_bound):.3g}"
        blocks.append(
            Paragraph(f"Rounding is a shortfall of at most {bound} × the node's impurity.")
        )

    ties = [
        f"Node {node}: {listed((_choice(report, c, style) for c in report.ties(node)), 6, '; ')}"
        for node in islice(_tied(report), None if style.full else MOST_TIES)
    ]
    if more := counts.get("tied", 0) - len(ties):
        ties.append(f"… and {counted(more, 'more tied node')}; --all lists them.")
    if ties:
        blocks += [Heading("Ties, where any of the choices is right", 3), Lines(ties)]
    if report.unchecked:
        blocks += [Heading("Not checked", 3), Lines(report.unchecked)]
    return Page("Audit", blocks)


def _column_notes(report: Report, table: Table) -> list[str]:
    known = {feature.name for feature in report.tree.features}
    if known and (others := [name for name in table.names if name not in known]):
        return [
            f"Note: the tree was grown without the columns {listed(others)}, but is judged against"
            " them too. If they are not features, say so with --ignore or --weight."
        ]
    return []


def report_text(report: Report) -> str:
    return as_text(report_page(report, Style())).rstrip()


def report_fragment(report: Report) -> str:
    return as_fragment(report_page(report, Style()))


def _marked_tree(report: Report, findings: Sequence[Finding], style: Style) -> str:
    marks = {
        node: Mark(STATUS_WORDS[status], _COLOURS[status])
        for node, status in enumerate(report.statuses)
        if status != "optimal"
    }
    most, reach = None if style.full else MOST_NODES, [finding.node for finding in findings]
    return to_svg(report.tree, most=most, digits=style.digits, marks=marks, reach=reach)


def finding_blocks(report: Report, finding: Finding, style: Style) -> list[Block]:
    """A finding: where it is, what was chosen, what is best, and by how much."""
    digits = _telling_digits(finding, style.digits)

    def scored(value: Exact | None) -> str:
        return "" if value is None else f"  ({finding.measure} {figure(value, digits)})"

    lines: list[Line] = [f"Why: {finding.reason}", f"Path: {route(finding.path)}"]
    if finding.chosen is not None and (finding.kind != "stored-value" or finding.best):
        lines.append(f"Chosen: {_choice(report, finding.chosen, style)}{scored(finding.score)}")
    if finding.best:
        best = (_choice(report, choice, style) for choice in finding.best)
        lines.append(f"Best: {listed(best, 6, ' or ')}{scored(finding.best_score)}")
    if finding.shortfall is not None:
        form, rounded = closed(finding.shortfall), number(finding.shortfall, style)
        shown = form.text != rounded.text and (style.exact or len(form.text) <= 120)
        lines.append(["Shortfall: ", [form, EQUALS] if shown else [], rounded])
    title = f"Node {finding.node}: {STATUS_WORDS[finding.severity]} ({finding.kind})"
    return [Heading(title, 3, f"node-{finding.node}"), Lines(lines)]


def _telling_digits(finding: Finding, digits: int) -> int:
    """Enough places for two different scores to look different."""
    if finding.score is None or finding.best_score is None or not finding.shortfall:
        return digits
    scores = finding.score, finding.best_score
    return next((d for d in range(digits, 40) if len({figure(s, d) for s in scores}) > 1), digits)


def _choice(report: Report, choice: Test | Label, style: Style) -> str:
    if isinstance(choice, Cut | Groups):
        return f"split on {question(choice)}"
    regression = report.rules.task == "regression" and not isinstance(choice, str)
    return f"predict {outcome(report.tree, choice, max(style.digits, 12 * regression))}"


def _tied(report: Report) -> Iterator[int]:
    return (node for node, status in enumerate(report.statuses) if status == "tied")


def report_json(report: Report) -> dict[str, Json]:
    return {
        "verdict": report.verdict,
        "findings": [finding_json(finding) for finding in report.findings],
        "ties": [
            {"node": node, "choices": [_choice_json(choice) for choice in report.ties(node)]}
            for node in _tied(report)
        ],
        "unchecked": list(report.unchecked),
        "statuses": list(report.statuses),
        "rounding_bound": number_json(report.rounding_bound),
        "rules": rules_json(report.rules),
    }


def finding_json(finding: Finding) -> Json:
    return {
        "node": finding.node,
        "kind": finding.kind,
        "severity": finding.severity,
        "reason": finding.reason,
        "path": [{**split_json(test), "branch": branch} for test, branch in finding.path],
        "chosen": None if finding.chosen is None else _choice_json(finding.chosen),
        "best": [_choice_json(choice) for choice in finding.best],
        "measure": finding.measure or None,
        "score": number_json(finding.score),
        "best_score": number_json(finding.best_score),
        "shortfall": number_json(finding.shortfall),
    }


def _choice_json(choice: Test | Label) -> Json:
    return (
        split_json(choice) if isinstance(choice, Cut | Groups) else {"predict": label_json(choice)}
    )
