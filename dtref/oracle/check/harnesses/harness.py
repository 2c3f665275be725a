"""A harness for dtref check, around a small CART. Put your own code in entropy and grow.

dtref check --rules cart -- python harness.py
"""

import json
import math
import sys
from collections import Counter
from itertools import pairwise
from typing import Any

HELLO = {"protocol": 1, "name": "my-cart", "ops": ["entropy", "fit"], "accepts": ["numeric"]}


def entropy(counts: list[float]) -> float:
    total = sum(counts)
    return -sum(count / total * math.log2(count / total) for count in counts if count)


def total_gini(rows: list[Any]) -> float:
    counts = Counter(label for _, label in rows).values()
    return len(rows) - sum(count * count for count in counts) / len(rows)


def grow(rows: list[Any], names: list[str], nodes: list[Any]) -> int:
    """Add the tree for these (values, label) pairs to nodes, and return the place of its root."""
    place, labels = len(nodes), Counter(label for _, label in rows)
    nodes.append({"predict": labels.most_common(1)[0][0]})
    splits = []
    for column, name in enumerate(names if len(labels) > 1 else []):
        for low, high in pairwise(sorted({values[column] for values, _ in rows})):
            left = [row for row in rows if row[0][column] <= low]
            right = [row for row in rows if row[0][column] > low]
            score = total_gini(left) + total_gini(right)
            splits.append((score, name, (low + high) / 2, [left, right]))
    if splits:
        _, name, threshold, sides = min(splits, key=lambda split: split[0])
        children = [grow(side, names, nodes) for side in sides]
        nodes[place] = {"feature": name, "threshold": threshold, "children": children}
    return place


def answer(request: Any) -> dict[str, Any]:
    if request["op"] == "hello":
        return HELLO
    if request["op"] == "entropy":
        return {"value": entropy(request["counts"])}
    if request["task"] != "classification":
        return {"unsupported": "it grows only classification trees"}
    nodes: list[Any] = []
    rows = list(zip(request["rows"], request["targets"], strict=True))
    grow(rows, [column["name"] for column in request["columns"]], nodes)
    return {"nodes": nodes}


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps({"id": request.get("id"), **answer(request)}), flush=True)
