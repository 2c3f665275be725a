"""Judging a tree that C4.5's pruning has reshaped.

A raised test was chosen on fewer rows than it now sees, so it need not be the best where it stands.
Such a tree is compared with the one that dtref grows and prunes from the same rows.
"""

from collections.abc import Iterator, Mapping
from functools import cache

from attrs import evolve

from dtref.oracle.audit.judge import Hearing, judge_split, judge_stop
from dtref.oracle.audit.levels import Reached
from dtref.oracle.audit.partitions import same_rows
from dtref.oracle.audit.report import Finding
from dtref.oracle.audit.splits import Result
from dtref.trees import Rules, Sample, Tree
from dtref.trees.decide import right_tests
from dtref.trees.fit import pruned
from dtref.trees.frontier import Frontier
from dtref.trees.grow import grow
from dtref.trees.screen import decide_best


def against_reference(tree: Tree, nodes: Mapping[int, Reached], rules: Rules) -> Iterator[Result]:
    """A result for each node down to the first differences."""

    def reference(sample: Sample) -> Tree:
        return pruned(grow(Frontier.of([sample]), rules), sample, rules)[0]

    raising = rules.pruning == "error-based" and rules.raising
    tied_below = cache(
        lambda place: bool(rules.max_leaves) or _has_ties(nodes[place].sample, rules, raising)
    )

    def doubted(found: Finding) -> Finding:
        """Weka's order of ties is one of its rules. Under others, any order is right.

        With raising, a tie anywhere counts: a node may have been grown on other rows than it has.
        So it does with a limit on leaves, which all nodes share.
        """
        if rules.tolerance or not tied_below(0 if raising or rules.max_leaves else found.node):
            return found
        reason = f"{found.reason}, unless ties were broken otherwise"
        return evolve(found, severity="undecided", reason=reason)

    waiting = [(0, reference(nodes[0].sample), 0)]
    while waiting:
        place, model, twin = waiting.pop()
        node, children, expected = nodes[place], tree.nodes[place].children, model.nodes[twin]
        sample, test = node.sample, expected.test
        if node.feature is None and test is None:
            yield place, ()
        elif node.feature and test and same_rows(sample, test, node.feature, node.branches):
            yield place, ()
            pairs = set(zip(node.branches.tolist(), sample.branches(test).tolist(), strict=True))
            waiting += [
                (children[a], model, expected.children[b])
                for a, b in pairs
                if a >= 0 and children[a] in nodes
            ]
        else:
            hearing = Hearing.of(place, sample, rules)
            judgement = (
                judge_split(hearing, node.feature, node.branches)
                if node.feature
                else judge_stop(hearing)
            )
            if node.feature and isinstance(judgement, Finding) and judgement.severity == "wrong":
                may_be_raised = raising and judgement.kind != "illegal-split"
                yield place, doubted(judgement) if may_be_raised else judgement
            elif node.feature and any(test == split.test for split in hearing.decision.best):
                yield place, judgement  # A tie, or rounding: each child starts afresh.
                waiting += [
                    (child, reference(nodes[child].sample), 0)
                    for child in children
                    if child in nodes
                ]
            else:
                reason = (
                    "pruning leaves a leaf here"
                    if test is None
                    else "pruning leaves another test here"
                    if node.feature
                    else "it is a leaf, but pruning keeps a split here"
                )
                found = Finding(place, "pruning", "wrong", reason, best=(test,) if test else ())
                yield place, doubted(found)


def _has_ties(sample: Sample, rules: Rules, raising: bool) -> bool:
    """Whether growing from here meets tied splits that differ. Once raised, any two may."""
    waiting = [sample]
    while waiting:
        rows = waiting.pop()
        tests = right_tests(decide_best(rows, rules), rows, rules)
        if first := next(tests, None):
            branches = rows.branches(first)
            if any(raising or not same_rows(rows, t, t.feature, branches) for t in tests):
                return True
            waiting += filter(len, rows.divide(branches, first.arity, rules))
    return False
