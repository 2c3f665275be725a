"""Tables and trees as they come from other tools."""

import json
import subprocess
import sys
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtref
from dtref import InputError, Table

WEKA = "J48 pruned tree\n-----\n\nx0 = a: p (2.0)\n\nx0 = b: q (2.0)\n\nNumber of Leaves : 2\n"


def written(tmp_path, text, name="table.csv"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


@pytest.mark.parametrize("values", [[False, False, True, True], pd.Categorical([1, 1, 2, 3])])
def test_a_model_sees_truth_values_and_numbered_categories_as_numbers(values):
    X, y = pd.DataFrame({"x": values}), [0, 0, 1, 1]
    assert dtref.audit(DecisionTreeClassifier().fit(X, y), Table.of(X, y)).ok


@pytest.mark.parametrize("rules", ["j48", "rpart"])
def test_rules_that_count_rows_see_all_of_an_engines(rules):
    rows = duckdb.sql("select range % 2 as x, range % 2 as y from range(1000)")
    table, frame = Table.of(rows, "y"), rows.df()
    assert [node.weight for node in dtref.fit(table, rules).nodes] == [1000, 500, 500]
    assert dtref.audit(DecisionTreeClassifier().fit(frame[["x"]], frame.y), table).ok


def test_too_many_rows_to_count_one_by_one_are_refused():
    rows = duckdb.sql("select range % 2 as x, range % 2 as y from range(21000000)")
    with pytest.raises(InputError, match="these rules count rows"):
        dtref.fit(Table.of(rows, "y"), "j48")


def test_categorical_keeps_codes_apart_that_are_equal_as_numbers(tmp_path):
    path = written(tmp_path, "code,y\n1.1,a\n1.10,b\n1.1,a\n1.10,b\n")
    tree = dtref.fit(dtref.read_table(path, categorical=["code"]), "id3")
    assert dtref.predict(tree, dtref.read_rows(path, tree)) == list("abab")


def test_a_lone_missing_cell_is_a_row(tmp_path):
    tree = dtref.fit(Table.of({"a": [1, 6, None]}, list("pqr")))
    pd.DataFrame({"a": [1, None, 6]}).to_csv(tmp_path / "new.csv", index=False)
    assert dtref.predict(tree, dtref.read_rows(tmp_path / "new.csv", tree)) == list("prq")


def test_the_rule_of_a_markdown_table_is_not_data(tmp_path):
    with pytest.raises(InputError, match="row 2 is a line of dashes"):
        dtref.read_table(written(tmp_path, "|a|y|\n|---|---|\n|u|p|\n|v|q|\n"))


def test_wekas_tree_goes_on_past_a_blank_line_but_two_are_refused():
    table = Table.of([["a"], ["a"], ["b"], ["b"]], list("ppqq"))
    assert dtref.audit(WEKA, table).ok
    with pytest.raises(InputError, match="several"):
        dtref.audit(WEKA * 2, table)


@pytest.mark.parametrize("name", ["x[0]", "Time taken", "Number of Leaves"])
@pytest.mark.parametrize("form", ["{}", "-------\n\n{}", "```text\n{}```\n", "J48 pruned tree\n{}"])
def test_wekas_tree_as_people_paste_it(name, form):
    table = Table.of({name: [1, 2, 6, 7]}, list("ppqq"))
    assert dtref.audit(form.format(f"{name} <= 2: p (2.0)\n{name} > 2: q (2.0)\n"), table).ok


def test_wekas_lone_leaf():
    assert dtref.audit(": p (3.0/1.0)", Table.of([[1], [2], [3]], list("ppq"))).ok


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("REPTree\n====\n\nx0 < 4 : p (2/0) [0/0]\n", "not a tree in any format"),
        ("x0 <= 2: p (2.0)\n", "cut short"),
        ("x0 <= 2: u (2.0)\nx0 > 2: v (2.0)\n", "name the column that Weka predicted"),
    ],
)
def test_text_that_is_not_this_tables_tree_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        dtref.audit(text, Table.of([[1], [2], [6], [7]], list("ppqq")), "j48")


def test_a_pipeline_is_told_to_give_its_last_step():
    X, y = [[0], [1]], [0, 1]
    with pytest.raises(InputError, match=r"model\[-1\]"):
        dtref.audit(make_pipeline(DecisionTreeClassifier()).fit(X, y), Table.of(X, y))


def test_the_target_may_be_a_series_or_a_frame_of_one_column():
    frame = pd.DataFrame({"x": [1, 2, 3], "kind": list("ppq")})
    named = Table.of(frame, "kind")
    assert Table.of(frame, frame.kind) == Table.of(frame[["x"]], frame[["kind"]]) == named
    assert Table.of(frame, frame.kind[::-1]).names == ("x", "kind")
    assert Table.of([[1], [2]], np.array([[5], [6]])).to_rows() == [[1, 5], [2, 6]]
    with pytest.raises(InputError, match="y must be one column"):
        Table.of(frame, frame)


def test_a_nested_dict_as_numpy_prints_it(tmp_path):
    path = written(tmp_path, "{'a': {np.int64(0): np.str_('p'), np.float64(-1.5): np.True_}}", "t")
    assert dtref.to_nested(dtref.load(path)) == {"a": {0: "p", -1.5: True}}


@pytest.mark.parametrize("cells", [["<=30", ">30"], ["30", "31"]])
def test_predict_reads_comparisons_as_categories_if_the_file_does(tmp_path, cells):
    tree = written(tmp_path, json.dumps({"age": {"<=30": "p", ">30": "q"}}), "tree.json")
    rows = written(tmp_path, "\n".join(["age", *cells]))
    command = [sys.executable, "-m", "dtref", "predict", tree, rows, "--json"]
    assert json.loads(subprocess.check_output(command))["predictions"] == ["p", "q"]


def test_a_wrong_mean_at_an_inner_node_is_a_fault():
    X, y = [[0], [1]], [1, 2]
    model = DecisionTreeRegressor().fit(X, y)
    model.tree_.value[0] = 9
    assert [(f.node, f.kind) for f in dtref.audit(model, Table.of(X, y)).findings] == [
        (0, "stored-value")
    ]


def test_measure_takes_a_presets_name():
    (x,) = dtref.measure(Table.of([[1], [2], [3], [4]], list("abab")), "id3").features
    assert (x.threshold, x.information_gain) == (None, 1)


def test_arguments_of_the_wrong_kind_are_named():
    table = Table.of([[0], [1]], [0, 1])
    for call, cause in [
        (lambda: dtref.fit(pd.DataFrame({"a": [1]})), "use Table.of"),
        (lambda: dtref.predict({"a": {0: 1}}, [[0]]), "use from_nested"),
        (lambda: dtref.audit(None, table, "id3"), "not a single decision tree"),
        (lambda: dtref.audit("absent.json", table, "id3"), "no file absent.json"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()


def run(*arguments):
    command = [sys.executable, "-m", "dtref", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    "held_out",
    ["y,k\np,1.1\nq,1.10\n", "k,y,note\n1.1,p,u\n1.10,q,v\n", "K,id,y\n1.1,7,p\n1.10,8,q\n"],
)
def test_a_validation_file_is_read_as_the_training_file_was(tmp_path, held_out):
    """The split gets both held-out rows right, and a leaf only one, so the split stays."""
    training = written(tmp_path, "id,k,unused,y\n1,1.1,0,p\n2,1.10,0,q\n3,X,0,p\n4,X,0,p\n")
    options = (
        "--rules",
        "id3",
        "--ignore",
        "id",
        "--validation",
        written(tmp_path, held_out, "v.csv"),
    )
    assert "1 decision node, 3 leaves" in run("fit", training, *options).stdout


def test_a_validation_table_with_none_of_the_classes_is_refused():
    training, held_out = (Table.of([[1], [2]], list(classes)) for classes in ("pq", "PQ"))
    with pytest.raises(InputError, match="none of the training classes"):
        dtref.fit(training, validation=held_out)


def test_a_category_that_weka_reads_without_its_quotes(tmp_path):
    table = dtref.read_table(written(tmp_path, "k,y\n" + "'a b',p\nc,q\n" * 2))
    assert dtref.audit("k = a b: p (2.0)\nk = c: q (2.0)", table).ok
    report = dtref.audit("k = d: p (2.0)\nk = c: q (2.0)", table)
    assert "unrouted-rows" in {finding.kind for finding in report.findings}


@pytest.mark.parametrize(
    ("leaf", "kinds"), [("p (0.0)", []), ("q (0.0)", ["wrong-leaf"]), ("p (5.0)", ["stored-value"])]
)
def test_an_empty_leaf_of_j48_weighs_nothing_and_predicts_as_its_parent(tmp_path, leaf, kinds):
    header = "@relation r\n@attribute k {a,b,c}\n@attribute y {q,p}\n@data\n"
    table = dtref.read_table(written(tmp_path, header + "a,p\n" * 7 + "b,q\n" * 5, "t.arff"))
    report = dtref.audit(f"k = a: p (7.0)\nk = b: q (5.0)\nk = c: {leaf}", table)
    assert [finding.kind for finding in report.findings] == kinds


@pytest.mark.parametrize(
    "body",
    ["1,a\n?,b\n2.5,?\n", "1,a\n\n?,b\n2.5,?\n\n", "1,\ta\n?,b\n2.5,,?\n", "1,a\n?,b % c\n2.5,?\n"],
)
def test_arff_rows_mean_the_same_whether_or_not_they_are_plain(tmp_path, body):
    header = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n\n"
    table = dtref.read_table(written(tmp_path, header + body, "t.arff"))
    assert table.to_rows() == [[1, "a"], [None, "b"], [2.5, None]]
    with pytest.raises(InputError, match="row 7, column 'y'"):
        dtref.read_table(written(tmp_path, header + "1,a\n2,z\n", "t.arff"))


def test_the_poisson_working_shows_the_logarithm_that_it_takes(tmp_path):
    """The mean is 2, so the deviance is (1·ln(1/2) + 3·ln(3/2)) / 2 = 0.2616."""
    shown = run("explain", written(tmp_path, "x,y\n0,1\n1,3\n"), "--criterion", "poisson").stdout
    assert "1/2·1·ln(1/2) + 1/2·3·ln(3/2) = 0.2616" in shown


def test_a_midpoint_of_two_floats_is_shown_in_few_digits_that_still_part_them():
    low, high = 0.1, float(np.nextafter(0.1, 1))
    text = str(dtref.fit(Table.of([[low], [high]], [0.0, 1.0]), "lightgbm"))
    shown = text.split("≤ ")[1].split()[0]
    assert len(shown) <= 20
    assert Fraction(low) < Fraction(shown) < Fraction(high)
