"""Is this a right tree for this table?"""

from collections.abc import Iterator

from attrs import evolve

from dtref.errors import InputError
from dtref.formats.models import Model, read_model
from dtref.oracle.audit.contents import Claims
from dtref.oracle.audit.levels import Reached, levels
from dtref.oracle.audit.pruned import judge_stops
from dtref.oracle.audit.reference import against_reference
from dtref.oracle.audit.report import Finding, Report
from dtref.oracle.audit.rpart import rpart_pruning
from dtref.oracle.audit.splits import Passed, Result, Standard, judge_level, unrouted_rows
from dtref.oracle.audit.stored import impurity_scale, judge_stored
from dtref.oracle.audit.summary import summary
from dtref.trees import Rules, Table
from dtref.trees.frontier import Frontier
from dtref.trees.grow import Progress, share_done
from dtref.trees.presets import as_rules
from dtref.trees.table import checked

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
    model = read_model(tree, checked(table))
    if (chosen := model.rules if rules is None else rules) is None:
        raise InputError(
            "the tree does not say which rules grew it; name them, such as id3 or cart"
        )
    model, rules = model if rules is None else evolve(model, assumed=None), as_rules(chosen)
    if rules.pruning == "reduced-error":
        model = evolve(model, partial=(*model.partial, "stops: they rest on a validation table"))
    return summary(model, rules, _results(model, rules, screen, progress), strict)


def _results(
    model: Model, rules: Rules, screen: bool, progress: Progress | None
) -> Iterator[Result | Passed | str]:
    """Every judgement, and a sentence for each thing that was not checked."""
    table = model.table.seen_by(rules)
    standard, claims = Standard.of(rules, model.table, table, screen), Claims(model, table, rules)
    reshaped = rules.collapse or rules.pruning == "error-based"
    cut_back = rules.max_leaves is not None or rules.ccp_alpha is not None or model.complexity
    whole_tree = bool(reshaped or cut_back)
    reached: dict[int, Reached] = {}
    rounded, start, scale = False, Frontier.root(table), impurity_scale(claims)

    for level in levels(model.tree, table, rules):
        rounded |= level.frontier.rounded
        if progress:
            progress(share_done(level.frontier, start))
        if model.judge_leaves:
            yield from claims.predictions(level)
        yield from judge_stored(claims, level, scale)
        if not model.unjudged and not reshaped:
            yield from judge_level(level, standard, not whole_tree and rules.pruning == "none")
        elif not model.unjudged:
            yield from ((found.node, found) for found in unrouted_rows(level, rules).values())
        if not model.unjudged and whole_tree:
            reached |= level.nodes()

    if rounded:
        yield f"differences below 2^-{rules.weight_bits} of a row, where weights were rounded"
    if reached and reshaped:
        yield from against_reference(model.tree, reached, rules)
    elif reached and rules.pruning == "none":
        samples = {place: node.sample for place, node in reached.items()}
        found = (
            rpart_pruning(model.tree, samples, rules, model.complexity)
            if model.complexity
            else judge_stops(model.tree, samples, rules, screen)
        )
        yield from ((finding.node, finding) for finding in found)
