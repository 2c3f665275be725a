"""The vectors with every acceptable answer, as JSON for programs in any language."""

import json
import os
from pathlib import Path

from attrs import evolve

from dtref.columns import Column
from dtref.errors import InputError
from dtref.exact.real import approximate
from dtref.formats.files import write_whole
from dtref.formats.values import number_json
from dtref.oracle.check.cases import FitCase, MeasureCase, Message, plain
from dtref.oracle.check.values import expected
from dtref.oracle.check.vectors import Vector, vectors
from dtref.oracle.diagnosis.scene import halves
from dtref.trees import PRESETS, Cut, Decision, Rules, Sample, Tree, decide, fit
from dtref.trees.cuts import has_thresholds
from dtref.trees.decide import allowed_tests
from dtref.trees.groupings import as_test, is_multiway, large_enough, parts_by_value
from dtref.trees.tree import Test

FORMAT = "dtref-vectors/1"
SCHEMA = "schema.json"


def write_vectors(folder: str | os.PathLike[str]) -> dict[str, int]:
    """Write a file for each preset, one for the measures, and the schema. Count each's vectors."""
    files: dict[str, list[Message]] = {}
    for vector in vectors():
        files.setdefault(f"{vector.rules or 'measures'}.json", []).append(vector_json(vector))
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {os.fspath(folder)}: {error.strerror}") from None
    write_whole(Path(folder, SCHEMA), Path(__file__).with_name(SCHEMA).read_bytes())
    for name, entries in files.items():
        lines = ",\n".join(json.dumps(e, ensure_ascii=False, allow_nan=False) for e in entries)
        text = f'{{"$schema": "{SCHEMA}", "format": "{FORMAT}", "vectors": [\n{lines}\n]}}\n'
        write_whole(Path(folder, name), text.encode())
    return {name: len(entries) for name, entries in files.items()}


def vector_json(vector: Vector) -> Message:
    case = vector.case
    about: Message = {
        "name": vector.name,
        "kind": vector.kind,
        "catches": vector.catches,
        "extreme": vector.extreme,
        "needs": sorted(case.needs),
        "request": case.request(),
    }
    if isinstance(case, MeasureCase):
        right = expected(case)
        value = "inf" if isinstance(right.value, float) else number_json(right.value)
        return about | {"value": value, "tolerance": right.slack}
    assert vector.rules is not None
    return about | {"rules": vector.rules, "nodes": right_nodes(case, PRESETS[vector.rules])}


def right_nodes(case: FitCase, base: Rules) -> list[Message]:
    """Every node that a right tree can have, with all that it may do. The first is the root.

    >>> root = right_nodes(FitCase.of([[1.0, 2.0, 3.0]], "pqp"), PRESETS["cart"])[0]
    >>> [split["between"] for split in root["splits"]]
    [[1, 2], [2, 3]]
    """
    rules = case.rules(base)
    table = case.table().seen_by(rules)
    samples, nodes = [Sample.root(table)], []
    places = {_identity(samples[0]): 0}
    cut_back = _leaves(fit(table, rules), samples[0], rules) if rules.ccp_alpha is not None else ()

    def place(sample: Sample) -> int:
        if places.setdefault(_identity(sample), len(samples)) == len(samples):
            samples.append(sample)
        return places[_identity(sample)]

    for sample in samples:  # The list grows as children are found.
        tests = {column.name: _every_test(sample, column, rules) for column in table.features}
        decision = decide(sample, rules, tests)
        if _identity(sample) in cut_back:
            decision = evolve(decision, stop="no_gain", best=())
        splits = []
        for test in (split.test for split in decision.best):
            children = sample.divide(sample.branches(test), test.arity, rules)
            splits.append(_split_json(test, sample) | {"children": list(map(place, children))})
        rows = sorted(sample.rows.tolist())
        may = {"leaf": decision.stop is not None, "splits": splits}
        nodes.append({"rows": rows, "predict": _predictions(decision, rules), **may})
    return nodes


def _identity(sample: Sample) -> object:
    pairs = zip(sample.rows.tolist(), sample.weights.tolist(), strict=True)
    return frozenset(pairs), sample.unit, sample.depth


def _leaves(tree: Tree, root: Sample, rules: Rules) -> set[object]:
    """Those of a pruned tree. A vector that prunes has no ties, so there is only one such tree."""
    samples = {0: root}
    for place, _ in tree.walk():
        if test := tree.nodes[place].test:
            sample = samples.pop(place)
            children = sample.divide(sample.branches(test), test.arity, rules)
            samples |= dict(zip(tree.nodes[place].children, children, strict=True))
    return set(map(_identity, samples.values()))


def _every_test(sample: Sample, column: Column, rules: Rules) -> tuple[Test, ...]:
    """Where no subset gains anything, all are right, though `allowed_tests` lists only one."""
    if has_thresholds(column, rules) or is_multiway(column, rules):
        return allowed_tests(sample, column, rules)
    parts = parts_by_value(sample, column, rules)
    return tuple(as_test(column, g) for g in halves(list(parts)) if large_enough(g, parts, rules))


def _predictions(decision: Decision, rules: Rules) -> list[object]:
    if rules.task == "regression":
        return [number_json(decision.prediction)]  # type: ignore[arg-type]
    pairs = zip(decision.tally.values, decision.tally.counts, strict=True)
    return [label for label, count in pairs if count == max(decision.tally.counts)]


def _split_json(test: Test, sample: Sample) -> Message:
    def number(value: object) -> object:
        return value if isinstance(value, str) else plain(approximate(value))  # type: ignore[arg-type]

    keys: Message = {"feature": test.feature}
    if isinstance(test, Cut):
        values = sample.table.column(test.feature).take(sample.rows).values()
        sides = [[v for v in values if v is not None and test.branch(v) == b] for b in (0, 1)]
        keys["between"] = [number(max(sides[0])), number(min(sides[1])) if sides[1] else "inf"]
    else:
        keys["groups"] = [list(map(number, group)) for group in test.groups]
    return keys if test.missing is None else keys | {"missing": test.missing}
