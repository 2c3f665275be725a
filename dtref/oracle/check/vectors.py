"""The conformance vectors: cases with permanent names, each aimed at one mistake."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from attrs import frozen

from dtref import datasets
from dtref.oracle.check.cases import Case, FitCase, read_request, tupled
from dtref.trees.tree import Feature


@frozen
class Vector:
    name: str
    kind: str
    """The family of the mistake, such as `cancellation`."""
    catches: str
    case: Case
    rules: str | None = None
    """The preset under which a table shows the mistake. A check sends it under any rules."""
    extreme: bool = False


@cache
def vectors() -> tuple[Vector, ...]:
    """Every vector.

    >>> next(v.catches for v in vectors() if v.name == "cart/stops-at-zero-gain")
    'it stops at zero gain'
    """
    lines = Path(__file__).with_name("vectors.jsonl").read_text("utf-8").splitlines()
    entries = map(json.loads, lines)
    return (*(Vector(case=read_request(e.pop("request")), **e) for e in entries), *_teaching())


def _teaching() -> Iterator[Vector]:
    for name in datasets.NAMES:
        table = datasets.load(name)
        cells: Any = [[str(cell) for cell in row] for row in table.to_rows()]
        columns = tuple(Feature(column, "categorical") for column in table.names)
        case = FitCase(columns, tupled([r[:-1] for r in cells]), tuple(r[-1] for r in cells))
        for rules in ("id3", "c4.5", "cart", "cart-multiway"):
            catches = "a tree that differs from the one worked out in teaching"
            yield Vector(f"{rules}/table-{name}", "teaching", catches, case, rules)
