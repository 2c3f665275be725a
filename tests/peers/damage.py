"""A peer's tree must pass as it is, and fail with one split, stop or leaf damaged."""

from attrs import evolve

import dtref
from dtref.formats.models import read_model
from dtref.formats.models.model import Stored
from dtref.oracle.audit.levels import levels
from dtref.trees import Cut, Groups, Node


def replaced(model, place, node):
    """The model with one node changed. Its stored figures go, so they cannot give that away."""
    nodes = [*model.tree.nodes[:place], node, *model.tree.nodes[place + 1 :]]
    kept = [old for old, _ in evolve(model.tree, nodes=tuple(nodes)).walk()]
    new = {old: number for number, old in enumerate(kept)}
    nodes = [evolve(nodes[p], children=tuple(new[c] for c in nodes[p].children)) for p in kept]
    model = evolve(model, tree=evolve(model.tree, nodes=tuple(nodes)), stored=Stored())
    if model.complexity:
        swapped = frozenset(new[p] for p in model.complexity.swapped if p in new)
        model = evolve(model, complexity=evolve(model.complexity, swapped=swapped))
    return model


def damaged(model):
    """The model with a wrong leaf; with its root cut off; and with a worse split at the root."""
    tree, table = model.tree, model.table.seen_by(model.rules)
    root = tree.nodes[0]
    level = next(level for level in levels(tree, table, model.rules) if min(level.features) < 0)
    leaf = level.features.argmin()
    place, rows = level.places[leaf], level.frontier.sample(leaf)
    tally = rows.tally(model.rules.task)
    if model.rules.task == "regression":
        yield "leaf", replaced(model, place, Node(prediction=tally.values[-1] + 1))
    elif min(tally.counts) < max(tally.counts):
        rarest = tally.values[tally.counts.index(min(tally.counts))]
        yield "leaf", replaced(model, place, Node(prediction=rarest))
    if root.test is None:
        return

    whole = dtref.fit(table, evolve(model.rules, max_depth=0, max_leaves=None))
    yield "stop", replaced(model, 0, Node(prediction=whole.nodes[0].prediction))
    column = table.column(root.test.feature)
    if isinstance(root.test, Cut):
        rank = column.rank(root.test.threshold) if root.test.threshold < float("inf") else 0
        far = 0 if 2 * rank > len(column.levels) else len(column.levels) - 2
        test = evolve(root.test, threshold=column.number(far), strict=False)
        if len(column.levels) <= 3:
            test = evolve(test, threshold=column.number(0) - 1)
    else:
        everything = tuple(value for group in root.test.groups for value in group)
        test = Groups(column.name, (everything, *[()] * (root.test.arity - 1)), root.test.missing)
    yield "split", replaced(model, 0, evolve(root, test=test))


def assert_judged_rightly(source, table):
    report = dtref.audit(source, table)
    assert report.ok, (report.findings[:2], report.unchecked)
    for kind, model in damaged(read_model(source, table)):
        assert dtref.audit(model, table).verdict == "faulty", f"a damaged {kind} passed"
    return report
