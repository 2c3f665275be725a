"""From the judgements of single nodes to a verdict on the tree."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import get_args

from attrs import evolve

from dtref.formats.models import Model
from dtref.oracle.audit.judge import Ties, rounding_bound
from dtref.oracle.audit.partitions import TOO_SMALL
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
    if model.assumed:
        unchecked.append(
            "the settings: the JSON does not hold them, so the exact ones were assumed"
        )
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
    wrong_leaves = sum(f.kind == "wrong-leaf" and f.severity == "wrong" for f in found)
    shrunk = model.assumed and wrong_leaves > max(1, tree.leaf_count / 2)
    for finding in found:
        if finding.kind == "stored-value" and finding.node in inherited:
            continue
        path = tree.path(finding.node)
        if finding.severity == "wrong" and (excuse := _excuse(model, finding, len(path), shrunk)):
            finding = evolve(finding, severity="undecided", reason=f"{finding.reason}, {excuse}")
        node = tree.nodes[finding.node]
        chosen = node.test or node.prediction
        findings.append(evolve(finding, path=path, chosen=chosen))
    gravity = get_args(Severity).index
    return tuple(
        sorted(
            findings,
            key=lambda f: (gravity(f.severity), f.kind == "stored-value", len(f.path), f.node),
        )
    )


def _excuse(model: Model, finding: Finding, depth: int, shrunk: bool) -> str | None:
    """What dtref cannot see that would explain a finding. `shrunk`: most leaves are off."""
    if shrunk:
        return "but most leaves are off, as they are under a learning rate or a penalty"
    too_small = finding.kind == "illegal-split" and finding.reason == TOO_SMALL
    if model.hidden and finding.kind in ("suboptimal-split", "early-stop"):
        return f"but {model.hidden} may have put the better split out of reach"
    if model.hidden and too_small and model.table.weights is not None:
        return f"but {model.hidden} may have let it pass"
    if model.assumed and finding.kind == "early-stop" and 0 < depth == model.tree.depth:
        return "but a limit on depth may have stopped it"
    return None


def _verdict(model: Model, findings: tuple[Finding, ...], strict: bool) -> Verdict:
    severities = {finding.severity for finding in findings}
    if "wrong" in severities or (strict and "rounding" in severities):
        return "faulty"
    unsure = "undecided" in severities or model.unjudged or model.partial
    return "inconclusive" if unsure else "conforms"
