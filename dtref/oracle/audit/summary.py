"""From the judgements of single nodes to a verdict on the tree."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import get_args

from attrs import evolve

from dtref.formats.models import Model
from dtref.oracle.audit.judge import Ties, rounding_bound
from dtref.oracle.audit.report import Finding, Report, Severity, Status, Verdict
from dtref.oracle.audit.splits import Result
from dtref.trees import Rules


def summary(model: Model, rules: Rules, results: Iterable[Result | str], strict: bool) -> Report:
    """A node that was judged has at least one result, if only an empty list of ties."""
    statuses: list[Status] = ["unchecked"] * len(model.tree.nodes)
    ties: dict[int, Callable[[], Ties]] = {}
    found: list[Finding] = []
    unchecked = [f"splits and stops: {reason}" for reason in model.unjudged]
    unchecked += model.partial + model.unchecked
    for result in results:
        if isinstance(result, str):
            unchecked.append(result)
            continue
        place, judgement = result
        if isinstance(judgement, Finding):
            found.append(judgement)
        elif callable(judgement) or len(judgement) > 1:
            statuses[place] = "tied"
            ties[int(place)] = judgement if callable(judgement) else partial(tuple, judgement)
        elif statuses[place] == "unchecked":
            statuses[place] = "optimal"

    findings = _in_order(model, found)
    for finding in reversed(findings):
        statuses[finding.node] = finding.severity
    if (count := statuses.count("unchecked")) and not model.unjudged:
        reason = "no training row reaches them, or they lie under a fault"
        unchecked.append(f"{count} of {len(statuses)} nodes: {reason}")
    verdict, bound = _verdict(model, findings, strict), rounding_bound(rules)
    return Report(model.tree, rules, verdict, findings, (*unchecked,), (*statuses,), bound, ties)


def _in_order(model: Model, found: list[Finding]) -> tuple[Finding, ...]:
    """Each finding with its path and choice, the most serious first."""
    tree, findings = model.tree, []
    miscounted = {f.node for f in found if f.kind == "stored-value" and f.measure != "impurity"}
    inherited = {child for place in miscounted for child in tree.nodes[place].children}
    for finding in found:
        if finding.kind == "stored-value" and finding.node in inherited:
            continue
        passed_over = finding.kind in ("suboptimal-split", "early-stop")
        if model.binned and passed_over and finding.severity == "wrong":
            reason = "there is a better split, which binning may have put out of reach"
            finding = evolve(finding, severity="undecided", reason=reason)
        node = tree.nodes[finding.node]
        chosen = node.test or node.prediction
        findings.append(evolve(finding, path=tree.path(finding.node), chosen=chosen))
    gravity = get_args(Severity).index
    return tuple(sorted(findings, key=lambda f: (gravity(f.severity), len(f.path), f.node)))


def _verdict(model: Model, findings: tuple[Finding, ...], strict: bool) -> Verdict:
    severities = {finding.severity for finding in findings}
    if "wrong" in severities or (strict and "rounding" in severities):
        return "faulty"
    unsure = "undecided" in severities or model.unjudged or model.partial
    return "inconclusive" if unsure else "conforms"
