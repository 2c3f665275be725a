"""dtref check --rules id3 -- python for_chefboost.py ID3 categorical

The arguments are ChefBoost's algorithm and what it accepts. It writes its tree as Python source
under outputs/ in the working folder, and this reads that source without running it.
"""

import ast
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from chefboost import Chefboost
from serve import serve


def read(statement, names, nodes):
    place = len(nodes)
    if isinstance(statement, ast.Return):
        nodes.append({"predict": statement.value.value})
        return place
    nodes.append(node := {"feature": names[statement.test.left.slice.value]})
    branches = {}
    while isinstance(statement, ast.If):
        sign, value = type(statement.test.ops[0]), ast.literal_eval(statement.test.comparators[0])
        branches[sign, value] = read(statement.body[0], names, nodes)
        statement = statement.orelse[0] if statement.orelse else None
    if sign is ast.Eq:
        node |= {"groups": [[value] for _, value in branches], "children": [*branches.values()]}
    else:
        for side in {ast.LtE, ast.Gt} - {sign for sign, _ in branches}:
            branches[side, value] = len(nodes)
            nodes.append({"predict": None})
        node |= {"threshold": value, "children": [branches[s, value] for s in (ast.LtE, ast.Gt)]}
    return place


def fit(request):
    kinds = {c["name"]: float if c["kind"] == "numeric" else object for c in request["columns"]}
    frame = pd.DataFrame(request["rows"], columns=list(kinds), dtype=object).astype(kinds)
    frame["Decision"] = pd.Series(request["targets"], dtype=object)
    settings = {"algorithm": sys.argv[1], "enableParallelism": False, "max_depth": 1000}
    Chefboost.fit(frame, settings, silent=True)
    function = ast.parse(Path("outputs/rules/rules.py").read_text("utf-8")).body[0]
    nodes = []
    read(function.body[0], list(kinds), nodes)
    return nodes


sys.path.append(str(Path.cwd()))  # ChefBoost imports what it writes.
sys.dont_write_bytecode = True
serve(f"ChefBoost {version('chefboost')}", sys.argv[2:], fit)
