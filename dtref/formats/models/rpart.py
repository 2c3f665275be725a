"""R's rpart, from the JSON that the function in export.R writes."""

from importlib.resources import files
from typing import Any

import numpy as np
from attrs import evolve

from dtref.columns import Column, encode
from dtref.errors import InputError
from dtref.exact import exact
from dtref.formats.models.model import Complexity, Model, Stored, binary
from dtref.trees import RPART, Cut, Groups, Node, Sample, Table, Tree
from dtref.trees.routes import matching
from dtref.trees.tree import Surrogate, Test

NAME = "rpart"
EXPORT_FUNCTION = files(__package__).joinpath("export.R").read_text()
"""The R function `dtref_export(fit, file)`."""


def recognises(data: object) -> bool:
    return isinstance(data, dict) and isinstance(data.get("rpart"), list)


def read(data: Any, table: Table) -> Model:
    (method,), control = data["rpart"], {key: value for key, (value,) in data["control"].items()}
    if method not in ("class", "anova"):
        raise InputError(f"dtref reads rpart's methods class and anova, not {method}")
    levels = data["levels"] or {}
    columns = {
        name: _column(name, table, levels.get(name), name in data["ordered"])
        for name in data["features"]
    }
    table = _without_blank_rows(evolve(table, features=tuple(columns.values())))
    information = method == "class" and data["parms"]["split"] == [2]
    rules = evolve(
        RPART,
        criterion="squared_error" if method == "anova" else "entropy" if information else "gini",
        missing="majority" if control["usesurrogate"] == 2 and control["maxsurrogate"] else "stay",
        min_split_rows=max(2, int(control["minsplit"])),
        min_leaf_rows=max(1, int(control["minbucket"])),
        max_depth=int(control["maxdepth"]),
        ccp_cost="errors" if method == "class" else "impurity",
    )

    place_of = {number: place for place, number in enumerate(data["node"])}
    nodes, swapped, row = [], set(), 0
    for place, number in enumerate(data["node"]):
        value = data["yval"][place]
        said = data["classes"][value - 1] if method == "class" else binary(value)
        if data["var"][place] == "<leaf>":
            nodes.append(Node(prediction=said))
            continue
        test, sides = _test(data, row, columns)
        row += 1 + data["ncompete"][place]
        stand_ins = [_test(data, row + n, columns) for n in range(data["nsurrogate"][place])]
        row += len(stand_ins)
        surrogates = tuple(
            Surrogate(other, tuple(map(sides.index, its))) for other, its in stand_ins
        )
        children = tuple(place_of[2 * number + side] for side in sides)
        nodes.append(
            Node(test, children, said, surrogates=surrogates * bool(control["usesurrogate"]))
        )
        swapped |= {place} if sides[0] else set()

    unjudged = _unjudged(data, table)
    cp = exact(control["cp"])
    return Model(
        Tree(tuple(nodes), classes=tuple(data["classes"]), rules=rules),
        table,
        rules,
        {}
        if unjudged
        else {
            p: Stored(n, binary(w))
            for p, (n, w) in enumerate(zip(data["n"], data["wt"], strict=True))
        },
        unchecked=("the choice of surrogates, which are followed as they stand",)
        * any(data["nsurrogate"]),
        unjudged=unjudged,
        judge_leaves=not unjudged,
        complexity=Complexity(
            cp,
            max(cp, exact(*data["pruned_cp"])) if cp >= 0 or data["pruned_cp"][0] > 0 else cp,
            frozenset(swapped),
        ),
    )


def _column(name: str, table: Table, levels: list[str] | None, ordered: bool) -> Column:
    """A factor is categorical. An ordered one is cut in its order, so its ranks stand for it."""
    dotted = {
        "".join(c if c.isalnum() or c == "_" else "." for c in own): own for own in table.names
    }
    known = (
        name if name in table.names else dotted.get(name, dotted.get(name.removeprefix("X"), name))
    )
    column = table.column(known)  # R's read.csv turns "petal width" into "petal.width".
    if "NA" in column.labels and "NA" not in (levels or ()):  # As R's write.csv marks a gap.
        values = (None if value == "NA" else value for value in column.values())
        column = encode(list(values), column.name)
    if levels is None or not ordered:
        return column.as_numeric() if levels is None else column.as_categorical()
    ranks = matching(column, levels)
    if (ranks < 0).any():
        raise InputError(
            f"column {column.name!r} has a value that is no level of the model's factor"
        )
    codes = np.append(ranks, len(levels)).astype(np.int32)[column.codes]
    return Column(column.name, "numeric", np.arange(len(levels)), codes)


def _without_blank_rows(table: Table) -> Table:
    """rpart drops the rows in which every feature is missing."""
    kept = (table.records != table.missing_codes).any(axis=1)
    return table if kept.all() else table.take(kept.nonzero()[0])


def _test(data: Any, row: int, columns: dict[str, Column]) -> tuple[Test, tuple[int, int]]:
    """The test in a row of `splits`, and rpart's side, 0 for left, for each of its branches."""
    name, (kind, index) = data["split_var"][row], data["splits"][row]
    column = columns[name]
    if abs(kind) == 1:
        return Cut(column.name, binary(index), strict=True), (0, 1) if kind < 0 else (1, 0)
    sides = list(zip(data["levels"][name], data["csplit"][index - 1], strict=False))
    if column.kind == "numeric":
        first = [side == sides[0][1] for _, side in sides].index(False)
        return Cut(column.name, first, strict=True), (0, 1) if sides[0][1] == 1 else (1, 0)
    groups = tuple(tuple(level for level, side in sides if side == wanted) for wanted in (1, 3))
    return Groups(column.name, groups), (0, 1)


def _unjudged(data: Any, table: Table) -> tuple[str, ...]:
    reasons = {
        "cost scales each feature's gain": data["costs"] != [0],
        "rows of zero weight count toward rpart's limits": len(table.rows) + table.unlabelled
        < len(table),
    }
    if data["rpart"] == ["class"]:
        tally = Sample.root(table).tally("classification")
        shares = np.zeros(len(data["classes"]) + 1)
        shares[matching(table.target, data["classes"])] = [
            count / tally.weight for count in tally.counts
        ]
        loss = np.array(data["parms"]["loss"], dtype=float)
        plain = np.array_equal(loss, 1 - np.eye(len(loss)))
        priors = np.array(data["parms"]["prior"], dtype=float)
        reasons["a loss matrix reweights the classes"] = not plain
        reasons["the priors are not the table's class shares"] = not np.allclose(
            priors, shares[: len(priors)], 1e-9, 0
        )
    return tuple(reason for reason, applies in reasons.items() if applies)
