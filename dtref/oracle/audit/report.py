"""What an audit finds."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Literal, TypeAlias

from attrs import field, frozen

from dtref.columns import Label
from dtref.exact import Exact
from dtref.trees import Rules, Tree
from dtref.trees.splits import Split
from dtref.trees.tree import Test

Verdict: TypeAlias = Literal["conforms", "faulty", "inconclusive"]
Severity: TypeAlias = Literal["wrong", "undecided", "convention", "rounding"]
"""A fault; something that could not be settled; a loss that the program's own rules cause; or a
loss within the bound for rounding."""
Status: TypeAlias = Literal["optimal", "tied", "unchecked"] | Severity
Kind: TypeAlias = Literal[
    "suboptimal-split",
    "illegal-split",
    "unrouted-rows",
    "early-stop",
    "late-stop",
    "wrong-leaf",
    "stored-value",
    "pruning",
]


@frozen
class Finding:
    """One thing at one node that is not exactly as the rules have it."""

    node: int
    kind: Kind
    severity: Severity
    reason: str
    """A sentence. It may quote the user's names and values."""
    path: tuple[tuple[Test, int], ...] = ()
    """The tests from the root, each with the branch taken."""
    chosen: Test | Label | None = None
    """The node's test or, at a leaf, its prediction."""
    best: tuple[Test | Label, ...] = ()
    """The right tests, or the right predictions. It is empty where the node should be a leaf."""
    measure: str = ""
    """What the scores are, such as "information gain"."""
    score: Exact | None = None
    best_score: Exact | None = None
    shortfall: Exact | None = None
    """How far `score` is from `best_score`."""
    splits: tuple[Split | None, Split | None] = (None, None)
    """The working for the chosen split and for the first of the best, where there are such."""


@frozen
class Report:
    """The verdict on a tree. Ties are not findings."""

    tree: Tree = field(repr=False)
    rules: Rules = field(repr=False)
    verdict: Verdict
    findings: tuple[Finding, ...]
    """The most serious first; then choices before stored figures; then from the root down."""
    unchecked: tuple[str, ...]
    """Whatever was not checked, each as a sentence."""
    statuses: tuple[Status, ...] = field(repr=False)
    """That of each node: its most serious finding, or else whether it was tied."""
    rounding_bound: Exact = field(repr=False)
    """A shortfall of at most this times the node's impurity is rounding."""
    _ties: Mapping[int, Callable[[int], tuple[Test | Label, ...]]] = field(repr=False, eq=False)

    @property
    def ok(self) -> bool:
        """Whether the tree conforms. An inconclusive audit is not `ok`."""
        return self.verdict == "conforms"

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        from dtref.present.report import report_text

        return report_text(self)

    def _repr_html_(self) -> str:
        from dtref.present.report import report_fragment

        return report_fragment(self)

    def ties(self, node: int) -> tuple[Test | Label, ...]:
        """At a tied node, every right test or class, the node's own among them."""
        return self._ties[node](node) if node in self._ties else ()

    @cached_property
    def counts(self) -> Mapping[Status, int]:
        """How many nodes have each status."""
        return Counter(self.statuses)
