"""Audits of single trees of XGBoost and LightGBM."""

import json

import numpy as np
import pytest
from attrs import evolve

import dtref
from tests.peers.damage import assert_judged_rightly
from tests.peers.data import bundled

pytestmark = pytest.mark.peers
xgboost, lightgbm = map(pytest.importorskip, ["xgboost", "lightgbm"])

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
    for source in [
        *tmp_path.iterdir(),
        booster.get_dump(dump_format="json"),
        light.dump_model(),
        wrapped,
    ]:
        assert_judged_rightly(source, table)


@pytest.mark.parametrize(
    ("grow", "settings", "named"),
    [
        (grown_by_xgboost, {"rounds": 3}, "2 later trees"),
        (grown_by_xgboost, {"lambda": 1}, "lambda"),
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
        (grown_by_lightgbm, [0, 1, 2, 3], [0, 0, 1, 1], [1, 1, 1, 100], "undecided"),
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


def test_json_grown_with_other_settings_raises_no_alarm():
    X, y, _ = bundled("diabetes")
    table, shallow = dtref.Table.of(X, y), grown_by_xgboost(X, y, max_depth=3)
    dumps = {
        "binning": grown_by_xgboost(X, y, tree_method="hist", max_bin=8).get_dump(
            dump_format="json"
        ),
        "limit on depth": shallow.get_dump(dump_format="json"),
        "learning rate": xgboost.train({}, xgboost.DMatrix(X, y), 1).get_dump(dump_format="json"),
        "out of reach": lightgbm.train(
            {"verbose": -1, "learning_rate": 1}, lightgbm.Dataset(X, y), 1
        ).dump_model(),
    }
    for named, dump in dumps.items():
        report = dtref.audit(dump, table)
        assert report.verdict == "inconclusive"
        assert any(named in finding.reason for finding in report.findings)
    rules = evolve(dtref.XGBOOST, max_depth=3)
    assert dtref.audit(dumps["limit on depth"], table, rules).ok
    assert dtref.audit(dumps["limit on depth"], table, "xgboost").verdict == "faulty"
