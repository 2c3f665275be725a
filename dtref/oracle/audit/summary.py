"""From the judgements of single nodes to a verdict on the tree."""

from collections.abc import Callable, Iterable
from typing import Any, get_args

import numpy as np
from attrs import evolve

from dtref.formats.models import Model
from dtref.oracle.audit.boosters import Appeal
from dtref.oracle.audit.judge import Ties, rounding_bound
from dtref.oracle.audit.partitions import TOO_SMALL
from dtref.oracle.audit.report import Finding, Report, Severity, Status, Verdict
from dtref.oracle.audit.splits import Passed, Result
from dtref.trees import Rules


def summary(
    model: Model, rules: Rules, results: Iterable[Result | Passed | str], strict: bool
) -> Report:
    """A node that was judged has at least one result, if only an empty list of ties."""
    judged = np.zeros(len(model.tree.nodes), dtype=bool)
    listed: dict[int, Ties] = {}
    ties: dict[int, Callable[[int], Ties]] = {}
    found: list[Finding] = []
    unchecked = [f"splits and stops: {reason}" for reason in model.unjudged]
    unchecked += model.partial + model.unchecked
    if model.assumed:
        unchecked.append(
            f"the settings: they did not come with the tree, so {model.assumed.settings} were"
            " assumed; name the rules to hold it to them"
        )
    for result in results:
        if isinstance(result, str):
            unchecked.append(result)
        elif isinstance(result, Passed):
            judged[result.places] = True
            ties |= dict.fromkeys(result.places.tolist(), result.ties) if result.ties else {}
        elif isinstance(judgement := result[1], Finding):
            found.append(judgement)
        elif len(judgement) > 1:
            listed[int(result[0])] = judgement
        else:
            judged[result[0]] = True

    ties |= dict.fromkeys(listed, listed.__getitem__)
    statuses: list[Status] = ["optimal" if seen else "unchecked" for seen in judged.tolist()]
    for place in ties:
        statuses[place] = "tied"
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
    ruled_out = _ruled_out(model, found)
    for finding in found:
        if finding.kind == "stored-value" and finding.node in inherited:
            continue
        path = tree.path(finding.node)
        if finding.severity == "wrong" and (excuse := _excuse(model, finding, ruled_out)):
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


def _ruled_out(model: Model, found: list[Finding]) -> set[str]:
    """The kinds of finding for which the rest of the tree shows that no setting is to blame."""
    wrong = [finding for finding in found if finding.severity == "wrong"]
    sampled = any(f.kind == "stored-value" and f.node == 0 for f in wrong)
    kinds = set() if sampled else {"stored-value"}
    off = [finding for finding in wrong if finding.kind != "early-stop"]
    if model.assumed and [finding.kind for finding in off] == ["wrong-leaf"]:
        kinds |= {"wrong-leaf"} if _is_off_alone(model, off[0]) else set()
    return kinds


def _is_off_alone(model: Model, found: Finding) -> bool:
    """A rate or a penalty spares only one value, and a cap on steps holds back only the longest."""
    if model.tree.task != "regression" or found.score is None:
        return False
    leaves = (node for p, node in enumerate(model.tree.nodes) if p != found.node and not node.test)
    values: Any = [found.score, found.best_score, *{leaf.prediction for leaf in leaves}]
    step, due, *others = (abs(value - model.start) for value in values)
    return len(others) > 1 and not max(others) <= step < due


def _excuse(model: Model, finding: Finding, ruled_out: set[str]) -> str | None:
    """What dtref cannot see that would explain a finding."""
    too_small = finding.kind == "illegal-split" and finding.reason == TOO_SMALL
    kind = "too-small" if too_small else finding.kind
    if model.assumed and kind in model.assumed.causes and kind not in ruled_out:
        return f"an unseen setting could explain that, such as {model.assumed.causes[kind]}"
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
