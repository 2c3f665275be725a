"""The commands, as a user runs them."""

import csv
import json
import os
import pty
import shlex
import subprocess
import sys
from fractions import Fraction

import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes

import dtref
from dtref import datasets
from tests.running import run

WIND_FIRST = "{'Wind': {'Strong': 'No', 'Weak': 'Yes'}}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(name, text):
    with open(name, "w", encoding="utf-8", newline="") as file:
        file.write(text)
    return name


def test_measure_json_has_the_stated_shape():
    found = run("measure", "playtennis", "--json").json
    assert (found["rows"], found["target"]) == (14, "PlayTennis")
    assert found["gini"] == {"exact": "45/98", "float": 45 / 98}
    assert list(found["features"]) == ["Outlook", "Temperature", "Humidity", "Wind"]
    outlook = found["features"]["Outlook"]
    assert outlook["kind"] == "categorical"
    assert outlook["conditional_gini"]["exact"] == "12/35"
    assert outlook["gain_ratio"]["float"] == 0.156427562421175177588364796072
    assert found["features"]["Humidity"]["joint_entropy"]["float"] == 1.78845045730828941936456571


def test_measure_gives_a_threshold_and_null_for_an_undefined_ratio():
    found = run("measure", write("t.csv", "x,k,y\n1,0,a\n2,0,b\n"), "--json").json["features"]
    assert found["x"]["threshold"] == "1.5"
    assert found["k"]["gain_ratio"] is None


@pytest.mark.parametrize("command", ["measure", "fit", "explain"])
def test_text_opens_with_how_the_table_was_read(command):
    first = run(command, write("t.csv", "x,c,y\n1,p,a\n2,q,b\n3,q,\n")).out.splitlines()[0]
    assert first == "2 rows (1 more left out: no target); target: y; numeric: x; categorical: c"


@pytest.mark.parametrize("command", ["measure", "fit", "explain"])
def test_a_winning_row_label_points_to_ignore(command):
    assert "--ignore Day" in run(command, datasets.path("playtennis")).out
    assert "--ignore Day" in run(command, "playtennis", "--ignore", "").out
    assert "--ignore" not in run(command, "playtennis").out


def test_the_default_rules_are_named():
    assert "Rules: id3 (the default" in run("fit", "playtennis").out
    assert "Rules: cart (the default" in run("fit", write("t.csv", "x,y\n1,a\n2,b\n4,a\n")).out
    numbers = write("n.csv", "x,y\n1,0.5\n2,0.7\n4,1.9\n")
    assert "Rules: cart-regression (the default" in run("fit", numbers).out
    assert "Rules: cart (the default" in run("fit", numbers, "--criterion", "gini").out


def test_rule_options_reach_the_tree():
    options = ["--rules", "j48", "--unpruned", "--max-depth", 1, "--min-leaf", 3]
    tree = run("fit", "playtennis", *options, "--set", "mdl=no", "--json").json
    wanted = {"pruning": "none", "max_depth": 1, "min_leaf": 3, "mdl": False}
    assert wanted.items() <= tree["rules"].items()
    assert len(tree["nodes"]) == 4


def test_file_options_reach_the_reader(folder):
    (folder / "t.txt").write_bytes("größe;x,z;y\nklein;1;a\n-;2;b\ngroß;3;b\n".encode("cp1252"))
    options = ["--encoding", "cp1252", "--delimiter", ";", "--missing", "-", "--ignore", '"x,z"']
    first = run("measure", "t.txt", *options).out.splitlines()[0]
    assert first.endswith("numeric: none; categorical: größe; missing values in: größe")


def test_alphas_and_validation():
    table = write("t.csv", "x,y\n1,a\n2,a\n3,b\n4,a\n")
    path = run("fit", table, "--alphas", "--json").json["path"]
    assert [(step["alpha"]["exact"], step["leaves"]) for step in path] == [("0", 3), ("3/16", 1)]
    pruned = run("fit", table, "--validation", write("v.csv", "x,y\n3,a\n"), "--json")
    assert len(pruned.json["nodes"]) == 1


@pytest.mark.parametrize("load", [load_breast_cancer, load_diabetes])
def test_fit_explain_predict_and_audit_on_real_data(load):
    frame = load(as_frame=True).frame
    frame.to_csv("t.csv", index=False)
    assert run("fit", "t.csv", "-o", "tree.json", "--plot", "tree.svg").code == 0
    assert "Node 0: the root" in run("explain", "t.csv").out
    _, *predicted = run("predict", "tree.json", "t.csv").out.split()
    assert list(map(float, predicted)) == list(frame["target"])
    assert run("audit", "tree.json", "t.csv", "--json").json["verdict"] == "conforms"


def test_predict_json_shares_and_why():
    run("fit", "playtennis", "--max-depth", 1, "-o", "tree.json")
    rows = write("r.csv", "Wind,Outlook\nWeak,Sunny\nWeak,Foggy\nWeak,?\n")
    assert run("predict", "tree.json", rows, "--json").json == {"predictions": ["No", "Yes", "Yes"]}
    shares = run("predict", "tree.json", rows, "--shares", "--row", 1).out
    assert shares == "PlayTennis,P(No),P(Yes)\nNo,0.6,0.4\n"
    why = run("predict", "tree.json", rows, "--why").out
    assert "[0] Outlook is Sunny, so it takes the branch Outlook = Sunny" in why
    assert "[0] Outlook is Foggy, as in no training row here" in why
    assert "[1] (0.2857 of the row) A leaf: Yes" in why
    path = run("predict", "tree.json", rows, "--why", "--row", 3, "--json").json["paths"][0]
    assert sum(Fraction(step["share"]["exact"]) for step in path[1:]) == 1


def test_predictions_are_safe_in_a_spreadsheet():
    table = write("t.csv", "x,=y\n1,=1+1\n2,@a\n3,-2\n4,+b\n5,-c\n6,\x1b[2J\n")
    run("fit", table, "--encoding", "utf-8", "-o", "tree.json")
    written = run("predict", "tree.json", table, "--encoding", "utf-8").out
    cells = [cell for (cell,) in csv.reader(written.splitlines())]
    assert cells == ["'=y", "'=1+1", "'@a", "-2", "'+b", "'-c", r"\x1b[2J"]


@pytest.mark.parametrize("form", [[], ["--json"], ["--format", "html"], ["--format", "latex"]])
def test_audit_exits_alike_in_every_format(form):
    run("fit", "playtennis", "-o", "tree.json")
    assert run("audit", "tree.json", "playtennis", *form).code == 0
    assert run("audit", write("w.py", WIND_FIRST), "playtennis", "--rules", "id3", *form).code == 1


def test_audit_json_gives_the_finding():
    found = run("audit", write("w.py", WIND_FIRST), "playtennis", "--rules", "id3", "--json").json
    first = next(finding for finding in found["findings"] if finding["node"] == 0)
    assert (found["verdict"], first["kind"]) == ("faulty", "suboptimal-split")
    assert (first["chosen"]["feature"], first["best"][0]["feature"]) == ("Wind", "Outlook")
    assert first["shortfall"]["float"] == pytest.approx(0.2467498197744391 - 0.0481270304082694)


@pytest.mark.parametrize("name", ["Row id", "it's $(id); x", "last, first", '"a" b'])
@pytest.mark.parametrize(("option", "cells"), [("--ignore", "abcd"), ("--categorical", "aAbb")])
def test_a_suggested_option_can_be_pasted_into_a_shell(name, option, cells):
    with open("t.csv", "w", newline="") as file:
        csv.writer(file).writerows([(name, "x", "y"), *zip(cells, "uuuv", "pqpq", strict=True)])
    first = run("fit", "t.csv", "--delimiter", ",")
    advice = (first.out + first.err).partition(option)[2].partition(" if its values")[0]
    (argument,) = shlex.split(advice)
    assert next(csv.reader([argument])) == [name]
    again = run("fit", "t.csv", "--delimiter", ",", option, argument)
    assert again.code == 0
    assert option not in again.out


def test_predictions_line_up_with_the_rows_when_one_is_empty():
    run("fit", write("t.csv", "x,y\n1,p\n2,q\n3,q\n"), "-o", "tree.json")
    rows = write("rows.csv", "x,z\n1,u\n,\n1,v\n,\n")
    assert run("predict", "tree.json", rows).out == "y\np\nq\np\n"


def test_audit_takes_the_trees_target_and_names_columns_that_it_never_saw():
    run("fit", "playtennis", "--target", "Wind", "-o", "tree.json")
    assert run("audit", "tree.json", "playtennis").code == 0
    run("fit", "playtennis", "--ignore", "Outlook", "-o", "tree.json")
    assert "grown without the columns Outlook" in run("audit", "tree.json", "playtennis").out


@pytest.fixture(params=["standard input", "a pipe"])
def piped(request, monkeypatch):
    """Gives the name of a table that can be read only once."""
    reading, writing = os.pipe()

    def pipe(text):
        os.write(writing, text.encode())
        os.close(writing)
        return "-" if request.param == "standard input" else f"/dev/fd/{reading}"

    with open(reading) as file:
        monkeypatch.setattr("sys.stdin", file)
        yield pipe


def test_audit_takes_the_trees_target_from_a_pipe_and_with_keys_in_any_order(piped):
    text = "y,x,z\na,1,p\nb,2,p\nb,3,q\n"
    document = run("fit", write("t.csv", text), "--target", "y", "--json").json
    tree = write("tree.json", json.dumps(document, sort_keys=True, indent=2))
    assert run("audit", tree, piped(text)).code == 0


@pytest.mark.parametrize("rows", ["age\n>30\n<=30\n", "age\n31\n30\n"])
def test_a_nested_dict_predicts_for_bands_and_numbers_from_a_pipe(piped, rows):
    tree = write("tree.txt", "{'age': {'<=30': 'young', '>30': 'old'}}")
    assert run("predict", tree, piped(rows)).out == "prediction\nold\nyoung\n"


def test_audit_options_change_the_rules_that_the_tree_states():
    run("fit", "playtennis", "-o", "tree.json")
    found = run("audit", "tree.json", "playtennis", "--max-depth", 1)
    assert found.code == 1
    assert "id3 with max_depth=1" in found.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "nowhere.csv"], "nowhere.csv"),
        (["fit", "playtennis", "--rules", "id4"], "id4"),
        (["fit", "playtennis", "--target", "Outlok"], "Outlook"),
        (["fit", "playtennis", "--max-depth", "deep"], "max_depth"),
        (["fit", "playtennis", "--set", "depth"], "KEY=VALUE"),
        (["fit", "playtennis", "--plot", "tree.gif"], ".svg"),
        (["fit", "playtennis", "-o", "a.svg", "--plot", "a.svg"], "two outputs"),
        (["fit", "playtennis", "-o", "none/tree.json"], "no folder"),
        (["explain", "playtennis", "--node", "99"], "no node 99"),
        (["explain", "playtennis", "-o", "a.pdf"], ".tex"),
        (["predict", "nowhere.json", "playtennis"], "nowhere.json"),
        (["audit", "-", "-"], "standard input"),
        (["measure", "\x1b[2J"], r"\x1b[2J"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(arguments, cause, folder):
    found = run(*arguments)
    assert (found.code, found.out, found.err.count("\n")) == (2, "", 1)
    assert cause in found.err
    assert not list(folder.iterdir())


def test_a_failed_command_leaves_files_as_they_were(folder):
    table, old = write("t.csv", "x,y\n1,a\n2,b\n"), write("tree.json", "old")
    assert run("fit", table, "-o", table).code == 2
    assert run("fit", table, "-o", old, "--plot", "a.svg", "--node", 9).code == 2
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "t.csv": "x,y\n1,a\n2,b\n",
        "tree.json": "old",
    }


@pytest.mark.parametrize(
    ("error", "code"), [(KeyboardInterrupt, 130), (dtref.Undecided, 3), (MemoryError, 3)]
)
def test_no_accident_looks_like_a_verdict(error, code, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(dtref.trees, "fit", fail)
    found = run("fit", "playtennis")
    assert found.code == code
    assert "Traceback" not in found.err


def process(*arguments, **streams):
    return subprocess.run([sys.executable, "-m", "dtref", *arguments], check=False, **streams)


def test_a_closed_pipe_is_silent_and_keeps_the_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ["audit", write("w.py", WIND_FIRST), "playtennis", "--rules", "id3"]
    explained = process("explain", "playtennis", stdout=writer, stderr=subprocess.PIPE)
    audited = process(*arguments, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert [(p.returncode, p.stderr) for p in (explained, audited)] == [(0, b""), (1, b"")]


def test_piped_output_is_utf8_whatever_the_locale():
    narrow = {**os.environ, "PYTHONIOENCODING": "ascii"}
    table = datasets.path("loan").read_bytes()
    found = process("fit", "-", input=table, env=narrow, capture_output=True)
    assert "有自己的房子 = 是 → 是" in found.stdout.decode()


def test_explain_imports_nothing_heavy():
    script = (
        "import atexit, json, sys; from dtref.cli import main;"
        "atexit.register(lambda: json.dump(list(sys.modules), sys.stderr));"
        "main(['explain', 'playtennis'])"
    )
    loaded = json.loads(subprocess.run([sys.executable, "-c", script], capture_output=True).stderr)
    assert not {"hypothesis", "latex2mathml", "rich.console", "sklearn", "pandas"} & set(loaded)


def test_the_progress_bar_shows_only_on_a_terminal():
    script = "from dtref.cli import main, output; output.QUIET_SECONDS = 0; main(['fit', 'loan'])"
    command, terminal = [sys.executable, "-c", script], {**os.environ, "TERM": "xterm"}
    screen, device = pty.openpty()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=device, env=terminal, check=True)
    os.close(device)
    assert b"Growing" in os.read(screen, 1 << 16)
    os.close(screen)
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
