"""The package as users install it: outside the checkout, with no extras."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.peers
ROOT = Path(__file__).parent.parent


def run(*command, cwd, code=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works_alone(tmp_path, source):
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    pip, python, dtref = (tmp_path / "venv" / "bin" / name for name in ("pip", "python", "dtref"))
    if source == "wheel":
        run(pip, "wheel", "-q", "--no-deps", ROOT, cwd=tmp_path)
    run(pip, "install", "-q", next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"), cwd=tmp_path)

    assert "0.9403" in run(dtref, "explain", "playtennis", cwd=tmp_path)
    run(dtref, "fit", "playtennis", "-o", "tree.json", "--plot", "tree.svg", cwd=tmp_path)
    assert "CONFORMS" in run(dtref, "audit", "tree.json", "playtennis", cwd=tmp_path)
    (tmp_path / "harness.py").write_text(run(dtref, "harness", "python", cwd=tmp_path))
    run(dtref, "check", "--rules", "cart", "--", python, "harness.py", cwd=tmp_path)
    assert "dtref_export" in run(dtref, "rpart-export", cwd=tmp_path)
    assert "pip install" in run(dtref, "fit", "playtennis", "--plot", "a.png", cwd=tmp_path, code=2)

    (tmp_path / "user.py").write_text((ROOT / "tests" / "data" / "typed_user.py").read_text())
    run(python, "user.py", cwd=tmp_path)
    strict = ["--strict", "--disallow-any-expr", "--python-executable", python]
    run(sys.executable, "-m", "mypy", *strict, "user.py", cwd=tmp_path)
