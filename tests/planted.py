"""A plain float learner and measures, with mistakes that can be switched on. It uses no dtref.

As a harness: python tests/planted.py PRESET [MISTAKE or STYLE]...
"""

import json
import math
import struct
import sys
from collections import Counter, namedtuple
from itertools import combinations, pairwise
from random import Random

ID3, C45, CART, MULTIWAY, REGRESSION = "id3", "c4.5", "cart", "cart-multiway", "cart-regression"
PRESETS = (ID3, C45, CART, MULTIWAY, REGRESSION)
CLASSES, CUTS, SUBSETS = PRESETS[:4], PRESETS[1:], (CART, REGRESSION)
FRACTIONAL = (ID3, C45, MULTIWAY)

TREE_MISTAKES = {  # Each with the presets that it applies to, and words of its diagnosis.
    "unweighted-children": (PRESETS, "averaged without their sizes"),
    "summed-children": ((ID3, MULTIWAY), "summed without their sizes"),
    "crossed-weights": (SUBSETS, "other's size"),
    "worst-split": (PRESETS, "worst split"),
    "swapped-conditioning": ((ID3,), "conditioning is swapped"),
    "gain-for-ratio": ((C45,), "by information gain"),
    "ratio-for-gain": ((ID3,), "by gain ratio"),
    "gini-for-entropy": ((ID3,), "by Gini"),
    "entropy-for-gini": ((CART, MULTIWAY), "by information gain"),
    "error-for-gini": ((CART, MULTIWAY), "misclassification"),
    "ratio-over-branches": ((C45,), "wrong denominator: the number"),
    "threshold-by-ratio": ((C45,), "thresholds are chosen by gain ratio"),
    "two-classes-only": (CLASSES, "only two classes"),
    "sample-variance": ((REGRESSION,), "sample variance"),
    "standard-deviation": ((REGRESSION,), "standard deviation"),
    "cancellation": ((REGRESSION,), "raw sums of squares"),
    "rounded-scores": (PRESETS, "decimal places"),
    "feature-used-once": (CUTS, "used only once"),
    "stops-at-zero-gain": (PRESETS, "zero gain"),
    "gain-epsilon": ((REGRESSION,), "gain more than"),
    "impurity-epsilon": ((REGRESSION,), "counts as pure"),
    "one-against-the-rest": (SUBSETS, "one category against the rest"),
    "ordered-categories": (SUBSETS, "ordered numbers"),
    "float32-features": (CUTS, "float32"),
    "merges-close-values": (CUTS, "not separated"),
    "sorts-as-text": (CUTS, "sorted as text"),
    "integer-midpoints": (CUTS, "midpoints are rounded down"),
    "skips-last-threshold": (CUTS, "highest threshold is never"),
    "skips-negative-thresholds": (CUTS, "negative thresholds"),
    "mean-threshold": (CUTS, "is the mean"),
    "skips-last-feature": (PRESETS, "last feature"),
    "first-five-features": (PRESETS, "first 5"),
    "hidden-depth-3": (PRESETS, "depth limit of 3"),
    "hidden-depth-8": (PRESETS, "depth limit of 8"),
    "hidden-min-split": (PRESETS, "fewer than 3 rows"),
    "splits-pure-nodes": (CLASSES, "pure nodes are split"),
    "splits-on-a-constant": ((ID3,), "every row the same way"),
    "first-row-leaf": (PRESETS, "its first row"),
    "median-leaf": ((REGRESSION,), "median"),
    "drops-duplicates": (PRESETS, "repeated rows"),
    "ignores-weights": (PRESETS, "weights are ignored"),
    "depth-off-by-one": (PRESETS, "max_depth is off by one"),
    "min-leaf-off-by-one": (PRESETS, "min_leaf is off by one"),
    "missing-always-right": (SUBSETS, "always go right"),
    "missing-gain-not-scaled": (FRACTIONAL, "not scaled"),
}
MEASURE_MISTAKES = {
    "nats": ("entropy", "nats"),
    "log-of-zero": ("entropy", "count of zero"),
    "epsilon-in-log": ("entropy", "right only to"),
    "float32-entropy": ("entropy", "float32"),
    "rounded-entropy": ("entropy", "4 decimal places"),
    "sample-gini": ("gini", "n − 1"),
    "binary-gini": ("gini", "only two classes"),
    "transposed": ("conditional_entropy", "conditioning is swapped"),
    "unweighted-gini": ("conditional_gini", "without their sizes"),
    "unweighted-gain": ("information_gain", "without their sizes"),
    "truncated-counts": ("mutual_information", "cut to integers"),
    "ratio-over-joint": ("gain_ratio", "joint entropy"),
    "reversed-divergence": ("kl_divergence", "p and q are swapped"),
    "bessel": ("variance", "sample variance"),
    "raw-squares": ("variance", "cancel"),
}
STYLES = (  # Each is right.
    ("first-tie",),
    ("last-tie", "lower-threshold", "nats-inside"),
    ("random-tie", "strict-threshold", "empty-branches"),
    ("random-tie", "any-threshold", "welford"),
)

Row = namedtuple("Row", "values target weight")
Split = namedtuple("Split", "gain score column test branches")


def single(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def entropy(counts):
    total = sum(counts)
    return -sum(n / total * math.log2(n / total) for n in counts if n)


def gini(counts):
    return 1 - sum((n / sum(counts)) ** 2 for n in counts if n)


def weight(rows):
    return sum(row.weight for row in rows)


def mean(rows):
    return sum(row.weight * row.target for row in rows) / weight(rows)


def tally(rows):
    counts = Counter()
    for row in rows:
        counts[row.target] += row.weight
    return counts


def squares(rows, on):
    """The weighted sum of squared distances from the mean."""
    if on & {"cancellation", "raw-squares"}:
        return sum(row.weight * row.target**2 for row in rows) - weight(rows) * mean(rows) ** 2
    if "welford" in on:
        seen = centre = total = 0
        for row in rows:
            seen, step = seen + row.weight, row.target - centre
            centre += step * (row.weight / seen)
            total += row.weight * step * (row.target - centre)
        return total
    centre = mean(rows)
    return sum(row.weight * (row.target - centre) ** 2 for row in rows)


def measure(request, on):
    op, counts = request["op"], request.get("counts")
    if op == "variance":
        weights = request.get("weights") or [1] * len(request["values"])
        rows = [Row((), float(y), w) for y, w in zip(request["values"], weights, strict=True)]
        return squares(rows, on) / (weight(rows) - ("bessel" in on) or math.inf)
    if op == "kl_divergence":
        p, q = ([n / sum(request[k]) for n in request[k]] for k in "pq")
        pairs = zip(q, p, strict=True) if "reversed-divergence" in on else zip(p, q, strict=True)
        return sum(a * math.log2(a / b) if b else math.inf for a, b in pairs if a)
    if op == "entropy":
        shares = [n / sum(counts) for n in counts]
        if on & {"log-of-zero", "epsilon-in-log"}:
            return -sum(p * math.log2(p + 1e-9 * ("epsilon-in-log" in on)) for p in shares)
        value = entropy(counts) * (math.log(2) if "nats" in on else 1)
        value = single(value) if "float32-entropy" in on else value
        return round(value, 4) if "rounded-entropy" in on else value
    if op == "gini":
        if "sample-gini" in on:
            return gini(counts) * sum(counts) / (sum(counts) - 1 or math.inf)
        return gini(counts[:2] if "binary-gini" in on else counts)
    if "transposed" in on:
        counts = list(zip(*counts, strict=True))
    if "truncated-counts" in on:
        counts = [[int(n) for n in row] for row in counts]
    rows = [row for row in counts if any(row)]
    sizes = [1 if on & {"unweighted-gini", "unweighted-gain"} else sum(row) for row in rows]
    impurity = gini if op == "conditional_gini" else entropy
    after = sum(n * impurity(row) for n, row in zip(sizes, rows, strict=True)) / sum(sizes)
    gain = entropy([sum(column) for column in zip(*rows, strict=True)]) - after
    if op == "gain_ratio":
        divisor = entropy([n for row in rows for n in row] if "ratio-over-joint" in on else sizes)
        return gain / divisor if divisor else None
    return after if op.startswith("conditional") else gain


class Learner:
    def __init__(self, preset, on, request):
        self.preset, self.on, self.columns = preset, on, request["columns"]
        self.random = Random(len(request["rows"]))
        self.max_depth = request.get("max_depth", math.inf) + ("depth-off-by-one" in on)
        for depth in (3, 8):
            if f"hidden-depth-{depth}" in on:
                self.max_depth = min(self.max_depth, depth)
        self.min_leaf = request.get("min_leaf", 0)
        weights = ("ignores-weights" not in on and request.get("weights")) or None
        weights = weights or [1] * len(request["rows"])
        rows = zip(map(tuple, request["rows"]), request["targets"], weights, strict=True)
        self.rows = [Row(*row) for row in rows]
        if "float32-features" in on:
            self.rows = [
                row._replace(
                    values=[single(v) if isinstance(v, int | float) else v for v in row.values]
                )
                for row in self.rows
            ]
        if "drops-duplicates" in on:
            self.rows = list({row[:2]: row for row in reversed(self.rows)}.values())
        self.classes = sorted(tally(self.rows))
        self.nodes = []

    def pick(self, items, key):
        most = max(map(key, items))
        tied = [item for item in items if key(item) == most]
        if "random-tie" in self.on:
            return self.random.choice(tied)
        return tied[-1 if "last-tie" in self.on else 0]

    def impurity(self, rows):
        on = self.on
        if self.preset == REGRESSION:
            divisor = weight(rows) - ("sample-variance" in on)
            variance = squares(rows, on) / divisor if divisor > 0 else 0
            return math.sqrt(variance) if "standard-deviation" in on else variance
        counts = tally(rows)
        counts = [counts[c] for c in self.classes[: 2 if "two-classes-only" in on else None]]
        if "error-for-gini" in on:
            return 1 - max(counts) / sum(counts)
        if (self.preset in (CART, MULTIWAY)) != bool(on & {"gini-for-entropy", "entropy-for-gini"}):
            return gini(counts) if any(counts) else 0
        return entropy(counts) * (math.log(2) if "nats-inside" in on else 1)

    def thresholds(self, values):
        on = self.on
        text = (lambda v: repr(v).removesuffix(".0")) if "sorts-as-text" in on else None
        pairs = list(pairwise(sorted(set(values), key=text)))
        if "mean-threshold" in on:
            return [math.fsum(values) / len(values)] if pairs else []
        if "skips-last-threshold" in on:
            pairs = pairs[:-1]
        if "skips-negative-thresholds" in on:
            pairs = [(a, b) for a, b in pairs if a + b >= 0]
        if "merges-close-values" in on:
            pairs = [(a, b) for a, b in pairs if b > a + 1e-7]
        if "integer-midpoints" in on:
            return [(a + b) // 2 for a, b in pairs]
        if on & {"lower-threshold", "strict-threshold"}:
            return [pair["strict-threshold" in on] for pair in pairs]
        if "any-threshold" in on:
            return [a + (b - a) * self.random.uniform(0.1, 0.9) for a, b in pairs]
        return [(a + b) / 2 for a, b in pairs]

    def tests(self, rows, column):
        """Each test's keys, with a function from a value to its branch."""
        on = self.on
        values = [row.values[column] for row in rows if row.values[column] is not None]
        placed = self.preset in SUBSETS and len(values) < len(rows)
        if self.columns[column]["kind"] == "numeric" and self.preset != ID3:
            strict = "strict-threshold" in on
            sides = [None] if not placed else [1] if "missing-always-right" in on else [0, 1]
            cuts = [(t, side) for t in self.thresholds(values) for side in sides]
            for t, side in cuts + [(math.inf, 1)] * placed:
                keys = {
                    "threshold": "inf" if t == math.inf else t,
                    "strict": strict,
                    "missing": side,
                }
                yield (
                    keys,
                    lambda v, t=t, s=side: s if v is None else int(v >= t if strict else v > t),
                )
            return
        levels = sorted(set(values)) + [None] * placed
        if self.preset not in SUBSETS:
            if "empty-branches" in on:
                levels = sorted({row.values[column] for row in self.rows} - {None})
            groupings = [[[level] for level in levels]]
        else:
            sizes = range(1, 2 if "one-against-the-rest" in on else len(levels) // 2 + 1)
            firsts = [list(first) for size in sizes for first in combinations(levels, size)]
            if "ordered-categories" in on:
                firsts = [levels[:end] for end in range(1, len(levels))]
            groupings = [[first, [v for v in levels if v not in first]] for first in firsts]
        for groups in groupings:
            branch = {value: place for place, group in enumerate(groups) for value in group}
            known = [[value for value in group if value is not None] for group in groups]
            yield {"groups": known, "missing": branch.get(None)}, branch.get

    def splits(self, rows, column, idles):
        on = self.on
        for test, branch_of in self.tests(rows, column):
            branches = [[] for _ in test.get("groups", "ab")]
            for row in rows:
                if (branch := branch_of(row.values[column])) is not None:
                    branches[branch].append(row)
            filled = [branch for branch in branches if branch]
            sizes = [weight(branch) for branch in filled]
            least = self.min_leaf + ("min-leaf-off-by-one" in on and self.min_leaf > 0)
            if len(filled) < (1 if idles else 2) or min(sizes) < least:
                continue
            known = [row for branch in filled for row in branch]
            shares = [size / sum(sizes) for size in sizes]
            if on & {"unweighted-children", "summed-children"}:
                shares = [1 if "summed-children" in on else 1 / len(filled)] * len(filled)
            shares = shares[::-1] if "crossed-weights" in on else shares
            after = sum(s * self.impurity(b) for s, b in zip(shares, filled, strict=True))
            gain = self.impurity(known) - after
            if "missing-gain-not-scaled" not in on:
                gain *= sum(sizes) / weight(rows)
            if "swapped-conditioning" in on:
                by_class = [[tally(b)[c] for b in filled] for c in tally(known)]
                gain = -sum(sum(counts) * entropy(counts) for counts in by_class) / sum(sizes)
            gain = -gain if "worst-split" in on else gain
            score = gain
            if (self.preset == C45) != bool(on & {"gain-for-ratio", "ratio-for-gain"}):
                unknown = weight([row for row in rows if row.values[column] is None])
                score /= len(filled) if "ratio-over-branches" in on else entropy([*sizes, unknown])
            if "rounded-scores" in on:
                gain, score = round(gain, 3), round(score, 3)
            yield Split(gain, score, column, test, branches)

    def choose(self, rows, depth, used):
        on = self.on
        if (
            (len(tally(rows)) < 2 and "splits-pure-nodes" not in on)
            or depth >= self.max_depth
            or ("hidden-min-split" in on and len(rows) < 3)
            or ("impurity-epsilon" in on and self.impurity(rows) <= 1e-7)
        ):
            return None
        end = -1 if "skips-last-feature" in on else 5 if "first-five-features" in on else None
        nominees = []
        for column in range(len(self.columns))[:end]:
            if column in used and "feature-used-once" in on:
                continue
            idles = "splits-on-a-constant" in on and column not in used
            if splits := list(self.splits(rows, column, idles)):
                by_ratio = "threshold-by-ratio" in on
                nominees.append(self.pick(splits, lambda s, r=by_ratio: s.score if r else s.gain))
        if not nominees:
            return None
        best = self.pick(nominees, lambda split: split.score)
        if "stops-at-zero-gain" in on and best.gain <= 1e-14 * self.impurity(rows):
            return None
        return None if "gain-epsilon" in on and best.gain <= 1e-12 else best

    def leaf(self, rows):
        if "first-row-leaf" in self.on:
            order = [row[:2] for row in self.rows]
            return min(rows, key=lambda row: order.index(row[:2])).target
        if "median-leaf" in self.on:
            return sorted(row.target for row in rows)[len(rows) // 2]
        if self.preset == REGRESSION:
            return mean(rows)
        return self.pick(sorted(tally(rows)), tally(rows).get)

    def grow(self, rows, depth=0, used=frozenset(), otherwise=None):
        place = len(self.nodes)
        prediction = self.leaf(rows) if rows else otherwise
        self.nodes.append({"predict": prediction})
        if best := self.choose(rows, depth, used) if rows else None:
            lacking = [row for row in rows if row.values[best.column] is None]
            known = sum(map(weight, best.branches))
            children = []
            for branch in best.branches:
                if self.preset in FRACTIONAL and branch:
                    share = weight(branch) / known
                    branch = branch + [row._replace(weight=row.weight * share) for row in lacking]
                children.append(self.grow(branch, depth + 1, used | {best.column}, prediction))
            name = self.columns[best.column]["name"]
            self.nodes[place] = {"feature": name, **best.test, "children": children}
        return place


MEASURES = sorted({op for op, _ in MEASURE_MISTAKES.values()})
ACCEPTS = ["numeric", "categorical", "missing", "weights", "max_depth", "min_leaf"]


def answer(request, preset, on):
    if request["op"] == "hello":
        return {"protocol": 1, "name": "planted", "ops": ["fit", *MEASURES], "accepts": ACCEPTS}
    if request["op"] != "fit":
        return {"value": measure(request, on)}
    learner = Learner(preset, on, request)
    learner.grow(learner.rows)
    return {"nodes": learner.nodes}


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply = answer(request, sys.argv[1], set(sys.argv[2:]))
        print(json.dumps({"id": request.get("id"), **reply}), flush=True)
