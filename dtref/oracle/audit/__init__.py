"""Is this a right tree for this table?"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import get_args

from attrs import evolve

from dtref.errors import InputError
from dtref.formats.models import Model, read_model
from dtref.oracle.audit import pruned
from dtref.oracle.audit.contents import Claims
from dtref.oracle.audit.judge import Hearing, Ties, rounding_bound
from dtref.oracle.audit.levels import levels
from dtref.oracle.audit.reference import Reached, against_reference
from dtref.oracle.audit.report import Finding, Report, Severity, Status, Verdict
from dtref.oracle.audit.rpart import rpart_pruning
from dtref.oracle.audit.splits import Result, Standard, judge_level
from dtref.trees import Rules, Table
from dtref.trees.frontier import Frontier
from dtref.trees.grow import Progress, share_done
from dtref.trees.presets import as_rules

__all__ = ["Finding", "Report", "audit"]


def audit(
    tree: object,
    table: Table,
    rules: Rules | str | None = None,
    *,
    strict: bool = False,
    screen: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Judge a tree node by node: its splits, its stops and its leaves. Any tied choice passes.

    `tree` is a `Tree`, a tree document, a nested dict, another program's model, or the path of a
    file that holds one. Rules may be left out if it brings its own. A loss within the bound for
    rounding passes unless `strict` is set.

    >>> table = Table.of({"a": [0, 0, 1, 1], "b": [0, 1, 0, 0], "y": list("nnyy")}, "y")
    >>> audit({"a": {0: "n", 1: "y"}}, table, "id3").ok
    True
    >>> audit({"b": {0: {"a": {0: "n", 1: "y"}}, 1: "n"}}, table, "id3").findings[0].reason
    'another split scores higher'
    """
    if not isinstance(table, Table):
        raise InputError(f"the table must be a dtref.Table, not a {type(table).__name__}")
    model = read_model(tree, table)
    if (chosen := model.rules if rules is None else rules) is None:
        raise InputError(
            "the tree does not say which rules grew it; name them, such as id3 or cart"
        )
    rules = as_rules(chosen)
    if rules.pruning == "reduced-error":
        model = evolve(model, partial=(*model.partial, "stops: they rest on a validation table"))
    notes: list[str] = []
    results = list(_results(model, rules, screen, progress, notes))
    return _report(model, rules, results, notes, strict)


def _results(
    model: Model, rules: Rules, screen: bool, progress: Progress | None, notes: list[str]
) -> Iterator[Result]:
    """Every judgement. A node that was judged has at least one, if only an empty list of ties."""
    tree, table = model.tree, model.table.seen_by(rules)
    standard, claims = Standard.of(rules, model.table, screen), Claims(model, table, rules)
    reshaped = rules.collapse or rules.pruning == "error-based"
    limited = rules.max_leaves is not None
    priced = rules.ccp_alpha is not None or model.complexity is not None
    local_stops = not (limited or priced or rules.pruning == "reduced-error")
    reached: dict[int, Reached] = {}
    rounded, start = False, Frontier.root(table)

    for level in levels(tree, table, rules):
        frontier, rounded = level.frontier, rounded or level.frontier.rounded
        if progress:
            progress(share_done(frontier, start))
        if model.judge_leaves:
            yield from claims.leaves(level)
        yield from claims.stored(level)
        if model.unjudged:
            continue
        if not reshaped:
            yield from ((place, ()) for place in level.places.tolist())
            yield from judge_level(level, standard, local_stops)
        for node, place in enumerate(level.places.tolist() if reshaped or not local_stops else ()):
            feature = table.names[level.features[node]] if level.features[node] >= 0 else None
            reached[place] = Reached(frontier.sample(node), feature, level.branches_at(node))

    if rounded:
        notes.append(
            f"differences below 2^-{rules.weight_bits} of a row: fractional weights were rounded"
            " there"
        )
    if model.unjudged:
        return
    samples = {place: node.sample for place, node in reached.items()}
    found: Iterable[Finding] = ()
    if reshaped:
        yield from against_reference(tree, reached, rules)
    elif rules.pruning == "reduced-error":
        return
    elif model.complexity is not None:
        found, unsettled = rpart_pruning(tree, samples, rules, model.complexity)
        if unsettled:
            notes.append(
                f"the stops at nodes {unsettled}, which rest on surrogates that rpart does not keep"
            )
    elif priced:
        found = pruned.cost_complexity(tree, samples, rules)
        if limited:  # The leaves that pruning took out count toward the limit, and cannot be seen.
            reason = "pruning alone does not explain this leaf, though the limit on leaves may"
            found = (
                (
                    evolve(f, severity="undecided", reason=reason)
                    if not tree.nodes[f.node].children and f.severity == "wrong"
                    else f
                )
                for f in found
            )
    elif limited:
        hearings = {
            place: Hearing.of(place, sample, rules, screen) for place, sample in samples.items()
        }
        found = pruned.leaf_limit(tree, hearings, rules)
    yield from ((finding.node, finding) for finding in found)


def _report(
    model: Model, rules: Rules, results: list[Result], notes: list[str], strict: bool
) -> Report:
    tree, gravity = model.tree, get_args(Severity)
    statuses: list[Status] = ["unchecked"] * len(tree.nodes)
    ties: dict[int, Callable[[], Ties]] = {}
    findings = []
    for place, result in results:
        if isinstance(result, Finding):
            node = tree.nodes[place]
            if (
                model.binned
                and result.severity == "wrong"
                and result.kind in ("suboptimal-split", "early-stop")
            ):
                result = evolve(
                    result,
                    severity="undecided",
                    reason="there is a better split, which binning may have put out of reach",
                )
            findings.append(
                evolve(result, path=tree.path(place), chosen=node.test or node.prediction)
            )
        elif callable(result) or len(result) > 1:
            statuses[place], ties[int(place)] = (
                "tied",
                result if callable(result) else partial(tuple, result),
            )
        elif statuses[place] == "unchecked":
            statuses[place] = "optimal"
    findings.sort(
        key=lambda finding: (gravity.index(finding.severity), len(finding.path), finding.node)
    )
    for finding in reversed(findings):
        statuses[finding.node] = finding.severity

    unchecked = [
        *(f"splits and stops: {why}" for why in model.unjudged),
        *model.partial,
        *model.unchecked,
        *notes,
    ]
    if (count := statuses.count("unchecked")) and not model.unjudged:
        unchecked.append(
            f"{count} of {len(statuses)} nodes, which no training row reaches or which lie under a"
            " fault"
        )
    severities = {finding.severity for finding in findings}
    verdict: Verdict = "conforms"
    if "wrong" in severities or (strict and "rounding" in severities):
        verdict = "faulty"
    elif "undecided" in severities or model.unjudged or model.partial:
        verdict = "inconclusive"
    return Report(
        tree,
        rules,
        verdict,
        tuple(findings),
        tuple(unchecked),
        tuple(statuses),
        rounding_bound(rules),
        ties,
    )
