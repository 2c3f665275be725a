"""dtref check --rules cart --criterion entropy -- python for_river.py

River's ExhaustiveSplitter proposes each threshold. The recursion around it is this file's.
"""

from collections import Counter

import river
from river.tree.split_criterion import InfoGainSplitCriterion
from river.tree.splitter import ExhaustiveSplitter
from serve import serve


def grow(rows, names, nodes):
    place, counts = len(nodes), Counter(label for _, label in rows)
    nodes.append({"predict": counts.most_common(1)[0][0]})
    offers = []
    for column in range(len(names)) if len(counts) > 1 else ():
        splitter = ExhaustiveSplitter()
        for values, label in rows:
            splitter.update(values[column], label, 1.0)
        criterion = InfoGainSplitCriterion(min_branch_fraction=0)
        offer = splitter.best_evaluated_split_suggestion(criterion, counts, column, True)
        if offer.feature is not None and any(v[column] > offer.split_info for v, _ in rows):
            offers.append(offer)
    if offers:
        best = max(offers, key=lambda offer: offer.merit)
        column, cut = best.feature, best.split_info
        sides = [[row for row in rows if (row[0][column] > cut) == side] for side in (0, 1)]
        children = [grow(side, names, nodes) for side in sides]
        nodes[place] = {"feature": names[column], "threshold": cut, "children": children}
    return place


def fit(request):
    nodes, names = [], [column["name"] for column in request["columns"]]
    grow(list(zip(request["rows"], request["targets"], strict=True)), names, nodes)
    return nodes


serve(f"river {river.__version__}", ["numeric"], fit)
