"""dtref check against real processes: good, wrong and unruly."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from dtref.oracle.check.process import Harness
from tests.running import run

HARNESSES = Path(__file__).with_name("harnesses")
GINI = """
import json, os, subprocess, sys, time
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        print(json.dumps({"protocol": 1, "name": "g\\x1b", "ops": OPS}), flush=True)
        continue
    counts = request["counts"]
    reply = {"id": request["id"], "value": 1 - sum((n / sum(counts)) ** 2 for n in counts)}
    if 0 in counts:
        ON_ZERO
    print(json.dumps(reply), flush=True)
"""
LEAVES_A_CHILD = (
    "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']);"
    " open('draft', 'w').write(str(child.pid)); os.rename('draft', 'pid')"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def gini(on_zero="pass", ops=("gini",)):
    source = GINI.replace("ON_ZERO", on_zero).replace("OPS", repr(list(ops)))
    return [sys.executable, "-S", "-c", source]


def has_ended(pid):
    for _ in range(200):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
        if state.stdout.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    ("on_zero", "kind", "words"),
    [
        ("sys.exit('a last word')", "crash", "status 1 a last word"),
        ("os.kill(os.getpid(), 9)", "crash", "signal 9"),
        ("time.sleep(60)", "hang", "no answer"),
        ("while True: sys.stderr.write('x' * 9999)", "hang", "xxx"),
        ("while True: sys.stdout.write('x' * 9999)", "malformed", "longer than"),
        ("print('debugging')", "malformed", "debugging"),
        ("print('[' * 99999)", "malformed", "not a JSON object"),
        ("reply['id'] = 0", "malformed", '"id"'),
        ("reply['error'] = 'no zeros'", "error", "no zeros"),
    ],
)
def test_each_trouble_is_told_apart_and_the_harness_starts_again(on_zero, kind, words):
    with Harness(gini(on_zero), timeout=0.4 if kind == "hang" else 20) as harness:
        trouble = harness.ask({"op": "gini", "counts": [0, 1]})
        assert trouble.kind == kind
        assert words in f"{trouble.reason} {trouble.output}"
        assert len(trouble.output) <= 1500
        assert harness.ask({"op": "gini", "counts": [1, 1]}) == {"value": 0.5}


@pytest.mark.parametrize("then", ["pass", "sys.exit(1)"])
def test_no_process_is_left_behind(then):
    with Harness(gini(f"{LEAVES_A_CHILD}; {then}"), timeout=20) as harness:
        reply = harness.ask({"op": "gini", "counts": [0, 1]})
    assert reply == {"value": 0} if then == "pass" else reply.kind == "crash"
    assert has_ended(Path("pid").read_text())


def test_no_process_is_left_when_dtref_is_told_to_end():
    main = "from dtref.cli import main; main()"
    harness = gini(f"{LEAVES_A_CHILD}; time.sleep(60)")
    with subprocess.Popen([sys.executable, "-c", main, "check", "--", *harness]) as process:
        while not Path("pid").exists() and process.poll() is None:
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert has_ended(Path("pid").read_text())


@pytest.mark.parametrize(
    ("harness", "words"),
    [
        (["./absent; touch made"], "cannot run"),
        ([sys.executable, "-c", "import nowhere"], "No module named 'nowhere'"),
        ([sys.executable, "-c", "print('{\"protocol\": 2}'); input()"], '"protocol": 1'),
        (gini(ops=[]), 'no "ops"'),
        (gini(ops=["entrpy"]), "'entrpy' is unknown"),
        (gini(ops=["gini", "fit"]), "neither numeric nor categorical"),
        (gini("pass\n    reply['unsupported'] = 'never'"), "Nothing was checked"),
    ],
)
def test_a_run_that_checked_nothing_is_inconclusive(harness, words):
    found = run("check", "--cases=0", "--junit=report.xml", "--", *harness)
    assert (found.code, os.listdir()) == (3, ["report.xml"])
    assert words in found.out
    assert ElementTree.parse("report.xml").getroot().get("errors") == "1"


def test_a_failure_is_shrunk_saved_and_replayed():
    wrong = gini("reply['value'] = 7")
    found = run("check", "--", *wrong)
    assert found.code == 1
    assert "\x1b" not in found.out
    assert "Replay: dtref check --replay dtref-failure.json -- " in found.out
    (failure,) = json.loads(Path("dtref-failure.json").read_text())["failures"]
    assert (sorted(failure["request"]["counts"]), failure["answer"]) == ([0, 1], {"value": 7})
    assert "count of zero" in failure["diagnosis"]
    again = run("check", "--replay=dtref-failure.json", "--json", "--", *wrong)
    assert (again.code, again.json["cases"]) == (1, 1)
    assert run("check", "--replay=dtref-failure.json", "--", *gini()).code == 0
    assert run("check", "--replay=dtref-failure.json", "--", *gini(ops=["entropy"])).code == 3


def test_known_failures_pass_and_new_ones_do_not():
    wrong = gini("reply['value'] = 7")
    assert run("check", "--save-known=known", "--", *wrong).code == 1
    assert {"gini/zero-first", "gini:wrong"} <= set(Path("known").read_text().split())
    assert run("check", "--known=known", "--junit=report.xml", "--", *wrong).code == 0
    assert ElementTree.parse("report.xml").getroot().get("skipped") == str(
        len(Path("known").read_text().split())
    )
    worse = run(
        "check", "--known=known", "--junit=report.xml", "--json", "--", *gini("del reply['value']")
    )
    assert [failure["kind"] for failure in worse.json["failures"]] == ["malformed"]
    assert ElementTree.parse("report.xml").find("*/error").get("message") == "gini:malformed"
    assert "gini/zero-first passes" in run("check", "--known=known", "--", *gini()).out


@pytest.mark.parametrize(
    "option",
    ["--rules=cat", "--timeout=0", "--seconds=nan", "--base=3", "--replay=absent", "--replay=bad"],
)
def test_bad_usage_is_refused_before_anything_runs(option):
    Path("bad").write_text('{"op": "fit", "rows": 1}')
    assert run("check", option, "--", *gini()).code == 2


@pytest.mark.parametrize(
    ("language", "file", "command"),
    [
        ("python", "harness.py", [sys.executable, "harness.py"]),
        pytest.param("javascript", "harness.js", ["node", "harness.js"], marks=pytest.mark.peers),
        pytest.param("rust", "harness.rs", ["./harness"], marks=pytest.mark.peers),
    ],
)
def test_a_starter_passes_under_its_own_rules_only(language, file, command):
    Path(file).write_text(run("harness", language).out)
    if language == "rust":
        subprocess.run(["rustc", "-D", "warnings", file], check=True)
    cases = "--cases=20" if language == "python" else "--cases=500"
    found = run("check", "--rules=cart", cases, "--json", "--", *command)
    assert (found.code, list(found.json["ops"])) == (0, ["entropy", "fit"])
    assert run("check", "--rules=cart", "--max-depth=1", "--cases=0", "--", *command).code == 1


@pytest.mark.peers
def test_the_installed_scikit_learn_passes():
    harness = [sys.executable, str(HARNESSES / "for_sklearn.py")]
    assert run("check", "--rules=sklearn", "--", *harness).code == 0
