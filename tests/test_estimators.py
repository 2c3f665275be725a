"""The scikit-learn wrappers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, tree
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.utils.estimator_checks import check_estimator

import dtref
import dtref.datasets
from dtref.sklearn import DecisionTreeClassifier, DecisionTreeRegressor


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [DecisionTreeClassifier(), DecisionTreeClassifier(rules="c4.5"), DecisionTreeRegressor()],
    ids=repr,
)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize(
    "criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"]
)
def test_it_agrees_with_scikit_learn_where_nothing_ties(criterion):
    X, y = datasets.make_friedman1(300, 5, random_state=0)
    X, name = X.astype(np.float32), "DecisionTreeRegressor"
    if criterion in ("gini", "entropy"):
        y, name = np.digitize(y, [11, 17]), "DecisionTreeClassifier"
    settings = {"criterion": criterion, "max_depth": 2, "min_samples_leaf": 3}
    ours, theirs = (getattr(module, name)(**settings).fit(X, y) for module in (dtref.sklearn, tree))
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-12)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-10)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    if hasattr(theirs, "predict_proba"):
        np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-15)


def test_an_alpha_of_zero_prunes_nothing_whatever_the_rules_say():
    rules = dtref.Rules(ccp_alpha=1)
    models = [DecisionTreeClassifier(rules=rules, ccp_alpha=alpha) for alpha in (None, 0)]
    assert [model.fit([[0], [1]], [0, 1]).get_n_leaves() for model in models] == [1, 2]


def test_id3_and_c45_work_in_a_grid_search():
    X, y = datasets.load_iris(return_X_y=True)
    steps = make_pipeline(
        KBinsDiscretizer(4, encode="ordinal", strategy="uniform"), DecisionTreeClassifier()
    )
    grid = {
        "decisiontreeclassifier__rules": ["id3", dtref.C45],
        "decisiontreeclassifier__max_depth": [1, 3],
    }
    assert GridSearchCV(steps, grid, cv=3, error_score="raise").fit(X, y).best_score_ > 0.85


@pytest.mark.parametrize("rules", ["id3", "cart", "weka-id3"])
def test_a_frame_of_words_with_classes_in_any_order(rules):
    frame = pd.read_csv(dtref.datasets.path("playtennis")).drop(columns="Day").iloc[::-1].iloc[1:]
    X, y = frame.drop(columns="PlayTennis"), frame.PlayTennis
    model = pickle.loads(pickle.dumps(DecisionTreeClassifier(rules=rules).fit(X, y)))
    assert model.predict(X).tolist() == y.tolist()
    assert model.predict_proba(X)[:, 1].tolist() == (y == "Yes").tolist()
    assert dtref.audit(model, dtref.Table.of(X, y)).ok


def test_a_list_keeps_its_numbers_beside_text():
    model = DecisionTreeClassifier().fit([["a", 2], ["a", 10], ["a", 30]], [0, 0, 1])
    assert model.tree_.nodes[0].test == dtref.Cut("x1", 20)


def test_rules_for_the_other_task_are_refused():
    with pytest.raises(ValueError, match="cannot use the criterion entropy"):
        DecisionTreeRegressor(rules="id3").fit([[0], [1]], [0, 1])
