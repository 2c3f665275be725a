"""The README and the manual: examples run, generated parts are fresh, and links lead somewhere.

A page's `pycon` and `console` blocks run in order, in one empty folder. In a `console` block,
`cat FILE` makes the file that it shows unless that exists, `...` stands for any text, and a command
shown without output has only to succeed. Commands of other programs are left alone.
"""

import doctest
import re
import shlex
import sys
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from docs.generate import DOCS, PAGES, REGION, ROOT, stale
from dtref.laws import LAWS
from tests.running import run

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def output_of(command):
    """The exit code of a dtref command, and what it leaves on the terminal."""
    _, *words = shlex.split(command, comments=True)
    if ">" in words:
        result = run(*words[:-2])
        Path(words[-1]).write_text(result.out, encoding="utf-8")
        return result.code, result.err
    if words[0] == "check":  # The starter stands in for the reader's program, in a short search.
        Path("harness").write_text(run("harness", "python").out, encoding="utf-8")
        programs = {"python": [sys.executable], "./harness": [sys.executable, "harness"]}
        rest = [part for word in words[1:] for part in programs.get(word, [word])]
        words = ["check", "--cases", "5", *rest]
    result = run(*words)
    return result.code, result.err + result.out


def run_console(block):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        if command.startswith("cat "):
            file = Path(command.removeprefix("cat "))
            if not file.exists():
                file.write_text(shown, encoding="utf-8")
            code, printed = 0, file.read_text(encoding="utf-8")
        elif command.startswith("dtref "):
            code, printed = output_of(command)
        else:
            continue
        assert code == int("FAULTY" in shown), f"{command}\n{printed}"
        pattern = ".*".join(map(re.escape, shown.strip().split("...")))
        more = ".*" * command.startswith("dtref check")  # A page shows only its verdict.
        if shown and not re.fullmatch(pattern + more, printed.strip(), re.DOTALL):
            assert printed == shown, command


def run_pycon(block, names, page, line):
    examples = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), line)
    runner, report = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS), []
    failed, tried = runner.run(examples, out=report.append, clear_globs=False)
    assert tried and not failed, "".join(report)
    names.update(examples.globs)


@each_page
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in (token for token in tokens(page) if token.type == "fence"):
        if block.info == "pycon":
            run_pycon(block.content, names, page, block.map[0] + 1)
        elif block.info == "console":
            run_console(block.content)
        else:
            assert not re.search(r"^(>>>|\$ dtref) ", block.content, re.MULTILINE), "never run"


@pytest.mark.parametrize(
    "block",
    ["$ dtref fit fight\nanother tree\n", "$ dtref fit fight\n...[9]...\n", "$ dtref fit\n"],
)
def test_a_wrong_example_fails(block):
    with pytest.raises(AssertionError):
        run_console(block)


def test_generated_parts_are_fresh():
    assert [path.name for path in stale()] == [], "run python -m docs.generate"


def test_every_law_is_on_one_page():
    regions = (found[2].split() for p in PAGES for found in REGION.finditer(p.read_text("utf-8")))
    shown = [name for kind, *names in regions if kind == "laws" for name in names]
    assert sorted(shown) == sorted(LAWS)


def links(page):
    """The file and the anchor of each link and picture within the repository."""
    for child in (child for token in tokens(page) for child in token.children or ()):
        address = child.attrGet("href") or child.attrGet("src")
        if address and "://" not in address:
            file, _, anchor = address.partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    found = tokens(page)
    titles = (found[at + 1].content for at, t in enumerate(found) if t.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_links(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file)


def test_the_readme_and_the_index_list_every_page():
    pages = set(DOCS.glob("*.md")) - {DOCS / "index.md"}
    assert pages <= {file for file, _ in links(ROOT / "README.md")}
    assert {page.stem for page in pages} <= set((DOCS / "index.md").read_text("utf-8").split())
