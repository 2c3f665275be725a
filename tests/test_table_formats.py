"""Workbooks, Parquet and ARFF."""

import datetime
from fractions import Fraction

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dtref
from dtref import InputError, datasets

CELLS = [["day", "size", "y"], [datetime.date(2024, 1, 2), 0.1, 1], ["soon", " 12 ", 0]]
ROWS = [["2024-01-02", Fraction(1, 10), "1"], ["soon", 12, "0"]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_the_only_sheet_with_a_table_is_read(tmp_path):
    path = workbook(tmp_path / "t.xlsx", notes=[["Read me"]], data=[["Title"], [], *CELLS])
    assert dtref.read_table(path).to_rows() == ROWS


def test_one_of_several_tables_must_be_named(tmp_path):
    path = workbook(tmp_path / "t.xlsx", old=CELLS[:2], new=CELLS)
    assert dtref.read_table(path, sheet="New").to_rows() == ROWS
    with pytest.raises(InputError, match=r"--sheet .*'old', 'new'"):
        dtref.read_table(path)


def test_a_cell_merged_down_a_column_is_in_each_of_its_rows(tmp_path):
    path = workbook(tmp_path / "t.xlsx", data=[["x", "y"], ["a", "p"], [None, "q"], ["b", "q"]])
    book = openpyxl.load_workbook(path)
    book["data"].merge_cells("A2:A3")
    book.save(path)
    assert dtref.read_table(path).to_rows() == [["a", "p"], ["a", "q"], ["b", "q"]]


def test_an_empty_row_of_a_sheet_is_predicted_but_not_learnt_from(tmp_path):
    path = workbook(tmp_path / "t.xlsx", data=[["x", "y"], [1, "p"], [], [2, "q"], [3, "q"]])
    table = dtref.read_table(path)
    assert len(table) == 3
    assert dtref.read_rows(path, dtref.fit(table))["x"].values() == (1, None, 2, 3)


def test_a_far_off_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD900000"] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="XFD900000, past the limit"):
        dtref.read_table(tmp_path / "t.xlsx")


def test_parquet_keeps_types_and_drops_the_index(tmp_path):
    large = pd.array([2**60 + 1, None], dtype="Int64")
    frame = pd.DataFrame({"n": large, "x": [0.1, 2], "code": ["1", "2"], "y": ["p", "q"]})
    frame.set_axis(["u", "v"]).to_parquet(tmp_path / "t.parquet")
    rows = dtref.read_table(tmp_path / "t.parquet").to_rows()
    assert rows == [[2**60 + 1, Fraction(1, 10), "1", "p"], [None, 2, "2", "q"]]


def test_a_named_index_in_parquet_stands_where_it_does_in_csv(tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 3], "y": list("pqp"), "id": [5, 9, 6]}).set_index("id")
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv")
    for name in ("t.parquet", "t.csv"):
        table = dtref.read_table(tmp_path / name)
        assert (table.names, table.target.name) == (("id", "x"), "y")


def test_spellings_of_missing_are_not_passed_over_in_parquet(tmp_path):
    pd.DataFrame({"x": [1, -999], "y": ["p", "q"]}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="--missing is not for Parquet"):
        dtref.read_table(tmp_path / "t.parquet", missing="-999")


@pytest.mark.parametrize(
    ("opening", "package"), [(b"PK\x03\x04", "python-calamine"), (b"PAR1", "pyarrow")]
)
def test_a_broken_file_and_a_missing_library(tmp_path, monkeypatch, opening, package):
    (tmp_path / "t").write_bytes(opening + bytes(40))
    with pytest.raises(InputError, match="that can be read"):
        dtref.read_table(tmp_path / "t")
    monkeypatch.setattr("dtref.formats.tables.extras.find_spec", lambda module: None)
    with pytest.raises(InputError, match=f"pip install {package}"):
        dtref.read_table(tmp_path / "t")


HEADER = """% A comment
@RELATION test
@attribute\t'sky colour' {sunny, 'light rain', "?", fog}
@attribute size INTEGER [0, 9] % Weka takes it as any number.
@attribute y{yes,no}
@data
"""


@pytest.fixture(scope="module")
def arff(tmp_path_factory):
    path = tmp_path_factory.mktemp("arff") / "t.arff"

    def read(text):
        path.write_text(text, "utf-8")
        return dtref.read_table(path)

    return read


def test_arff_declares_values_and_their_order(arff):
    table = arff(HEADER + "sunny,1.5,no\n\n'light rain', 9007199254740993 ,yes %\n'?',?,no\n?,0,no")
    assert table.to_rows() == [
        ["sunny", Fraction(3, 2), "no"],
        ["light rain", 2**53 + 1, "yes"],
        ["?", None, "no"],
        [None, 0, "no"],
    ]
    sky = table.column("sky colour")
    assert sky.labels == ("?", "light rain", "sunny")
    assert sky.declared == ("sunny", "light rain", "?", "fog")
    assert (table.target.declared, table.weights) == (("yes", "no"), None)


def test_arff_sparse_rows_and_weights(arff):
    table = arff(HEADER + "{1 7, 2 no}, {0.5}\n{}\nfog,2,no,{3}\n")
    assert table.to_rows() == [["sunny", 7, "no"], ["sunny", 0, "yes"], ["fog", 2, "no"]]
    assert (table.weights.tolist(), table.unit) == ([1, 2, 6], 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "snow,1,no", "row 7, column 'sky colour': 'snow' is not among"),
        (HEADER + "fog,big,no", "row 7, column 'size': 'big' is not a number"),
        (HEADER + "fog,1e999999999,no", "row 7, column 'size'.*limit"),
        (HEADER + "fog,,no", "row 7 does not have one value for each of 3"),
        (HEADER + "'fog,1,no", "row 7: a quote is left open"),
        (HEADER + "{3 no}", "row 7: a sparse row"),
        (HEADER + "{1 2, 1 3}", "row 7: a sparse row"),
        (HEADER + "fog,1,no,{-1}", "at least 0"),
        (HEADER, "no data"),
        (HEADER.replace("@data", ""), "no @data"),
        (HEADER.replace("INTEGER", "relational"), "row 4: expected"),
        (HEADER.replace("size", "y"), "row 5: a second attribute"),
        (HEADER.replace("yes,no", "no,no"), "row 5: 'y' must list each value once"),
    ],
)
def test_arff_errors_name_the_row(arff, text, message):
    with pytest.raises(InputError, match=message):
        arff(text)


def test_arff_and_csv_give_one_tree(arff):
    names, *rows = datasets.path("restaurant").read_text().splitlines()
    header = "".join(f"@attribute {name} string\n" for name in names.split(","))
    table = arff(f"@relation r\n{header}@data\n" + "\n".join(rows))
    assert dtref.fit(table) == dtref.fit(datasets.load("restaurant"))


PIECES = [*"{},,'\"\\%? \n\n012", "fog", "no", "fog,1,no\n", "@attribute a", " real", "@data\n"]


@settings(max_examples=400)
@given(st.sampled_from([HEADER, "@relation r\n"]), st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_arff_gives_a_table_or_a_message(arff, opening, pieces):
    try:
        table = arff(opening + "".join(pieces))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert len(table.to_rows()) == len(table) > 0
