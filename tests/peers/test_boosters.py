"""Audits of single trees of XGBoost and LightGBM."""

import json
from fractions import Fraction

import numpy as np
import pytest
from attrs import evolve

import dtref
from dtref.formats.models import read_model
from dtref.trees import Cut, Node
from tests.peers.damage import assert_judged_rightly, damaged, replaced
from tests.peers.data import bundled

pytestmark = pytest.mark.peers
xgboost, lightgbm = map(pytest.importorskip, ["xgboost", "lightgbm"])

XGBOOST_VERSION = tuple(map(int, xgboost.__version__.split(".")[:2]))
XGBOOST = {
    "tree_method": "exact",
    "eta": 1,
    "lambda": 0,
    "min_child_weight": 0,
    "base_score": 0,
    "max_depth": 60,
    "nthread": 1,
}
LIGHTGBM = {
    "objective": "regression",
    "learning_rate": 1,
    "boost_from_average": False,
    "min_data_in_leaf": 1,
    "min_sum_hessian_in_leaf": 0,
    "min_data_in_bin": 1,
    "feature_pre_filter": False,
    "enable_bundle": False,
    "max_bin": 2000,
    "num_leaves": 2000,
    "verbose": -1,
    "num_threads": 1,
}
DATA = ["diabetes", "iris", "wine", "breast_cancer"]


def grown_by_xgboost(X, y, weights=None, rounds=1, **settings):
    return xgboost.train(XGBOOST | settings, xgboost.DMatrix(X, y, weight=weights), rounds)


def grown_by_lightgbm(X, y, weights=None, rounds=1, **settings):
    return lightgbm.train(LIGHTGBM | settings, lightgbm.Dataset(X, y, weight=weights), rounds)


def saved(booster):
    """Each form of a model that does not hold its settings."""
    if isinstance(booster, lightgbm.Booster):
        return [booster.dump_model()]
    raw = booster.save_raw("json")
    dump = booster.get_dump(dump_format="json", with_stats=True)
    return [dump, json.loads(bytes(raw)), xgboost.Booster(model_file=raw)]


def serious(report):
    return [finding for finding in report.findings if finding.severity != "rounding"]


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize(
    "settings",
    [{}, {"max_depth": 3}, {"min_child_weight": 6}, {"eta": 0.3, "base_score": 0.5}],
    ids=str,
)
@pytest.mark.parametrize(("gaps", "weighted"), [(False, False), (True, False), (False, True)])
def test_xgboost(name, settings, gaps, weighted):
    X, y, weights = bundled(name, gaps, weighted)
    assert_judged_rightly(
        grown_by_xgboost(X, y, weights, **settings), dtref.Table.of(X, y, weights)
    )


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"max_depth": 3},
        {"min_data_in_leaf": 6},
        {"num_leaves": 5},
        {"learning_rate": 0.1},
        {"learning_rate": 0.1, "boost_from_average": True},
    ],
    ids=str,
)
@pytest.mark.parametrize("gaps", [False, True])
def test_lightgbm(name, settings, gaps):
    X, y, _ = bundled(name, gaps)
    assert_judged_rightly(grown_by_lightgbm(X, y, **settings), dtref.Table.of(X, y))


@pytest.mark.parametrize("name", DATA)
def test_lightgbm_with_weights_raises_no_alarm(name):
    X, y, weights = bundled(name, weighted=True)
    model = grown_by_lightgbm(X, y, weights, min_data_in_leaf=3)
    assert dtref.audit(model, dtref.Table.of(X, y, weights)).verdict != "faulty"


def test_json_files_and_wrappers(tmp_path):
    X, y, _ = bundled("diabetes", rows=100)
    booster, light, table = grown_by_xgboost(X, y), grown_by_lightgbm(X, y), dtref.Table.of(X, y)
    booster.save_model(tmp_path / "saved.json")
    booster.dump_model(tmp_path / "dumped.json", dump_format="json")
    (tmp_path / "light.json").write_text(json.dumps(light.dump_model()))
    wrapped = xgboost.XGBRegressor(
        n_estimators=1, learning_rate=1, reg_lambda=0, tree_method="exact"
    ).fit(X, y)
    assert_judged_rightly(wrapped, table)
    for source in [*tmp_path.iterdir(), *saved(booster), *saved(light)]:
        report = dtref.audit(source, table)
        assert report.ok
        assert "name the rules" in report.unchecked[0]
        assert dtref.audit(source, table, report.rules).ok
        for kind, model in damaged(read_model(source, table)):
            unnamed = dtref.audit(model, table).verdict
            assert unnamed == ("inconclusive" if kind == "stop" else "faulty") or kind == "split"
            assert unnamed != "conforms"
            assert dtref.audit(model, table, report.rules).verdict == "faulty", kind


@pytest.mark.parametrize(
    ("grow", "settings", "named"),
    [
        (grown_by_xgboost, {"rounds": 3}, "2 later trees"),
        (grown_by_xgboost, {"num_parallel_tree": 2}, "1 later trees"),
        (grown_by_xgboost, {"lambda": 1}, "lambda"),
        (grown_by_xgboost, {"monotone_constraints": "(1,1,-1)"}, "monotone_constraints"),
        (grown_by_xgboost, {"interaction_constraints": "[[0]]"}, "interaction_constraints"),
        (grown_by_xgboost, {"default_direction": "left"}, "default_direction"),
        (grown_by_xgboost, {"scale_pos_weight": 3}, "scale_pos_weight"),
        (grown_by_xgboost, {"colsample_bytree": 0.5}, "colsample_bytree"),
        (grown_by_lightgbm, {"rounds": 2, "max_depth": 3}, "1 later trees"),
        (grown_by_lightgbm, {"feature_fraction": 0.5}, "feature_fraction"),
        (grown_by_lightgbm, {"lambda_l2": 1}, "lambda_l2"),
    ],
)
def test_a_setting_that_cannot_be_judged_is_named(grow, settings, named):
    X, y, _ = bundled("diabetes")
    report = dtref.audit(grow(X, y, **settings), dtref.Table.of(X, y))
    assert report.verdict == "inconclusive"
    assert named in " ".join(report.unchecked)


@pytest.mark.parametrize(
    ("grow", "settings"), [(grown_by_xgboost, {"tree_method": "hist"}), (grown_by_lightgbm, {})]
)
def test_what_binning_lost_is_reported(grow, settings):
    X, y, _ = bundled("diabetes")
    report = dtref.audit(grow(X, y, max_bin=8, max_depth=3, **settings), dtref.Table.of(X, y))
    losses = [finding for finding in report.findings if "binning" in finding.reason]
    assert report.verdict == "inconclusive"
    assert losses
    assert all(loss.shortfall > 0 for loss in losses)


@pytest.mark.parametrize(
    ("grow", "X", "y", "weights", "severity"),
    [
        (grown_by_xgboost, [2**24, 2**24 + 1], [0, 1], None, "convention"),
        (grown_by_xgboost, [2.0**127, 1.5 * 2.0**127], [0, 1], None, "wrong"),
        (grown_by_lightgbm, [0, 1, 2, 3], [0, 0, 1, 1], [1, 1, 1, 100], "convention"),
    ],
)
def test_known_faults_are_reported_where_they_occur(grow, X, y, weights, severity):
    X = np.array(X, dtype=float)[:, None]
    model = grow(X, np.array(y), weights)
    predicted = model.predict(xgboost.DMatrix(X) if grow is grown_by_xgboost else X)
    found = {
        finding.severity for finding in dtref.audit(model, dtref.Table.of(X, y, weights)).findings
    }
    assert found == (set() if predicted.tolist() == y else {severity})


def test_xgboost_can_miss_its_own_split_between_neighbouring_floats():
    X, y = np.array([[2.0**24], [2.0**24 + 2], [np.nan]]), [0, 1, 1]
    model = grown_by_xgboost(X, y, max_depth=1)
    assert json.loads(model.get_dump(dump_format="json", with_stats=True)[0])["gain"] > 0.66
    assert model.predict(xgboost.DMatrix(X)).tolist() != y  # A gain of 2/3 would fit every row.
    assert dtref.audit(model, dtref.Table.of(X, y)).verdict == "faulty"


@pytest.mark.parametrize(
    ("grow", "settings"),
    [
        (grown_by_xgboost, {"tree_method": "hist", "max_bin": 8}),
        (grown_by_xgboost, {"max_depth": 3}),
        (grown_by_xgboost, {"min_child_weight": 5}),
        (grown_by_xgboost, {"gamma": 2000}),
        (grown_by_xgboost, {"colsample_bytree": 0.5}),
        (grown_by_xgboost, {"subsample": 0.5}),
        (grown_by_xgboost, {"max_delta_step": 250}),
        (grown_by_xgboost, {"eta": 0.3, "lambda": 1, "base_score": 100}),
        (grown_by_lightgbm, {"max_bin": 16}),
        (grown_by_lightgbm, {"min_data_in_bin": 3}),
        (grown_by_lightgbm, {"num_leaves": 30}),
        (grown_by_lightgbm, {"min_data_in_leaf": 2}),
        (grown_by_lightgbm, {"bagging_freq": 1, "bagging_fraction": 0.5}),
    ],
    ids=lambda value: getattr(value, "__name__", str(value)),
)
def test_what_an_unseen_setting_could_explain_is_undecided(grow, settings):
    X, y, _ = bundled("diabetes", rows=80)
    table = dtref.Table.of(X, y)
    for source in saved(grow(X, y, **settings)):
        report = dtref.audit(source, table)
        assert report.verdict == "inconclusive"
        assert any(f.shortfall and "unseen setting" in f.reason for f in report.findings)
        assert dtref.audit(source, table, report.rules).verdict == "faulty"


def test_json_is_held_to_the_rules_that_are_named():
    X, y, _ = bundled("diabetes")
    for source in saved(grown_by_xgboost(X, y, max_depth=3)):
        assert dtref.audit(source, dtref.Table.of(X, y), evolve(dtref.XGBOOST, max_depth=3)).ok


@pytest.mark.parametrize(
    ("key", "kind"), [("threshold", "illegal-split"), ("internal_count", "stored-value")]
)
def test_what_no_setting_explains_is_wrong(key, kind):
    X, y, _ = bundled("diabetes", rows=80)
    dump = grown_by_lightgbm(X, y).dump_model()
    dump["tree_info"][0]["tree_structure"]["left_child"][key] = 1000
    report = dtref.audit(dump, dtref.Table.of(X, y))
    assert (1, kind, "wrong") in {(f.node, f.kind, f.severity) for f in report.findings}


def test_lightgbm_drops_a_feature_that_gains_nothing_above():
    X, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0.0, 2, 12, 10])
    model = grown_by_lightgbm(X, y)
    for source in model, model.dump_model():
        report = dtref.audit(source, dtref.Table.of(X, y))
        assert report.ok
        assert [(f.node, f.severity, f.shortfall) for f in serious(report)] == [
            (1, "convention", 1),
            (2, "convention", 1),
        ]
        assert "drops a feature" in report.findings[0].reason


@pytest.mark.parametrize(
    ("effect", "settings"),
    [(0, {}), (0, {"num_leaves": 3}), (0.25, {"min_gain_to_split": 1})],
    ids=str,
)
def test_lightgbm_is_held_to_the_features_that_remain(effect, settings):
    """Below the root x1 gains most, but at the root it gains too little."""
    X = np.array([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)], dtype=float)
    y = 100 * X[:, 0] + 10 * (X[:, 0] != X[:, 1]) + effect * X[:, 1] + (3 - X[:, 0]) * X[:, 2]
    table = dtref.Table.of(X, y)
    model = read_model(grown_by_lightgbm(X, y, **settings), table)
    report = dtref.audit(model, table)
    assert report.ok
    assert (serious(report)[0].node, serious(report)[0].chosen.feature) == (1, "x2")
    stopped = replaced(model, 1, Node(prediction=y[:4].mean()))
    assert dtref.audit(stopped, table).verdict == "faulty"


@pytest.mark.parametrize("name", ["diabetes", "wine"])
@pytest.mark.parametrize("least", [2, 3])
def test_lightgbm_can_miss_a_branch_on_the_least_weight(name, least):
    X, y, _ = bundled(name)
    model = grown_by_lightgbm(X, y, min_sum_hessian_in_leaf=least)
    report = assert_judged_rightly(model, dtref.Table.of(X, y))
    assert name == "wine" or any("least weight" in f.reason for f in report.findings)


@pytest.mark.parametrize(
    ("X", "settings"),
    [
        ([0.3, 0.1 + 0.2], {}),
        ([1, 1 + 2**-51], {}),
        ([0, 1e-40], {}),
        ([*range(-6, 0), *[1] * 30], {"max_bin": 10}),
    ],
)
def test_lightgbm_can_share_a_bin_though_there_are_bins_to_spare(X, settings):
    X, y = np.array(X, dtype=float)[:, None], np.unique(X, return_inverse=True)[1]
    report = dtref.audit(grown_by_lightgbm(X, y, **settings), dtref.Table.of(X, y))
    assert report.verdict == "inconclusive"
    assert "binning" in report.findings[0].reason


def test_lightgbm_names_with_spaces_are_matched_by_name():
    X, y = np.array([[0.0, 5], [1, 5], [2, 5], [3, 5]]), np.array([0.0, 0, 1, 1])
    model = lightgbm.train(LIGHTGBM, lightgbm.Dataset(X, y, feature_name=["a b", "c d"]), 1)
    report = dtref.audit(model, dtref.Table.of(X[:, ::-1], y, names=["c d", "a b"]))
    assert report.ok
    assert report.tree.nodes[0].test.feature == "a b"


def test_xgboost_left_a_light_root_at_its_starting_score_until_3_4():
    X, y, weights = np.array([[0.0], [1]]), [2, 4], [0.25, 0.25]
    model = grown_by_xgboost(X, y, weights, min_child_weight=1, base_score=0.5)
    prediction, losses = (0.5, [("convention", 2.5)]) if XGBOOST_VERSION < (3, 4) else (3, [])
    assert model.predict(xgboost.DMatrix(X)).tolist() == [prediction] * 2
    findings = dtref.audit(model, dtref.Table.of(X, y, weights)).findings
    assert [(finding.severity, finding.shortfall) for finding in findings] == losses


@pytest.mark.parametrize(("scale", "start"), [(1e-5, 0.5), (1e-2, -1000)])
def test_xgboost_loses_precision_far_from_its_starting_score(scale, start):
    X, y, _ = bundled("diabetes")
    model = grown_by_xgboost(X, y * scale, base_score=start, max_depth=6)
    report = dtref.audit(model, dtref.Table.of(X, y * scale))
    assert report.ok
    assert any("starting score" in f.reason and f.shortfall for f in report.findings)


@pytest.mark.parametrize(
    ("grow", "settings", "offset"),
    [
        (grown_by_xgboost, {}, 0),
        (grown_by_xgboost, {"min_child_weight": 3, "base_score": 1e6}, 1e6),
        (grown_by_lightgbm, {}, 1e6),
        (grown_by_lightgbm, {"num_leaves": 30, "boost_from_average": True}, 0),
    ],
)
def test_damage_at_deep_nodes_is_rejected(grow, settings, offset):
    X, y, _ = bundled("diabetes", rows=120)
    y, table = y + offset, dtref.Table.of(X, y + offset)
    model = read_model(grow(X, y, **settings), table)
    assert dtref.audit(model, table).ok
    nodes, rows = model.tree.nodes, {0: np.arange(len(y))}
    for place, node in enumerate(nodes):
        if node.test:
            left = X[rows[place], table.position[node.test.feature]] < float(node.test.threshold)
            rows |= zip(node.children, (rows[place][left], rows[place][~left]), strict=True)

    for place in [p for p in rows if nodes[p].test and len(rows[p]) >= 10][-4:]:
        targets, values = y[rows[place]], X[rows[place], 2]
        misses = {
            v: abs(targets[values <= v].mean() - targets.mean()) for v in np.sort(values)[3:-4]
        }
        damage = {
            "early-stop": Node(prediction=targets.mean()),
            "wrong-leaf": Node(prediction=targets.mean() + 2),
            "suboptimal-split": evolve(
                nodes[place],
                test=Cut("x2", dtref.exact.exact(min(misses, key=misses.get) + 1e-6), 0),
            ),
        }
        for kind, node in damage.items():
            findings = dtref.audit(replaced(model, place, node), table).findings
            wrong = {(f.kind, f.path) for f in findings if f.severity == "wrong"}
            assert (kind, model.tree.path(place)) in wrong


def test_a_split_under_a_named_least_gain_is_wrong():
    X, y = np.array([[0.0], [1]]), np.array([0.0, 1])
    rules = evolve(dtref.LIGHTGBM, min_gain=1)
    assert dtref.audit(grown_by_lightgbm(X, y), dtref.Table.of(X, y), rules).verdict == "faulty"


def test_lightgbms_estimate_of_rows_is_a_convention_only_where_it_rules_the_split_out():
    """Under weights of 1, 1, 1 and 100, it takes the last row for all four."""
    X, y, weights = np.arange(4.0)[:, None], np.array([0.0, 0, 1, 1]), np.array([1, 1, 1, 100])
    source, table = grown_by_lightgbm(X, y, weights), dtref.Table.of(X, y, weights)
    (finding,) = serious(dtref.audit(source, table))
    assert (finding.kind, finding.severity) == ("early-stop", "convention")
    assert finding.shortfall == Fraction(2 * 101, 103**2)

    weights = np.array([2, 3, 2, 3])
    source, table = grown_by_lightgbm(X, y, weights), dtref.Table.of(X, y, weights)
    cut_off = dict(damaged(read_model(source, table)))["stop"]
    assert dtref.audit(cut_off, table).verdict == "inconclusive"


def test_in_json_a_lone_wrong_leaf_is_a_fault_unless_a_cap_explains_it():
    X, y = np.arange(16.0)[:, None], np.array([1.0, 2] * 2 + [4, 5] * 2 + [8, 9] * 2 + [30, 31] * 2)
    table = dtref.Table.of(X, y)
    for source in saved(grown_by_xgboost(X, y, max_depth=3)):
        spoilt = dict(damaged(read_model(source, table)))["leaf"]
        assert dtref.audit(spoilt, table).verdict == "faulty"
    y = y // 4 * 4 + 1
    for source in saved(grown_by_xgboost(X, y, max_delta_step=28)):
        assert dtref.audit(source, dtref.Table.of(X, y)).verdict == "inconclusive"
