"""The trees that Weka's J48 and Id3 print, with or without the rest of the output around them."""

import re
import shlex
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import define, evolve, field

from dtref.columns import Column, encode
from dtref.errors import InputError
from dtref.exact import Rational, exact
from dtref.exact.real import approximate
from dtref.formats.models.model import Assumed, Model, Stored, binary
from dtref.trees import J48, WEKA_ID3, Cut, Groups, Node, Rules, Table, Tree, fit
from dtref.trees.routes import matching
from dtref.trees.tree import Test

NAME = "Weka"
_TITLE = re.compile(r"^[ \t]*(J48 (?:un)?pruned tree|Id3)[ \t]*\r?$", re.MULTILINE)
_AFTER = re.compile(
    r"^[ \t]*(?:(?:Number of Leaves|Size of the tree)\s*:|Time taken to \w+ model|===|```)",
    re.MULTILINE,
)
_WEIGHTS = re.compile(r" \((\d[\d.E]*)(?:/(\d[\d.E-]*))?\)$")
_BARE = re.compile(r"[^{\[\n][^{}\n]* (?:=|<=) [^\n]+|: [^\n]+ \([\d./E]+\)\s*(?:\n|$)")
"""How a tree begins: with a branch, or with its only leaf."""
_NUMERAL = re.compile(r"[-+]?\d*\.?\d+")
_LEAD = re.compile(r"\s*(?:```\w*\s*)?(?:-{5,}\s*)?")
_OPTIONS = re.compile(r"^[ \t]*(?:Options:|Scheme:.*?J48\b)(.*)$", re.MULTILINE)
_PRINTED = Fraction(1, 2_000_000)
"""Thresholds are printed to six decimals."""
_DEFAULTS = Assumed(
    "Weka's defaults",
    dict.fromkeys(("suboptimal-split", "early-stop", "late-stop", "too-small"), "-M")
    | {"pruning": "-C, -M, -S or -U"},
)


def recognises(data: object) -> bool:
    return isinstance(data, str) and bool(
        _TITLE.search(data) or _BARE.match(_LEAD.sub("", data, count=1))
    )


@define
class _Draft:
    feature: str = ""
    conditions: list[tuple[str, str]] = field(factory=list)
    children: list[int] = field(factory=list)
    leaf: str | None = None


def read(text: str, table: Table) -> Model:
    title = _TITLE.search(text)
    if len(_TITLE.findall(text)) > 1:
        raise InputError("the text holds several of Weka's trees; give one at a time")
    body = _LEAD.sub("", text[title.end() if title else 0 :], count=1)
    lines = [
        line.strip() for line in _AFTER.split(body, maxsplit=1)[0].splitlines() if line.strip()
    ]
    j48 = title[1] != "Id3" if title else any(map(_WEIGHTS.search, lines))
    rules, unjudged = _rules(text, title[1] if title else "") if j48 else (WEKA_ID3, [])

    drafts = _drafts(lines, table)
    nominal = {d.feature for d in drafts if d.conditions and d.conditions[0][0] == "="}
    features = tuple(c.as_categorical() if c.name in nominal else c for c in table.features)
    table = (
        evolve(table, features=features) if j48 else Table(features, table.target)
    )  # Id3 ignores weights.
    if (
        j48
        and table.weights is not None
        and not table.weights.all()
        and not table.is_categorical.all()
    ):
        unjudged.append("Weka lets a row of weight 0 offer a threshold, and dtref leaves it out")
    nodes, figures = [], np.full((2, len(drafts)), np.nan)
    for place, draft in enumerate(drafts):
        if draft.leaf is None:
            nodes.append(Node(_test(draft, table.column(draft.feature)), tuple(draft.children)))
            continue
        label = draft.leaf
        if j48 and (weights := _WEIGHTS.search(label)):
            label = label[: weights.start()]
            figures[:, place] = approximate(exact(weights[1])), approximate(exact(weights[2] or 0))
        nodes.append(Node(prediction=_category(label, table.target)))
    _check_target(nodes, table.target)
    if rules.pruning == "error-based" and rules.raising and not unjudged:
        nodes = _with_raised_thresholds(nodes, table, rules)
    tree = Tree(tuple(nodes), rules=rules)
    if any(why.startswith("-R") for why in unjudged):
        return Model(tree, table, rules, unjudged=tuple(unjudged), judge_leaves=False)
    stored = Stored(weight=figures[0], errors=figures[1])
    model = Model(tree, table, rules, stored, Fraction(501, 100_000), unjudged=tuple(unjudged))
    if not j48 or _OPTIONS.search(text):
        return model
    if "Time taken to test model" in text:  # The command prints its options, if it was given any.
        return evolve(model, unchecked=("the options: none are shown, so the defaults were taken",))
    return evolve(model, assumed=_DEFAULTS)


def _drafts(lines: list[str], table: Table) -> list[_Draft]:
    """A line is bars for its depth, a condition and, if the branch is a leaf, `: class`."""
    if len(lines) == 1 and lines[0].startswith(": "):
        return [_Draft(leaf=lines[0][2:])]
    names = "|".join(map(re.escape, sorted(table.names, key=len, reverse=True)))
    pattern = re.compile(rf"((?:\|\s+)*)({names}) (=|!=|<=|>) (.*)")
    drafts, path = [_Draft()], [0]
    for line in lines:
        if not (found := pattern.fullmatch(line)):
            raise InputError(f"this line of the tree tests no feature of the table: {line!r:.120}")
        depth, (feature, sign, rest) = found[1].count("|"), found.groups()[1:]
        if depth >= len(path) or drafts[path[depth]].feature not in ("", feature):
            raise InputError(
                f"this line of the tree does not follow from the one before: {line!r:.120}"
            )
        value, leaf = _value_and_leaf(rest, table.column(feature))
        parent = drafts[path[depth]]
        parent.feature = feature
        parent.conditions.append((sign, value))
        parent.children.append(len(drafts))
        path[depth + 1 :] = [len(drafts)] if leaf is None else []
        drafts.append(_Draft(leaf=leaf))
    if any(draft.leaf is None and not draft.children for draft in drafts):
        raise InputError("the printed tree is cut short: a branch has neither a class nor tests")
    return drafts


def _value_and_leaf(rest: str, column: Column) -> tuple[str, str | None]:
    """A category may itself hold `: `, so the longest that fits is taken."""
    categories = (column.declared or column.labels) if column.kind == "categorical" else ()
    fitting = [str(c) for c in categories if rest == str(c) or rest.startswith(f"{c}: ")]
    value = max(fitting, key=len, default=rest.partition(": ")[0])
    return value, rest[len(value) + 2 :] or None


def _category(printed: str, column: Column) -> str:
    """Weka's reader of CSV strips single quotes and, among words, turns 2 into `2.0`."""
    if column.kind == "numeric" or printed in column.code_of:
        return printed
    if (quoted := "'" + printed.replace("'", "\\'") + "'") in column.code_of:
        return quoted
    alike = (
        c for c in map(str, column.labels) if _NUMERAL.fullmatch(c) and _NUMERAL.fullmatch(printed)
    )
    return next((c for c in alike if float(c) == float(printed)), printed)


def _check_target(nodes: list[Node], target: Column) -> None:
    said = sorted({str(node.prediction) for node in nodes if not node.test} - {"null"})
    classes: list[Any] = [*(target.declared or ()), *map(target.value, range(len(target.levels)))]
    if len(said) > 1 and (matching(encode(said), classes) < 0).all():
        raise InputError(
            f"the tree predicts classes such as {said[0]!r}, and the target {target.name!r} has"
            " none of them; name the column that Weka predicted"
        )


def _test(draft: _Draft, column: Column) -> Test:
    signs, values = zip(*draft.conditions, strict=True)
    if signs == ("<=",):
        raise InputError(f"the printed tree is cut short: {column.name!r} has no branch for >")
    if signs == ("<=", ">") and values[0] == values[1] and column.kind == "numeric":
        return Cut(column.name, _training_value(exact(values[0]), column))
    values = tuple(_category(value, column) for value in values)
    if signs == ("=", "!="):
        others = (str(label) for label in column.labels if str(label) != values[0])
        return Groups(column.name, ((values[0],), tuple(others)))
    if set(signs) != {"="} or len(set(values)) < len(values):
        raise InputError(
            f"the tree's branches on {column.name!r} do not fit that {column.kind} column"
        )
    return Groups(column.name, tuple((value,) for value in values))


def _training_value(printed: Rational, column: Column) -> Rational:
    """The largest value that a rounded threshold may send left. Weka allows it 1e-6 of slack."""
    below = column.rank(printed + _PRINTED + J48.tolerance) - 1
    return (
        column.number(below)
        if below >= 0 and column.number(below) >= printed - _PRINTED
        else printed
    )


def _with_raised_thresholds(nodes: list[Node], table: Table, rules: Rules) -> list[Node]:
    """Where six decimals fit several values, take the threshold of the right tree if it fits too.

    A test's own rows are never that close to either side of it, but raising brings it others.
    """

    def lowest(cut: Cut) -> Rational:
        return Fraction(cut.threshold) - 2 * _PRINTED - J48.tolerance

    def blurred(test: Test | None) -> bool:
        if not isinstance(test, Cut):
            return False
        rank = table.column(test.feature).rank
        return rank(Fraction(test.threshold)) - rank(lowest(test), strict=True) > 1

    if not any(blurred(node.test) for node in nodes):
        return nodes
    right, nodes, pairs = fit(table, rules).nodes, list(nodes), [(0, 0)]
    for place, twin in pairs:  # They grow as children are found.
        ours, theirs = right[twin].test, nodes[place].test
        if ours and theirs and (ours.feature, ours.arity) == (theirs.feature, theirs.arity):
            pairs += zip(nodes[place].children, right[twin].children, strict=True)
            if isinstance(ours, Cut) and isinstance(theirs, Cut):
                fits = lowest(theirs) <= ours.threshold <= theirs.threshold
                nodes[place] = evolve(nodes[place], test=ours if fits else theirs)
    return nodes


def _rules(text: str, title: str) -> tuple[Rules, list[str]]:
    """The rules, from the line of options if the output has one."""
    line = _OPTIONS.search(text)
    words: list[Any] = shlex.split(line[1]) if line else []
    after = dict(pairwise(words))
    rules = evolve(
        J48,
        pruning="none" if "unpruned" in title or "-U" in words else "error-based",
        min_leaf=after.get("-M", 2),
        confidence=binary(np.float32(after.get("-C", 0.25))),
        raising="-S" not in words,
    )
    others = {
        "-R": "-R grows on a random part of the rows",
        "-B": "-B splits categories in two, by rules of its own",
        **{
            flag: f"{flag} belongs to a later Weka"
            for flag in ("-O", "-J", "-doNotMakeSplitPointActualValue")
        },
    }
    return rules, [why for flag, why in others.items() if flag in words]
