"""The worked solution: one record, for every format."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from attrs import field, frozen

from dtref.errors import InputError
from dtref.formats.document import split_json, to_document
from dtref.formats.nested import to_nested
from dtref.formats.values import Json, label_json, number_json
from dtref.present.defaults import default_rules, rules_line
from dtref.present.html import as_fragment, as_html
from dtref.present.latex import as_latex
from dtref.present.markdown import as_markdown
from dtref.present.outline import showing, to_if_then, to_text
from dtref.present.page import Block, Heading, Page, Paragraph, Pictures, Verbatim
from dtref.present.picture import MOST_NODES, to_svg
from dtref.present.pruning import pruning_blocks, step_json
from dtref.present.steps import NodeWriter
from dtref.present.text import as_text
from dtref.present.words import Style, reading, size, tree_notes
from dtref.present.working import Working, workings
from dtref.trees import Groups, Rules, Table, Tree
from dtref.trees.fit import fit_with_steps
from dtref.trees.grow import Progress
from dtref.trees.presets import as_rules
from dtref.trees.prune import Step
from dtref.trees.splits import Split

SMALL_TREE, TOP_LEVELS = 40, 3
"""A tree with more nodes than the first is worked out for so many levels, unless more is asked."""


@frozen(eq=False)
class Solution:
    """How a tree was grown and pruned. It prints as text, and a notebook shows it as a page."""

    table: Table = field(repr=False)
    grown: Tree = field(repr=False)
    """The tree before pruning. The working and the pruning steps use its node numbers."""
    tree: Tree = field(repr=False)
    nodes: tuple[Working, ...] = field(repr=False)
    pruning: tuple[Step, ...] = field(repr=False)
    style: Style
    rules_line: str

    def text(self) -> str:
        return as_text(self.page())

    def markdown(self) -> str:
        return as_markdown(self.page())

    def latex(self) -> str:
        """A whole document."""
        return as_latex(self.page())

    def html(self) -> str:
        """A whole page, with its pictures inside."""
        return as_html(self.page())

    def __str__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return as_fragment(self.page())

    def json(self) -> dict[str, Json]:
        return {
            "nodes": [_working_json(working) for working in self.nodes],
            "pruning": [step_json(step) for step in self.pruning],
            "tree": to_document(self.tree),
        }

    def page(self) -> Page:
        return Page(f"A decision tree for {self.table.target.name}, step by step", self._blocks())

    def _blocks(self) -> Iterator[Block]:
        yield Paragraph(reading(self.table))
        yield Paragraph(self.rules_line)
        yield Paragraph(
            "Each figure is rounded from its exact value, so its last digit may differ from what"
            " the rounded figures before it give."
        )
        yield from map(Paragraph, tree_notes(self.table, self.grown))
        top = None if len(self.grown.nodes) <= SMALL_TREE else TOP_LEVELS
        digits = self.style.digits
        yield Pictures(lambda: [to_svg(self.grown, levels=top, most=SMALL_TREE, digits=digits)])
        for working in self.nodes:
            yield from NodeWriter(working, self.style).blocks()
        if len(self.nodes) < len(self.grown.nodes):
            yield Paragraph(
                f"That is the working for {len(self.nodes):,} of {len(self.grown.nodes):,} nodes."
                " Ask for others with --node N, --levels N or --all."
            )
        if self.pruning:
            assert self.grown.rules is not None
            yield Heading("Pruning")
            if any(step.action != "keep" for step in self.pruning):
                yield Paragraph(f"The tree as grown: {size(self.grown)}.")
                yield self._picture(self.grown)
            yield from pruning_blocks(self.grown, self.pruning, self.grown.rules, self.style)
        yield Heading("The tree")
        renumbered = " Its nodes are numbered afresh." * (
            len(self.tree.nodes) < len(self.grown.nodes)
        )
        yield Paragraph(f"{size(self.tree)}.{renumbered}")
        yield self._picture(self.tree)
        if len(self.tree.nodes) <= SMALL_TREE or self.style.full:
            yield Heading("As rules", 3)
            yield Verbatim(to_if_then(self.tree, digits=self.style.digits))
        if len(self.tree.nodes) <= SMALL_TREE and _is_plain(self.tree):
            yield Heading("As a nested dict", 3)
            yield Verbatim(repr(to_nested(self.tree)))

    def _picture(self, tree: Tree) -> Pictures:
        full, digits = self.style.full, self.style.digits
        text = to_text(tree, most=None if full else 2 * SMALL_TREE, digits=digits)
        most = None if full else MOST_NODES
        return Pictures(lambda: [to_svg(tree, most=most, digits=digits)], Verbatim(text))


def _is_plain(tree: Tree) -> bool:
    """Whether a tree's nested dict holds nothing but literals."""
    tests = (node.test for node in tree.nodes if isinstance(node.test, Groups))
    values = (value for test in tests for group in test.groups for value in group)
    return tree.task == "classification" and Fraction not in map(type, values)


def explain(
    table: Table,
    rules: Rules | str | None = None,
    *,
    validation: Table | None = None,
    nodes: Iterable[int] = (),
    levels: int | None = None,
    digits: int = 4,
    exact: bool = False,
    full: bool = False,
    progress: Progress | None = None,
) -> Solution:
    """The worked solution for a table. Without rules, it takes the textbook ones that suit it.

    It covers a small tree whole and a large one's top three levels; or else the given `nodes`, or
    so many `levels` from them or from the root. `exact` adds closed forms; `full` shortens nothing.

    >>> solution = explain(Table.of({"x": [0, 0, 1], "y": ["a", "b", "b"]}, "y"), "id3")
    >>> "Gain(x) = 0.9183 − 0.6667 = 0.2516" in solution.text()
    True
    """
    if digits < 0 or (levels is not None and levels < 1):
        raise InputError("digits must be at least 0, and levels at least 1")
    chosen, reason = default_rules(table) if rules is None else (as_rules(rules), None)
    grown, tree, steps = fit_with_steps(table, chosen, validation, progress=progress)
    chosen = grown.rules or chosen
    places = _places(grown, list(nodes), levels, full)
    found = tuple(workings(table, grown, chosen, places))
    return Solution(
        table, grown, tree, found, steps, Style(digits, exact, full), rules_line(chosen, reason)
    )


def _places(tree: Tree, nodes: list[int], levels: int | None, full: bool) -> set[int]:
    """The nodes to work out."""
    most = None
    if levels is None and nodes:
        levels = 1
    elif levels is None and not full and len(tree.nodes) > SMALL_TREE:
        levels, most = TOP_LEVELS, SMALL_TREE // 2
    below = None if levels is None else levels - 1
    return {place for start in nodes or [0] for place in showing(tree, start, below, most)}


def _working_json(working: Working) -> Json:
    decision = working.decision
    return {
        "node": working.place,
        "values": [label_json(value) for value in decision.tally.values],
        "counts": [number_json(count) for count in decision.tally.counts],
        "impurity": number_json(decision.impurity),
        "stop": decision.stop,
        "best": [split_json(split.test) for split in decision.best],
        "complete": working.complete,
        "candidates": [_split_json(s) for c in decision.contests for s in working.candidates(c)],
    }


def _split_json(split: Split) -> Json:
    names = ("unknown", "before", "after", "penalty", "gain", "information", "score")
    return {
        **split_json(split.test),
        "weights": [number_json(branch.weight) for branch in split.branches],
        **{name: number_json(getattr(split, name)) for name in names},
    }
