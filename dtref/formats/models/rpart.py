"""R's rpart, from the JSON that the function in export.R writes."""

import math
import re
from importlib.resources import files
from typing import Any

import numpy as np
from attrs import evolve

from dtref.columns import Column, encode
from dtref.errors import InputError
from dtref.exact import exact
from dtref.formats.files import parse_tree_text
from dtref.formats.models.model import Complexity, Model, Stored, binary
from dtref.trees import RPART, Cut, Groups, Node, Sample, Table, Tree
from dtref.trees.routes import matching
from dtref.trees.tree import Surrogate, Test

NAME = "rpart"
EXPORT_FUNCTION = files(__package__).joinpath("export.R").read_text()
"""The R function `dtref_export(fit, file)`."""


def recognises(data: object) -> bool:
    return isinstance(data, dict) and isinstance(data.get("rpart"), list)


def target_in(text: str) -> str | None:
    """The column that an exported model predicts, if the text is one and names it."""
    data = parse_tree_text(text) if re.match(r'\s*{\s*"rpart"', text) else None
    named = data.get("target") if isinstance(data, dict) and recognises(data) else None
    return str(named[0]) if isinstance(named, list) and len(named) == 1 else None


def read(data: Any, table: Table) -> Model:
    (method,), control = data["rpart"], {key: value for key, (value,) in data["control"].items()}
    if method not in ("class", "anova"):
        raise InputError(f"dtref reads rpart's methods class and anova, not {method}")
    levels = data["levels"] or {}
    table = _as_fitted(data, table)
    columns = {
        name: _typed(column, levels.get(name), name in data["ordered"])
        for name, column in zip(data["features"], table.features, strict=True)
    }
    table = evolve(table, features=tuple(columns.values()))
    information = method == "class" and data["parms"]["split"] == [2]
    rules = evolve(
        RPART,
        criterion="squared_error" if method == "anova" else "entropy" if information else "gini",
        categories="subset" if data["parms"] and len(data["parms"]["prior"]) > 2 else "by-mean",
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
        weight = binary(data["wt"][place])
        if data["var"][place] == "<leaf>":
            nodes.append(Node(prediction=said, weight=weight))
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
            Node(
                test, children, said, weight, surrogates=surrogates * bool(control["usesurrogate"])
            )
        )
        swapped |= {place} if sides[0] else set()

    unjudged = _unjudged(data, table)
    cp, (pruned,) = exact(control["cp"]), data["pruned_cp"]
    return Model(
        Tree(tuple(nodes), classes=tuple(data["classes"]), rules=rules),
        table,
        rules,
        Stored() if unjudged else Stored(data["n"], [node.weight for node in nodes]),
        unchecked=("the surrogates, apart from where they send the training rows",)
        * any(data["nsurrogate"]),
        unjudged=unjudged,
        judge_leaves=not unjudged,
        complexity=Complexity(
            cp,
            exact(pruned) if pruned > cp else cp,
            frozenset(swapped),
            int(control["maxsurrogate"]) * bool(control["usesurrogate"]),
            (control["surrogatestyle"],) if "surrogatestyle" in control else (0, 1),
        ),
    )


def _as_fitted(data: Any, table: Table) -> Table:
    """The columns and rows that rpart saw. They must give the figures of the model's root."""
    levels, classes = data["levels"] or {}, data["classes"]
    features = tuple(_with_gaps(_column(n, table), levels.get(n)) for n in data["features"])
    target = _with_gaps(table.target, classes)
    table = evolve(table, features=features, target=target if classes else target.as_numeric())

    # rpart drops the rows that lack every feature, unless they have weights. na.omit drops more.
    known = (table.records != table.missing_codes).sum(axis=1)
    labelled = table.target.codes != table.target.missing_code
    for least in (0, 1, len(features)):
        if np.count_nonzero(labelled & (known >= least)) == data["n"][0]:
            table = table.take(((known >= least) | ~labelled).nonzero()[0])
            break
    else:
        raise _another_table(
            f"it has {labelled.sum()} rows with a target, and the model {data['n'][0]}",
            "if the fit had a subset, give only those rows",
        )

    weight, root_value = float(data["wt"][0]), float(data["yval"][0])
    if not math.isclose(table.weight, weight, rel_tol=1e-6):
        raise _another_table(
            f"its rows weigh {float(table.weight):.7g}, and the model's {weight:.7g}",
            "give the weights of the fit",
        )
    target, advice = table.target, "if the formula transforms the target, give it transformed"
    if classes and (strange := matching(target, classes) < 0).any():
        label = target.labels[strange.argmax()]
        raise _another_table(f"the model has no class {label!r}", advice)
    if not classes and target.kind == "numeric":
        root = Sample.root(table)
        targets = target.doubles.take(target.codes.take(root.rows))
        mean = targets @ np.asarray(root.weights / table.total_weight, dtype=float)
        if abs(mean - root_value) > 1e-6 * abs(targets).max():
            raise _another_table(
                f"its mean target is {mean:.7g}, and the model's {root_value:.7g}", advice
            )
    return table


def _another_table(sign: str, advice: str) -> InputError:
    return InputError(f"this is not the table that the rpart model was fitted on: {sign}; {advice}")


def _column(term: str, table: Table) -> Column:
    """The column that a term of the formula names. read.csv turns "a b" into "a.b"."""
    own = {"".join(c if c.isalnum() or c == "_" else "." for c in n): n for n in table.names}
    own |= {name: name for name in table.names}
    bare = re.sub(r"^(?:as\.)?(?:factor|ordered)\(`?(.*?)`?\)$", r"\1", term)
    for name in (term, bare, bare.removeprefix("X")):
        if name in own:
            return table.column(own[name])
    if "(" in term:
        raise InputError(
            f"the model's formula computes the feature {term!r}; add a column of that name to the"
            " table"
        )
    return table.column(term)


def _with_gaps(column: Column, levels: list[str] | None) -> Column:
    """R's write.csv marks a gap as NA, so that is one unless the model has such a level."""
    if column.kind == "numeric" or "NA" not in column.labels or "NA" in (levels or ()):
        return column
    return encode([None if value == "NA" else value for value in column.values()], column.name)


def _typed(column: Column, levels: list[str] | None, ordered: bool) -> Column:
    """A factor is categorical. An ordered one is cut in its order, so its ranks stand for it."""
    if levels is None or not ordered:
        return column.as_numeric() if levels is None else column.as_categorical()
    ranks = matching(column, levels)
    if (ranks < 0).any():
        raise InputError(
            f"column {column.name!r} has a value that is no level of the model's factor"
        )
    codes = np.append(ranks, len(levels)).astype(np.int32)[column.codes]
    return Column(column.name, "numeric", np.arange(len(levels)), codes)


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
    places = matching(column, data["levels"][name]).tolist()  # R's level "4" is the table's 4.
    own = {place: column.labels[code] for code, place in enumerate(places)}
    groups = tuple(
        tuple(own.get(place, level) for place, (level, side) in enumerate(sides) if side == wanted)
        for wanted in (1, 3)
    )
    return Groups(column.name, groups), (0, 1)


def _unjudged(data: Any, table: Table) -> tuple[str, ...]:
    reasons = {
        "cost scales each feature's gain": data["costs"] != [0],
        "rows of zero weight count toward rpart's limits": len(table.rows) + table.unlabelled
        < len(table),
    }
    if data["rpart"] == ["class"]:
        tally = Sample.root(table).tally("classification")
        shares = np.zeros(len(data["classes"]))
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
