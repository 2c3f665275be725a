"""Delimited files as people save them give the clean file's table, or a message with the cause."""

import csv
import io
import re
import unicodedata
from fractions import Fraction
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dtref
from dtref import InputError, datasets
from dtref.formats.tables import delimited, regular, sheet, source

CLEAN = "città,size,buy\nZürich,1.5,Yes\nKöln,12,No\nMálaga,-0.25,Yes\n"
ROWS = [["Zürich", Fraction(3, 2), "Yes"], ["Köln", 12, "No"], ["Málaga", Fraction(-1, 4), "Yes"]]


@pytest.fixture(scope="module", params=["row by row", "with arrays"])
def saved(request, tmp_path_factory):
    """Saves a file. Each test runs twice, once for each way of splitting rows into cells."""
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    with mock.patch.object(delimited, "_LARGE_BYTES", 0 if "arrays" in request.param else 1 << 40):
        yield save


def one_column(*cells, delimiter=","):
    return f"x{delimiter}y\n" + "".join(f"{cell}{delimiter}a\n" for cell in cells)


def each_line(template):
    return "".join(template.format(line) + "\n" for line in CLEAN.splitlines())


def labelled(*labels):
    return "".join(f"{a}{b}" for a, b in zip(labels, CLEAN.splitlines(True), strict=True))


SAME = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "quoted with spaces": re.sub(r"[^,\n]+", r' "\g<0>" ', CLEAN),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": "\n" + each_line("{}\n") + "  \n",
    "bare separators": each_line("{}\n,,"),
    "empty last column": each_line("{},"),
    "empty first column": each_line(",{}"),
    "spaces": each_line(" {} ").replace(",", " ,\xa0"),
    "title": "Sales\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "title with a comma": "Sales, by town\n\n" + CLEAN,
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "exponent": CLEAN.replace("12", "1.2e1"),
    "full-width digits": CLEAN.replace("12", "１２"),
    "pandas index": labelled(",", "0,", "1,", "7,"),
    "R write.csv": labelled('"",', '"1",', '"2",', '"3",'),
    "R write.table": labelled("", "1,", "2,", "3,"),
}


@pytest.mark.parametrize("form", SAME)
def test_the_form_of_a_file_does_not_change_its_table(saved, form):
    table = dtref.read_table(saved(SAME[form]))
    assert (table.names, table.target.name, table.to_rows()) == (("città", "size"), "buy", ROWS)


def test_gbk(saved):
    text = datasets.path("loan").read_text("utf-8")
    assert dtref.read_table(saved(text.encode("gbk"))) == datasets.load("loan")


def test_a_small_file_of_western_accents(saved):
    table = dtref.read_table(saved("a,b\ncafé,x\n€ é,ñ\n".encode("cp1252")))
    assert table.to_rows() == [["café", "x"], ["€ é", "ñ"]]


def test_an_accent_far_down_the_file_is_seen(saved):
    text = one_column(*["plain"] * 40_000, "café")
    assert dtref.read_table(saved(text.encode("cp1252"))).column("x").labels == ("café", "plain")


def test_encoding_and_delimiter_override(saved):
    path = saved(CLEAN.replace(",", ":").encode("cp850"))
    assert dtref.read_table(path, encoding="cp850", delimiter=":").to_rows() == ROWS


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    assert dtref.read_table("-").to_rows() == ROWS


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12", "12.0", "1.2e1", "+12", "012"], [12] * 5),
        (["1", "", "?", "NA", "NaN", "n/a"], [1] + [None] * 5),
        (["Some", "None", "NA", "", "?"], ["Some", "None", "NA", None, None]),
        (["2", "4", "more"] * 2, ["2", "4", "more"] * 2),
        (["2", "4", "more"], ["2", "4", "more"]),
        (["3", "5", "auto"] * 2, ["3", "5", "auto"] * 2),
        (["9007199254740993", "9007199254740992"], [2**53 + 1, 2**53]),
        (["0.1", "0.10000000000000001"], [Fraction(1, 10), Fraction(10**16 + 1, 10**17)]),
        (["1e400", "1e-400", "-0"], [10**400, Fraction(1, 10**400), 0]),
        (['"1,234.5"', '"1,000"', "−2"], [Fraction(2469, 2), 1000, -2]),
        (["1/2", "3/4"], ["1/2", "3/4"]),
        (['"a,b"', '"c\nd"', '"""e"""', '5" f'], ["a,b", "c\nd", '"e"', '5" f']),
    ],
)
def test_values(saved, cells, values):
    column = dtref.read_table(saved(one_column(*cells))).column("x")
    assert list(column.values()) == values
    assert (column.kind == "categorical") == isinstance(values[0], str)


def test_with_semicolons_a_comma_is_decimal(saved):
    column = dtref.read_table(saved(one_column("1,250", "2", delimiter=";"))).column("x")
    assert column.values() == (Fraction(5, 4), 2)


def test_missing_replaces_the_default_spellings(saved):
    table = dtref.read_table(saved("a,b,y\n?,-9,p\nNA,2,q\n,3,q\n"), missing=["NA", "-9"])
    assert table.to_rows() == [["?", None, "p"], [None, 2, "q"], [None, 3, "q"]]


def test_a_class_keeps_its_spelling(saved):
    table = dtref.read_table(saved("x,y\n1,1.0\n2,02\n3,1.00\n"))
    assert (table.target.kind, table.target.labels) == ("numeric", ("1.0", "02"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (one_column("1.5", "2", "oops", "4"), "row 4, column 'x': 'oops' is a word.*--missing"),
        (one_column("cm", "1", "2"), "row 2, column 'x': 'cm'.*units"),
        (one_column(*"01" * 4, "-", "-"), "row 10, column 'x': '-' is a word"),
        (one_column("Yes", "Yes", "yes"), "row 4, column 'x': 'yes' differs from 'Yes'.*--categ"),
        (one_column("5%", "7%"), "row 2, column 'x': '5%' is a number with a unit"),
        (one_column('"1,234"', "7"), "row 2, column 'x': '1,234' may be a decimal"),
        (one_column("1.5", "2.5", "3,5", delimiter=";"), "row 4, column 'x': '3,5'.*decimal mark"),
        ("a;b;y\n1.234;2,5;p\n", "row 2, column 'a': '1.234' may be a decimal"),
        ("a,b,y\n1,2,p\n1,q\n3,4,p\n", r"row 3 ends before column 'y'.*write \?"),
        ("a,b,y\n1,2,p\n1,2,3,q\n3,4,p\n", "row 3 goes on past the last column, 'y'.*quote"),
        ("a,a,y\n1,2,p\n", "row 1: columns 1 and 2 are both called 'a'"),
        ("a,,y\n1,2,p\n", "row 1, column 2 has no name"),
        (",b,y\n1.5,2,p\n2.5,2,p\n", "row 1, column 1 has no name"),
        ("5.1,3.5,p\n4.9,3.0,p\n", "row 1 holds values"),
        ("a,,\n1,2,p\n3,4,q\n", "row 2 holds values"),
        ("a,y\nu,p\na,y\nv,q\n", "row 3 repeats row 1"),
        ("a,y\nu,1\nv,2\nTotal,3\n", "row 4, column 'a': 'Total' looks like a row of totals"),
        ('a,y\n1,"p\n2,q\n', "row 2: a quoted cell is not closed"),
        ("", "no data"),
        ("a,y\n,\n", "no data below the names in row 1"),
        ("a y\n1 p\n", "only one column.*--delimiter"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xed\xc1", "binary"),
        (one_column("1e999999999"), "row 2, column 'x'.*limit of 4000"),
        (one_column("1e-999999999"), "row 2, column 'x'.*limit of 4000"),
        (one_column("1e" + "9" * 30), "row 2, column 'x'"),
        pytest.param(one_column("7" * 4001), "limit of 4000 digits", id="digits"),
        pytest.param(one_column("w" * 100_001), "row 2.*limit of 100,000", id="cell"),
        pytest.param(one_column("w" * 500_000), "row 2.*limit of 100,000", id="longer cell"),
        pytest.param("a," * 100_001 + "\n", "limit of 100,000", id="columns"),
    ],
)
def test_what_is_ambiguous_or_too_large_is_refused_with_its_place(saved, content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        dtref.read_table(saved(content))


@pytest.mark.parametrize(("module", "limit"), [(source, "MAX_FILE_BYTES"), (sheet, "MAX_CELLS")])
def test_size_limits(saved, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 8)
    with pytest.raises(InputError, match="past the limit"):
        dtref.read_table(saved(CLEAN))


def test_a_file_that_is_not_there(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent\.csv: No such file"):
        dtref.read_table(tmp_path / "absent.csv")


def test_the_ways_out_work(saved):
    path = saved("a,b,c,y\nAa,1,1,p\nAA,x,x,q\n")
    table = dtref.read_table(path, ignore=["c"], categorical=["a", "b"])
    assert table.to_rows() == [["Aa", "1", "p"], ["AA", "x", "q"]]


def test_typed_names(saved):
    assert dtref.read_table(saved(CLEAN), "CITTA\u0300").target.name == "città"
    with pytest.raises(InputError, match="did you mean 'size'"):
        dtref.read_table(saved(CLEAN), "SIEZ")
    with pytest.raises(InputError, match="did you mean 'ab' or 'AB'"):
        dtref.read_table(saved("ab,AB\n1,2\n"), "Ab")


def test_the_default_target_is_neither_ignored_nor_the_weight(saved):
    table = dtref.read_table(saved("x,y,w,id\n1,p,0.5,7\n2,q,2,8\n"), weight="w", ignore="id")
    assert (table.target.name, table.weights.tolist(), table.unit) == ("y", [1, 4], 2)


@pytest.mark.parametrize(
    ("training", "options", "rows", "predictions"),
    [
        ("x,y\n2,p\n4,q\nmore,r\nmore,r\n", {}, "x\n4\n", ["q"]),
        ("x,y\n01,p\n1,q\nb,r\nb,r\n", {}, "other,X\nu,01\nv,1\n", ["p", "q"]),
        ("x,y\nNA,p\nEU,q\nEU,q\n", {}, "x\nNA\n", ["p"]),
        ("x,y\n1,p\n2,q\n2,q\n", {}, "x,y\nNA,\n1,\n", ["q", "p"]),
        ("x,y\n1.5,p\n2,q\n2,q\n", {"categorical": "x"}, "x;z\n1,50;u\n", ["p"]),
        ("x,y\n1,p\n2,p\n", {}, "z\nu\nv\n", ["p", "p"]),
    ],
)
def test_rows_are_read_as_in_training(saved, training, options, rows, predictions):
    tree = dtref.fit(dtref.read_table(saved(training), **options), dtref.C45)
    assert dtref.predict(tree, dtref.read_rows(saved(rows), tree)) == predictions


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        ("x,z\n1,u\n,\n2,v\n", [1, None, 2]),
        ("x,z\n,\n1,u\n , \n2,v\n,\n,\n", [None, 1, None, 2]),
        ("Title,\n,\nx,z\n1,u\n\n  \n2,v\n", [1, 2]),
        (",x\n0,1\n,\n2,2\n", [1, None, 2]),
        ("x\n1\n\n2\n\n", [1, None, 2]),
        ('x\n1\n""\n2\n""\n', [1, None, 2, None]),
        ("x\r\r\n1\r\r\n2\r\r\n", [1, 2]),
        ("x,z\n" + "1,u\n,\n" * 70, [1, None] * 69 + [1]),
    ],
)
def test_an_empty_row_is_predicted_unless_it_trails(saved, rows, values):
    tree = dtref.fit(dtref.Table.of({"x": [1, 2]}, ["p", "q"]))
    assert list(dtref.read_rows(saved(rows), tree)["x"].values()) == values


def test_a_tree_without_features_is_read_by_its_tests(saved):
    leaves = dtref.Node(prediction="low"), dtref.Node(prediction="high")
    tree = dtref.Tree((dtref.Node(dtref.Cut("x", 5), (1, 2)), *leaves))
    assert dtref.predict(tree, dtref.read_rows(saved("x\n5\n6\n"), tree)) == ["low", "high"]
    with pytest.raises(InputError, match="row 2, column 'x': 'six' is not a number"):
        dtref.read_rows(saved("x\nsix\n"), tree)


def test_the_bundled_tables():
    sizes = {name: (len(t := datasets.load(name)), len(t.features)) for name in datasets.NAMES}
    assert sizes == {
        "playtennis": (14, 4),
        "fight": (7, 3),
        "loan": (15, 4),
        "restaurant": (12, 10),
    }
    assert datasets.load("restaurant").column("Pat").labels == ("Full", "None", "Some")
    with pytest.raises(InputError, match="choose from playtennis"):
        datasets.load("golf")


@given(
    st.lists(
        st.from_regex(r"-?[0-9]{1,22}(\.[0-9]{1,22})?(e-?[0-9]{1,3})?", fullmatch=True), min_size=1
    )
)
def test_numbers_are_the_decimals_written(saved, cells):
    column = dtref.read_table(saved(one_column(*cells))).column("x")
    assert column.values() == tuple(map(Fraction, cells))
    assert [column.number(c) for c in range(len(column.levels))] == sorted(
        set(map(Fraction, cells))
    )


CELLS = st.text('ab é"', max_size=3) | st.text("ab", min_size=7, max_size=40)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=30), st.booleans(), st.integers(1, 99)
)
def test_arrays_split_as_the_csv_module_does(rows, quoted, block):
    file = io.StringIO("x,y\n" + "".join(f"{a},{b}\n" for a, b in rows if not quoted))
    file.seek(0, io.SEEK_END)
    csv.writer(file, lineterminator="\n").writerows(rows if quoted else [])
    with mock.patch.object(regular, "_BYTES_AT_ONCE", block):
        columns = regular.split_regular(file.getvalue().encode(), ",", 1, ["x", "y"])
    assert columns is not None or not quoted
    if columns is not None:
        _, *expected = csv.reader(io.StringIO(file.getvalue()), skipinitialspace=True)
        cells = [[c.texts[code].strip() for code in c.codes] for c in columns]
        assert list(zip(*cells, strict=True)) == [(a.strip(), b.strip()) for a, b in expected]


def test_many_repeated_numbers_keep_their_rows(saved):
    values = [row * 7919 % 3001 for row in range(20_000)]
    assert list(dtref.read_table(saved(one_column(*values))).column("x").values()) == values


PIECES = [*',,;\t\n\n\r" .-?#é', "1", "23", "e9", "NA", "a", "b", "sep=", "\ufeff", "\x1c", "²"]


@settings(max_examples=400)
@given(st.sampled_from(["", "x,y\n", "x;y\n1;"]), st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_gives_a_table_or_a_message(saved, opening, pieces):
    try:
        table = dtref.read_table(saved(opening + "".join(pieces)))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert len(table.to_rows()) == len(table) > 0
