"""Audits of the trees that the installed scikit-learn grows."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

import dtref
from tests.peers.damage import assert_judged_rightly
from tests.peers.data import CLASSES, bundled

pytestmark = pytest.mark.peers
VERSION = tuple(map(int, sklearn.__version__.split(".")[:2]))
SETTINGS = [
    {},
    {"max_depth": 3},
    {"min_samples_leaf": 5},
    {"min_samples_split": 0.1, "min_samples_leaf": 0.02},
    {"min_weight_fraction_leaf": 0.03},
    {"max_leaf_nodes": 7},
]


def skip_known_faults(gaps):
    if gaps and VERSION < (1, 9):
        pytest.skip("this release has real faults with missing values")


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize(
    "settings",
    [
        *SETTINGS,
        {"ccp_alpha": 0.01},
        {"min_impurity_decrease": 0.01},
        {"class_weight": "balanced"},
        {"class_weight": {0: 0.3, 1: 5}, "max_depth": 4},
    ],
    ids=str,
)
@pytest.mark.parametrize(("gaps", "weighted"), [(False, False), (True, False), (False, True)])
def test_classifiers(name, criterion, settings, gaps, weighted):
    skip_known_faults(gaps)
    X, y, weights = bundled(name, gaps, weighted)
    model = DecisionTreeClassifier(criterion=criterion, random_state=0, **settings)
    assert_judged_rightly(model.fit(X, y, weights), dtref.Table.of(X, y, weights))


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
@pytest.mark.parametrize(
    "settings", [*SETTINGS, {"ccp_alpha": 0.4}, {"min_impurity_decrease": 0.4}], ids=str
)
@pytest.mark.parametrize(("gaps", "weighted"), [(False, False), (True, False), (False, True)])
def test_regressors(criterion, settings, gaps, weighted):
    skip_known_faults(gaps or (weighted and criterion == "absolute_error"))
    X, y, weights = bundled("diabetes", gaps, weighted, rows=200)
    model = DecisionTreeRegressor(criterion=criterion, random_state=0, **settings)
    assert_judged_rightly(model.fit(X, y, weights), dtref.Table.of(X, y, weights))


def test_every_alpha_of_the_pruning_path():
    X, y, _ = bundled("breast_cancer")
    table = dtref.Table.of(X, y)
    for alpha in (
        DecisionTreeClassifier(random_state=1).cost_complexity_pruning_path(X, y).ccp_alphas
    ):
        assert dtref.audit(
            DecisionTreeClassifier(random_state=1, ccp_alpha=alpha).fit(X, y), table
        ).ok


def test_poisson_with_zero_counts():
    X, y, _ = bundled("diabetes")
    y = y // 100
    report = assert_judged_rightly(
        DecisionTreeRegressor(criterion="poisson").fit(X, y), dtref.Table.of(X, y)
    )
    assert any("all zero" in finding.reason for finding in report.findings)


@pytest.mark.skipif(VERSION < (1, 10), reason="categories came with 1.10")
@pytest.mark.parametrize("estimator", [DecisionTreeClassifier, DecisionTreeRegressor])
@pytest.mark.parametrize("leaf", [1, 4])
@pytest.mark.parametrize("seed", range(6))
def test_categories(estimator, leaf, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"few": random.choice(list("zyx"), 150), "many": random.choice(list("abcdefghijkl"), 150)}
    )
    y = ((frame.many < "f") + (frame.few == "y") * 1 + random.integers(0, 2, 150)) // 2
    frame = frame.mask(random.random(frame.shape) < 0.1 * (seed % 2)).astype("category")
    frame.insert(1, "number", random.normal(size=150).round(1))
    model = estimator(categorical_features="from_dtype", min_samples_leaf=leaf, random_state=0)
    assert_judged_rightly(model.fit(frame, y), dtref.Table.of(frame, y))


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (ExtraTreeClassifier(max_features=None), "splitter"),
        (DecisionTreeClassifier(max_features=2), "max_features"),
        (DecisionTreeClassifier(monotonic_cst=[1] + [0] * 29), "monotonic_cst"),
    ],
)
def test_a_setting_that_cannot_be_judged_is_named(model, named):
    X, y, _ = bundled("breast_cancer")
    report = dtref.audit(model.fit(X, y), dtref.Table.of(X, y))
    assert report.verdict == "inconclusive"
    assert named in " ".join(report.unchecked)


def test_what_is_not_one_fitted_tree_is_refused():
    X, y, _ = bundled("iris")
    table = dtref.Table.of(X, y)
    for model, cause in [
        (DecisionTreeClassifier(), "not been fitted"),
        (RandomForestClassifier(2).fit(X, y), "not a single decision tree"),
        (DecisionTreeClassifier().fit(X[:, :2], y), "2 features, but the table has 4"),
    ]:
        with pytest.raises(dtref.InputError, match=cause):
            dtref.audit(model, table)


@pytest.mark.parametrize(
    "array", ["impurity", "n_node_samples", "weighted_n_node_samples", "value"]
)
def test_a_wrong_stored_figure_is_a_fault(array):
    X, y, _ = bundled("iris")
    model = DecisionTreeClassifier(random_state=0).fit(X, y)
    getattr(model.tree_, array)[2] += 1
    assert [(f.node, f.kind) for f in dtref.audit(model, dtref.Table.of(X, y)).findings] == [
        (2, "stored-value")
    ]


@pytest.mark.parametrize(
    ("X", "y", "settings", "kind", "severity"),
    [
        ([0, 1, 2], [1e9 + 9, 1e9 + 9, 1e9 + 2], {}, "suboptimal-split", "wrong"),
        ([0, 1, 2], [1e9 + 2, 1e9 + 2, 1e9 + 8], {}, "stored-value", "wrong"),
        ([0, 1], [1e9 + 8, 1e9 + 11], {}, "stored-value", "wrong"),
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [0.1, 12.7, 12.7, 0.1], {}, "early-stop", "convention"),
        ([0, 1], [0, 2.0**-26], {}, "early-stop", "convention"),
        ([0, 2.0**-24], [0, 1], {}, "early-stop", "convention"),
        ([2**24, 2**24 + 1], [0, 1], {}, "early-stop", "convention"),
        ([1, 1 + 2.0**-23], [0, 1], {}, "early-stop", "convention"),
        pytest.param(
            [0, 1, 1, 2],
            [2, 7, 8, 9],
            {"categorical_features": [0], "min_samples_leaf": 2},
            "early-stop",
            "convention",
            marks=pytest.mark.skipif(VERSION < (1, 10), reason="categories came with 1.10"),
        ),
    ],
)
def test_known_faults_are_reported_where_they_occur(X, y, settings, kind, severity):
    X = np.array(X, dtype=float).reshape(len(y), -1)
    model = DecisionTreeRegressor(**settings).fit(X, y)
    if (
        np.array_equal(model.predict(X), y)
        and model.tree_.impurity[0] == np.var(y)
        and kind != "suboptimal-split"
    ):
        pytest.skip("this release gets it right")
    found = dtref.audit(model, dtref.Table.of(X, y)).findings
    assert (kind, severity) in {(finding.kind, finding.severity) for finding in found}


def test_poisson_with_fractional_weights_can_stop_short_of_a_split_that_gains():
    """Rounding hides that the best branch holds only zeros until it is too late to take another."""
    X, y = np.array([[4], [0], [1], [3], [2]]), np.array([0, 3, 2, 3, 1])
    weights = np.array([18.3, 17.6, 9.7, 6.7, 1.8])
    model = DecisionTreeRegressor(criterion="poisson", max_depth=1).fit(X, y, weights)
    if model.tree_.node_count > 1:
        pytest.skip("this release gets it right")

    def likelihood(rows):
        total = weights[rows] @ y[rows]
        return total * np.log(total / weights[rows].sum())

    x = X[:, 0]
    best = max(likelihood(x <= cut) + likelihood(x > cut) for cut in range(3))
    (finding,) = dtref.audit(model, dtref.Table.of(X, y, weights)).findings[:1]
    assert (finding.kind, finding.severity) == ("early-stop", "wrong")
    assert float(finding.shortfall) == pytest.approx((best - likelihood(x >= 0)) / weights.sum())


def test_absolute_error_can_round_a_gain_of_zero_below_zero():
    """The total error is 10.2 with or without the split. Only some releases take it."""
    X, y = [[0], [0], [1], [1]], [20.3, 10.1, 10.1, 10.1]
    model = DecisionTreeRegressor(criterion="absolute_error").fit(X, y)
    found = dtref.audit(model, dtref.Table.of(X, y)).findings
    expected = [("early-stop", "convention", 0)] * (model.tree_.node_count == 1)
    assert [(f.kind, f.severity, f.shortfall) for f in found] == expected


def test_a_stop_short_of_xor_is_a_fault_where_the_sums_are_exact():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert dtref.audit(0, dtref.Table.of(X, y), "sklearn").verdict == "faulty"


@pytest.mark.parametrize("limit", [{"ccp_alpha": 1}, {"max_leaf_nodes": 8}], ids=str)
@pytest.mark.parametrize("share", [0.05, 0.1, 0.25])
def test_a_branch_on_the_least_weight_in_a_tree_that_is_cut_back(limit, share):
    (X, y, _), weights = bundled("diabetes", rows=60), np.full(60, 1 / 60)
    model = DecisionTreeRegressor(min_weight_fraction_leaf=share, random_state=0, **limit)
    assert dtref.audit(model.fit(X, y, weights), dtref.Table.of(X, y, weights)).ok


def test_a_model_may_use_only_some_of_the_named_columns():
    frame = pd.DataFrame({"best": [0, 0, 1, 1], "a": [0, 1, 1, 2], "y": [0, 0, 1, 1]})
    model = DecisionTreeClassifier().fit(frame[["a"]], frame.y)
    assert dtref.audit(model, dtref.Table.of(frame, "y")).ok


@pytest.mark.parametrize("array", ["value", "threshold", "impurity"])
@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error"])
def test_damage_to_the_arrays_is_found_at_every_node(array, criterion):
    X, y, _ = bundled("diabetes", rows=30)
    model, table = (
        DecisionTreeRegressor(criterion=criterion, random_state=0).fit(X, y),
        dtref.Table.of(X, y),
    )
    figures = getattr(model.tree_, array)
    places = np.flatnonzero((model.tree_.children_left >= 0) | (array != "threshold"))
    # Anything between the two middle values is a median.
    slight = 1e-5 if array == "value" and criterion == "squared_error" else 500
    for place in places:
        for change in (slight, np.nan) if array == "impurity" else (slight,):
            kept = figures[place].copy()
            figures[place] += change
            findings = dtref.audit(model, table).findings
            assert place in {f.node for f in findings if f.severity == "wrong"}
            figures[place] = kept


def test_arrays_that_make_no_sense_do_not_pass():
    table = dtref.Table.of([[0], [1]], [0, 1])
    model = DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    model.tree_.impurity[2] = np.inf
    assert dtref.audit(model, table).verdict == "faulty"
    model.tree_.children_right[0] = -1
    with pytest.raises(dtref.InputError, match="damaged"):
        dtref.audit(model, table)


def test_a_side_of_exactly_half_the_weight_is_allowed():
    X, y, weights = np.arange(6.0)[:, None], [0, 0, 0, 1, 1, 1], [0.1] * 6
    model = DecisionTreeClassifier(min_weight_fraction_leaf=0.5).fit(X, y, weights)
    report = dtref.audit(model, dtref.Table.of(X, y, weights))
    expected = [] if model.predict(X).tolist() == y else [("early-stop", "convention")]
    assert [(finding.kind, finding.severity) for finding in report.findings] == expected


@pytest.mark.parametrize("weight", [None, 0.1])
def test_a_branch_on_the_least_weight_raises_no_alarm(weight):
    X, y, weights = np.arange(30.0)[:, None], np.arange(30) >= 3, weight and [weight] * 30
    model = DecisionTreeClassifier(min_weight_fraction_leaf=0.1, max_depth=1).fit(X, y, weights)
    assert dtref.audit(model, dtref.Table.of(X, y, weights)).ok


@pytest.mark.parametrize(("centre", "spread"), [(2020, 2), (40.75, 0.03), (101325, 50)])
def test_everyday_offsets_raise_no_alarm(centre, spread):
    X, y, _ = bundled("diabetes")
    y = centre + spread * (y - y.mean()) / y.std()
    assert_judged_rightly(DecisionTreeRegressor(max_depth=4).fit(X, y), dtref.Table.of(X, y))
