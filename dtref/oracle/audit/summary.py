"""From the judgements of single nodes to a verdict on the tree."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import get_args

from attrs import evolve

from dtref.formats.models import Model
from dtref.oracle.audit.boosters import Appeal
from dtref.oracle.audit.judge import Ties, rounding_bound
from dtref.oracle.audit.partitions import TOO_SMALL
from dtref.oracle.audit.report import Finding, Report, Severity, Status, Verdict
from dtref.oracle.audit.splits import Result
from dtref.trees import Rules

_UNSEEN = {
    "suboptimal-split": "binning, a least size of leaf or sampling",
    "early-stop": "a limit on depth, leaves, size or gain",
    "late-stop": "sampling",
    "wrong-leaf": "a learning rate, a penalty or a starting score",
    "stored-value": "sampling",
}
"""The findings that a booster's settings can cause. None gives a split an empty branch."""


def summary(model: Model, rules: Rules, results: Iterable[Result | str], strict: bool) -> Report:
    """A node that was judged has at least one result, if only an empty list of ties."""
    statuses: list[Status] = ["unchecked"] * len(model.tree.nodes)
    ties: dict[int, Callable[[], Ties]] = {}
    found: list[Finding] = []
    unchecked = [f"splits and stops: {reason}" for reason in model.unjudged]
    unchecked += model.partial + model.unchecked
    if model.assumed:
        unchecked.append(
            "the settings: a saved model does not hold them, so the exact ones were assumed; name"
            " the rules to hold the tree to them"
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

    findings = _in_order(model, [*map(Appeal(model, rules).reconsider, found)])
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
        path = tree.path(finding.node)
        if finding.severity == "wrong" and (excuse := _excuse(model, finding, 0 in miscounted)):
            finding = evolve(finding, severity="undecided", reason=f"{finding.reason}; {excuse}")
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


def _excuse(model: Model, finding: Finding, sampled: bool) -> str | None:
    """What dtref cannot see that would explain a finding. `sampled`: the root's size is off."""
    if model.assumed and finding.kind in _UNSEEN and (sampled or finding.kind != "stored-value"):
        return f"an unseen setting could explain that, such as {_UNSEEN[finding.kind]}"
    too_small = finding.kind == "illegal-split" and finding.reason == TOO_SMALL
    if model.hidden and finding.kind in ("suboptimal-split", "early-stop"):
        return f"{model.hidden} may have put the better split out of reach"
    if model.hidden and too_small and model.table.weights is not None:
        return f"{model.hidden} may have let it pass"
    return None


def _verdict(model: Model, findings: tuple[Finding, ...], strict: bool) -> Verdict:
    severities = {finding.severity for finding in findings}
    if "wrong" in severities or (strict and "rounding" in severities):
        return "faulty"
    unsure = "undecided" in severities or model.unjudged or model.partial
    return "inconclusive" if unsure else "conforms"
