"""The screen changes no tree and no verdict, on inputs built to hurt it."""

import sys
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from attrs import evolve
from flint import arb, ctx

from dtref import CART, J48, PRESETS, Cut, InputError, Node, Rules, Table, audit, fit
from dtref.trees.screen import amounts, blocks, scan
from tests.tree_cases import seeds

HUGE = 1e308
FEATURES = (
    [0, 1],
    [0, 1, 2, 3],
    "abc",
    "abcde",
    [x / 10 for x in range(30)],
    [2**53 + x for x in range(5)],
    [10**30 + x for x in range(3)],
    [1 + x * 2**-52 for x in range(4)],
    [x * 5e-6 for x in range(12)],
    [-HUGE, -5e-324, 0.0, 5e-324, HUGE],
    np.float32(1) + np.arange(5, dtype=np.float32) * np.float32(2**-23),
)
TARGETS = (
    [0, 1, 2],
    [1e9 + y / 10 for y in range(5)],
    [0, 1, 1 + 1e-15, 1 - 1e-15],
    [2**60 + y for y in range(3)],
    [0, 1e-20, 3e-20, 1e20],
    np.array([0.1, 0.2, 0.7], dtype=np.float32),
)
WEIGHTS = (
    None,
    None,
    [1, 2, 3],
    [0, 0.1, 0.2, 1],
    [1, 10**17],
    [1, 1 + 1e-15],
    [10**15, 10**15 + 1],
)
OPTIONS = {
    "categories": ["multiway", "subset", "one-vs-rest", "by-mean"],
    "numbers": ["threshold", "multiway"],
    "threshold": ["lower", "training-value"],
    "missing": ["fractional", "best-side", "majority", "stay"],
    "weight_bits": [16],
    "max_depth": [1, 3],
    "max_leaves": [2, 5],
    "min_leaf": [1, 2, 3, 0.3],
    "min_leaf_rows": [2],
    "min_split_rows": [4],
    "min_gain": [0, 0.125],
    "min_decrease": [0.01, 0.125],
    "min_gap": [0.1, 1],
    "min_impurity": [0.25],
    "ccp_alpha": [0, 0.05],
    "average_guard": [True],
    "tolerance": [0.02],
}
CRITERIA = {
    "classification": ["gini", "entropy", "gain_ratio", "misclassification"],
    "regression": ["squared_error", "absolute_error", "poisson"],
}


def hurtful(random, preset, sizes, **fixed):
    rules, size = PRESETS[preset], random.choice(sizes)
    changes = {k: random.choice(v) for k, v in OPTIONS.items() if random.random() < 0.1}
    if rules is not J48 and random.random() < 0.5:
        changes["criterion"] = random.choice(CRITERIA[rules.task])
    if changes.get("criterion") == "poisson":
        changes["positive_means"] = random.random() < 0.5
    rules = evolve(rules, **{"min_split_rows": 2, "min_leaf_rows": 1, **changes, **fixed})

    def drawn(pool, gaps=0):
        values = [np.nan if random.random() < gaps else random.choice(pool) for _ in range(size)]
        return np.array(values, np.float32) if isinstance(pool, np.ndarray) else values

    gaps, narrow = random.choice([0, 0, 0.15]), rules.feature_precision == "float32"
    pools = [pool for pool in FEATURES if not (narrow and pool[-1] is HUGE)]
    columns = {f"x{i}": drawn(random.choice(pools), gaps) for i in range(random.randint(1, 3))}
    if random.random() < 0.3:
        columns["twin"] = columns["x0"]
    targets = random.choice(TARGETS if rules.task == "regression" else ["pq", "pq", "pqr", "pqrst"])
    weights = random.choice(WEIGHTS)
    return Table.of(columns, drawn(targets), weights and [1, *drawn(weights)[1:]]), rules


def outcome(report):
    return report.verdict, [(f.node, f.kind, f.severity, f.shortfall) for f in report.findings]


def assert_same(random, table, rules):
    tree = fit(table, rules)
    assert tree == fit(table, rules, screen=False), rules
    hidden = rules.max_leaves and rules.ccp_alpha is not None  # Pruned leaves used up the limit.
    assert audit(tree, table).verdict in ("conforms", hidden and "inconclusive"), rules
    # Without the weights and limits, another tree grows. It is often nearly right.
    other = evolve(rules, min_leaf=0, min_gain=None, min_decrease=0, max_depth=2)
    suspect = fit(evolve(table, weights=None, unit=1), other)
    suspect = evolve(
        suspect, nodes=tuple(Node(n.test, n.children, n.prediction) for n in suspect.nodes)
    )
    rules = evolve(rules, max_depth=2)
    strict = random.random() < 0.5
    on, off = (audit(suspect, table, rules, screen=s, strict=strict) for s in (True, False))
    assert outcome(on) == outcome(off), rules


@pytest.mark.parametrize("preset", PRESETS)
def test_small_tables(preset):
    for seed in seeds(30):
        random = Random(f"{preset} {seed}")
        assert_same(random, *hurtful(random, preset, (2, 4, 8, 14, 20)))


@pytest.mark.parametrize("preset", PRESETS)
def test_many_batches_and_counting_by_value(preset, monkeypatch):
    monkeypatch.setattr(scan, "BATCH_ROWS", 24)
    monkeypatch.setattr(scan, "PIECE_CELLS", 96)
    monkeypatch.setattr(sys.modules["dtref.trees.screen.shortlist"], "BATCH_ROWS", 24)
    for seed in seeds(6):
        random = Random(f"{preset} {seed}")
        assert_same(random, *hurtful(random, preset, (60, 120), max_depth=3))


@pytest.fixture
def small_blocks(monkeypatch):
    for name, value in {
        "LEAST_CUTS": 0,
        "LEAST_WIDTH": 0,
        "LEAST_BLOCK": 3,
        "MOST_KEPT": 1,
    }.items():
        monkeypatch.setattr(blocks, name, value)


@pytest.mark.parametrize("preset", ["c4.5", "cart", "cart-multiway", "j48", "sklearn", "rpart"])
def test_ruling_out_blocks_of_cuts(preset, small_blocks):
    for seed in seeds(15):
        random = Random(f"blocks {preset} {seed}")
        assert_same(random, *hurtful(random, preset, (14, 30, 60), max_depth=3))


def noisy_tables(classes):
    for seed in range(12):
        random = np.random.default_rng(seed)
        X = random.normal(size=(50, 3)).round(2)
        y = (X[:, 0] + random.normal(size=50)).argsort().argsort() * classes // 50
        X[random.random(X.shape) < 0.1 * (seed % 3)] = np.nan
        yield Table.of(X, y), evolve([CART, J48][seed % 2], max_depth=1, pruning="none")


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_best_cut_inside_a_block_is_kept_by_the_bound(classes, small_blocks, monkeypatch):
    right = [fit(*case, screen=False) for case in noisy_tables(classes)]
    assert [fit(*case) for case in noisy_tables(classes)] == right
    monkeypatch.setattr(blocks, "_extremes", lambda low, high, whole: [(high, whole - high)])
    assert [fit(*case) for case in noisy_tables(classes)] != right


@pytest.mark.parametrize("criterion", [*CRITERIA["classification"], *CRITERIA["regression"]])
@pytest.mark.parametrize("blocked", [False, True])
def test_a_scan_under_a_wide_tolerance(criterion, blocked, request):
    """The suspect takes the very best cut, which the scan may pass over, and is right too."""
    if blocked:
        request.getfixturevalue("small_blocks")
    rules = evolve(PRESETS["c4.5"], criterion=criterion, tolerance=0.02, max_depth=1)
    for seed in seeds(25):
        random = np.random.default_rng(seed)
        table = Table.of(random.integers(0, 20, (14, 2)), random.integers(0, 2 + seed % 2, 14))
        assert fit(table, rules) == fit(table, rules, screen=False)
        suspect = fit(table, evolve(rules, tolerance=0))
        on, off = (audit(suspect, table, rules, screen=screen) for screen in (True, False))
        assert outcome(on) == outcome(off)


def test_a_split_within_the_tolerance_of_a_rivals_weakest_nominee_is_right():
    """x0 gains 0.0568. The two nominees of x1 gain 0.0801 and 0.0750."""
    x0 = [14, 10, 9, 4, 13, 12, 3, 15, 11, 6, 7, 2, 0, 5, 1, 8]
    x1 = [7, 13, 11, 4, 2, 9, 8, 10, 0, 5, 14, 12, 1, 3, 6, 15]
    table = Table.of({"x0": x0, "x1": x1}, [int(row in (1, 5, 13, 15)) for row in range(16)])
    tree, rules = {"x0": {"<= 4.5": 0, "> 4.5": 0}}, evolve(CART, tolerance=0.02, max_depth=1)
    assert audit(tree, table, rules).ok
    assert audit(tree, table, rules, screen=False).ok


def test_a_limit_on_leaves_under_a_tolerance():
    """Here a node's best splits differ in gain by enough to change the order of growth."""
    random = Random("cart-multiway 21")
    table, rules = hurtful(random, "cart-multiway", (60, 120), max_depth=3)
    assert rules.max_leaves and rules.tolerance
    assert_same(random, table, rules)


def near_ties(criterion):
    """Two features that each set one of two heavy rows apart, and differ by a part in 1e17."""
    rules = evolve(CART, criterion=criterion, max_depth=1)
    for seed in range(30):
        random = Random(seed)
        heavy, other = (random.randint(10**16, 10**17) for _ in range(2))
        part = random.randint(1, heavy - 1)  # The second row is in two pieces, which round apart.
        weights = [heavy, part, heavy - part + random.choice([-1, 1]), other]
        rows = [[0, 1], [1, 0], [1, 0], [1, 1]]
        yield Table.of(rows, [3, 3, 3, 1], weights), rules


@pytest.mark.parametrize("criterion", ["gini", "entropy", "gain_ratio", "squared_error", "poisson"])
def test_near_ties_are_decided_rightly_only_because_of_the_margin(criterion, monkeypatch):
    right = [fit(*case, screen=False) for case in near_ties(criterion)]
    assert [fit(*case) for case in near_ties(criterion)] == right
    monkeypatch.setattr(amounts, "SAFETY", 0)
    assert [fit(*case) for case in near_ties(criterion)] != right


def test_numpy_takes_logarithms_as_closely_as_the_bound_assumes():
    generator = np.random.default_rng(0)
    powers = 2 ** np.arange(1, 63)
    spread = np.rint(2 ** generator.uniform(1, 62, 10_000)).astype(np.int64)
    whole = np.concatenate([np.arange(2, 10_000), powers, powers + 1, powers[1:] - 1, spread])
    numbers = whole.astype(float)
    assert np.log2(np.ones(9)).tolist() == [0] * 9
    assert (np.log2(whole) == np.log2(numbers)).all()
    with ctx.workprec(100):
        for number, found in zip(numbers.tolist(), np.log2(numbers).tolist(), strict=True):
            true = arb(number).log() / arb(2).log()
            assert abs(arb(found) - true) < true * 2.0**-47


def test_a_scan_with_a_tolerance_through_both_sides_for_missing_rows():
    columns = {"a": [0, 1, 0, None], "b": [28, 48, 8, 72]}
    table = Table.of(columns, [2, 1, 0, 2], [1, 10, 2, 1])
    rules = Rules(criterion="poisson", tolerance=0.02, positive_means=True)
    assert fit(table, rules).nodes[0].test == Cut("a", float("inf"), missing=1)


def test_a_gap_that_the_user_sets_binds_the_audit():
    table = Table.of([[0], [1], [2], [3]], list("aabb"))
    (finding,) = audit(fit(table), table, Rules(min_gap=1)).findings
    assert (finding.kind, finding.severity) == ("illegal-split", "wrong")


@pytest.mark.parametrize("scale", ["1e-320", "1e-200", "1e-120", "1e120", "1e300", "1e400"])
def test_targets_near_the_ends_of_the_floats(scale):
    targets = [Fraction(scale) * y for y in (3, 1, 2, 9, 8)]
    tree = fit(Table.of([[x] for x in range(5)], targets), "cart-regression")
    assert (tree.nodes[0].test.threshold, tree.leaf_count) == (2.5, 5)


def test_a_window_too_wide_for_floats_keeps_only_allowed_cuts():
    table = Table.of([[1], [2], [3]], [y * 10**400 for y in (1, 2, 5)])
    report = audit(Fraction(8 * 10**400, 3), table, evolve(PRESETS["cart-regression"], tolerance=1))
    assert [finding.kind for finding in report.findings] == ["early-stop"]


def test_a_gap_cannot_be_kept_between_numbers_too_large_for_floats():
    table = Table.of([[x * 10**400] for x in (1, 2, 3)], list("abb"))
    with pytest.raises(InputError, match="too large for a min_gap"):
        fit(table, Rules(min_gap=1e-15))


@pytest.mark.parametrize("preset", ["cart", "c4.5"])
def test_thresholds_that_all_gain_nothing_go_to_the_lowest(preset):
    squares = [[x, y] for x in range(24) for y in range(24)]
    tree = fit(Table.of(squares, [(x + y) % 2 for x, y in squares]), preset)
    assert (tree.nodes[0].test, tree.leaf_count) == (Cut("x0", Fraction(1, 2)), 24 * 24)


@pytest.mark.parametrize("seed", range(24))
def test_many_categories_with_close_and_equal_means(seed):
    random = Random(seed)
    criterion = ["gini", "gain_ratio", "squared_error", "poisson"][seed % 4]
    rules = evolve(CART, criterion=criterion, missing=random.choice(["best-side", "fractional"]))
    pool = [0, 1, 2] if seed % 8 < 4 else [10**15, 10**15 + 1, 10**15 + Fraction(1, 100), 7]
    targets = random.choices(pool if rules.task == "regression" else "pq", k=60)
    columns = {name: random.choices([*"abcdefghijklm", None], k=60) for name in "xy"}
    table, rules = Table.of(columns, targets), evolve(rules, max_depth=2, min_leaf=seed % 3)
    assert fit(table, rules) == fit(table, rules, screen=False)


@pytest.mark.parametrize("seed", range(8))
def test_a_limit_on_size_can_put_the_best_cut_inside_a_run_of_one_class(seed):
    random = np.random.default_rng(seed)
    X = random.permuted(np.tile(np.arange(1500.0), (3, 1)), axis=1).T // [1, 1, 1 + seed % 3]
    y = (X[:, 0] < 5 + seed) | (random.random(1500) < 0.004)
    weights = random.integers(1, 4, 1500) if seed % 2 else None
    rules = evolve(CART, criterion=["gini", "entropy"][seed // 4], min_leaf_rows=20, max_depth=1)
    tree = fit(Table.of(X, y, weights), rules)
    assert tree.nodes[0].test == Cut("x0", Fraction(39, 2))
