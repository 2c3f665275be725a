"""dtref.testing.check and training_tables, as they are used inside someone's tests."""

import math

import numpy as np
import pytest
from attrs import evolve
from hypothesis import find, given
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtref
from dtref.testing import CheckFailed, check, training_tables
from tests import planted


def failure(*arguments, **keywords):
    with pytest.raises(CheckFailed) as raised:
        check(*arguments, **keywords)
    return raised.value


def test_a_measure_fails_with_the_report_and_passes_in_its_own_unit():
    def entropy(counts):
        return planted.entropy(counts) * math.log(2)

    failed = failure(entropy=entropy)
    assert "counts = [1, 1]" in str(failed)
    assert "nats" in str(failed)
    assert failed.result.verdict == "faulty"
    assert check(entropy=entropy, base="e").cases > 100


def test_an_exception_is_shown_with_its_line():
    failed = failure(gini=lambda counts: planted.gini(counts) + 0 / min(counts))
    assert "ZeroDivisionError" in str(failed)
    assert "0 / min(counts)" in str(failed)


def test_an_estimator_that_has_no_length_until_it_is_fitted():
    forest = RandomForestClassifier(1, bootstrap=False, max_features=None, random_state=0)
    result = check(forest, "sklearn", accepts=["numeric"], cases=0)
    assert (result.program, result.verdict) == ("RandomForestClassifier", "conforms")


def test_a_class_in_place_of_an_estimator_is_refused():
    with pytest.raises(dtref.InputError, match=r"DecisionTreeClassifier\(\), not its class"):
        check(DecisionTreeClassifier)


def test_code_that_supports_nothing_has_not_passed():
    def fit(rows, targets):
        raise NotImplementedError

    assert failure(fit, cases=5).result.verdict == "inconclusive"


def test_a_fit_function_is_sent_what_its_parameters_name():
    depths = set()

    def fit(rows, targets, names, max_depth=None):
        depths.add(max_depth)
        rules = evolve(dtref.ID3, max_depth=max_depth)
        return dtref.to_nested(dtref.fit(dtref.Table.of(rows, targets, names=names), rules))

    assert check(fit, "id3", cases=20)
    assert {None, 1} <= depths


def test_nodes_may_hold_numpy_values_and_the_places_of_features():
    def fit(rows, targets, columns):
        request = {"op": "fit", "rows": rows, "targets": targets, "columns": columns}
        places = {column["name"]: np.int64(place) for place, column in enumerate(columns)}
        nodes = planted.answer(request, "cart", set())["nodes"]
        return [n | {"feature": places[n["feature"]]} if "feature" in n else n for n in nodes]

    assert check(fit, cases=0)


def test_an_estimator_brings_its_own_rules():
    result = check(DecisionTreeClassifier(criterion="entropy"), accepts=["numeric"], cases=10)
    assert result.plan.rules == evolve(dtref.SKLEARN, criterion="entropy")
    failed = failure(DecisionTreeRegressor(random_state=0), accepts=["numeric"], cases=0)
    assert "cart-regression/offset-targets" in failed.result.failing


@pytest.mark.parametrize("setting", [{"splitter": "random"}, {"class_weight": "balanced"}])
def test_an_estimator_that_cannot_be_judged_is_not_called_wrong(setting):
    failed = failure(DecisionTreeClassifier(**setting), accepts=["numeric"], cases=0)
    assert failed.result.verdict == "inconclusive"


class Opaque:
    """An estimator that shows no tree."""

    def __init__(self, preset, *switches):
        self.preset, self.switches, self.max_depth = preset, set(switches), math.inf

    def fit(self, X, y):
        columns = [{"name": place, "kind": "numeric"} for place in range(X.shape[1])]
        request = {"op": "fit", "columns": columns, "rows": X.tolist(), "targets": y.tolist()}
        request["max_depth"] = self.max_depth
        self.nodes = planted.answer(request, self.preset, self.switches)["nodes"]

    def predict(self, X):
        def leaf(node, row):
            while "predict" not in node:
                node = self.nodes[node["children"][int(row[node["feature"]] > node["threshold"])]]
            return node["predict"]

        return [leaf(self.nodes[0], row) for row in X]


@pytest.mark.parametrize("preset", ["cart", "cart-regression"])
def test_an_estimator_without_a_tree_is_judged_by_its_predictions(preset):
    assert check(Opaque(preset, "random-tie", "any-threshold"), preset, cases=20)
    assert "No right tree" in str(failure(Opaque(preset, "unweighted-children"), preset, cases=30))


@pytest.mark.parametrize("arguments", [{}, {"entrpy": len}, {"gini": 1}, {"learner": 1}])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(dtref.InputError):
        check(**arguments)


@given(training_tables(missing=True, weights=True, max_rows=6, max_features=2))
def test_training_tables_keep_to_their_bounds_and_can_be_fitted(table):
    assert 1 <= len(table) <= 6
    assert 1 <= len(table.features) <= 2
    assert dtref.audit(dtref.fit(table, "c4.5"), table).ok


def test_training_tables_have_repeated_rows_that_hold_zeros():
    def repeats(table):
        return len(table) > len(set(map(tuple, table.to_rows())))

    tables = training_tables(task="regression", kinds=["numeric"])
    assert find(tables, repeats).to_rows() == [[0, 0], [0, 0]]
