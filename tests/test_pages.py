"""Pages and pictures: users' text stays text, and large trees stay readable."""

import html
import itertools
import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from sklearn.datasets import load_digits

import dtref
from dtref import Cut, Node, Table, Tree, datasets
from dtref.present.html import as_html
from dtref.present.report import report_page
from dtref.present.words import Style

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = [
    "<script>alert(1)</script>",
    "\"q\" 'r' &amp; ]]>",
    "a|b",
    "$x$",
    r"\input{nowhere}",
    "[a](b) *c* `d`",
    "```",
    "# 1. %_^~",
]
ESCAPE = "\x1b[31mred\r\n\u202e"


def awkward_table():
    values = [*AWKWARD, ESCAPE]
    return Table.of({AWKWARD[0]: values, AWKWARD[4]: range(9), ESCAPE: values}, ESCAPE)


def large_table():
    return Table.of(*load_digits(return_X_y=True))


def faulty_report():
    wrong = {"Wind": {"Strong": "No", "Weak": {"Humidity": {"High": "Yes", "Normal": "Yes"}}}}
    return dtref.audit(wrong, datasets.load("playtennis"), "id3")


def test_no_format_passes_a_control_character_on():
    solution = dtref.explain(awkward_table(), "id3")
    tree = solution.tree
    pages = [solution.text(), solution.markdown(), solution.latex(), solution.html()]
    pictures = [str(tree), dtref.to_if_then(tree), dtref.to_svg(tree), dtref.to_dot(tree)]
    for shown in (*pages, *pictures):
        assert not set(shown) & set("\x1b\r\u202e")
        assert "x1b" in shown


def test_markdown_and_html_give_each_value_back_as_text():
    solution = dtref.explain(awkward_table(), "id3")
    rendered = MarkdownIt("commonmark").enable("table").render(solution.markdown())
    for page in (rendered, solution.html()):
        cells = {html.unescape(cell) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", page)}
        assert cells >= set(AWKWARD)
        assert not re.search("<(script|a|em)[ >]", page)
    assert r"\$x\$" in solution.markdown()
    assert r"\input" not in solution.latex()


def test_svg_is_well_formed_and_holds_each_value():
    picture = ElementTree.fromstring(dtref.to_svg(dtref.fit(awkward_table(), "id3")))
    assert {text.text for text in picture.iter(f"{SVG}text")} >= set(AWKWARD)


@pytest.mark.parametrize("leaves", [2, 6, 100])
def test_nodes_lie_inside_the_picture_and_never_overlap(leaves):
    tree = dtref.fit(large_table(), evolve(dtref.CART, max_leaves=leaves))
    picture = ElementTree.fromstring(tree._repr_svg_())
    frames = [rect for rect in picture.iter(f"{SVG}rect") if "rx" in rect.attrib]
    boxes = [[float(rect.get(key)) for key in ("x", "y", "width", "height")] for rect in frames]
    assert len(boxes) == 2 * leaves - 1
    assert all(0 <= x < float(picture.get("width")) - w for x, _, w, _ in boxes)
    for (x, y, w, h), (a, b, c, d) in itertools.combinations(boxes, 2):
        assert x + w <= a or a + c <= x or y + h <= b or b + d <= y


def test_the_bar_shows_the_class_shares():
    picture = ElementTree.fromstring(dtref.to_svg(dtref.fit(datasets.load("playtennis"), "id3")))
    no, yes, *_ = (
        float(r.get("width")) for r in picture.iter(f"{SVG}rect") if r.get("height") == "7"
    )
    assert no / yes == pytest.approx(5 / 9, abs=0.01)


def test_a_node_with_thousands_of_branches_shows_the_first_few():
    tree = dtref.fit(Table.of([[row] for row in range(3000)], [0, 1] * 1500), "id3")
    assert dtref.to_text(tree, most=2).splitlines() == [
        "[0] root  (0: 1500, 1: 1500)  … 2,998 more nodes below",
        "├─ [1] x0 = 0 → 0  (0: 1)",
        "└─ [2] x0 = 1 → 1  (1: 1)",
    ]
    assert "2,400 more nodes below" in dtref.to_svg(tree)
    assert ">node 2999<" in dtref.to_svg(tree, reach=[2999])


def test_png_is_written():
    assert dtref.to_png(dtref.fit(datasets.load("loan"))).startswith(b"\x89PNG")


def test_a_tree_2500_levels_deep_prints_in_linear_space():
    nodes = []
    for level in range(2500):
        nodes += [Node(Cut("x", level), (2 * level + 1, 2 * level + 2)), Node(prediction=level % 2)]
    tree = Tree((*nodes, Node(prediction=0)))
    lines = str(tree).splitlines()
    assert {int(n) for n in re.findall(r"\[(\d+)\]", str(tree))} == set(range(5001))
    assert max(map(len, lines)) < 100
    assert dtref.to_if_then(tree).splitlines()[-2] == "if x > 2498 and x ≤ 2499 then 1"
    assert "nodes below" in tree._repr_svg_()


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 2, st.sampled_from("ab")), min_size=1))
def test_exactly_one_rule_fits_each_row_and_agrees_with_predict(rows):
    tree = dtref.fit(Table.of(rows, "y", names=["p", "q", "y"]))
    grid = list(itertools.product(range(5), repeat=2))
    for (p, q), expected in zip(grid, dtref.predict(tree, grid), strict=True):
        said = [
            re.search("y = (.)", rule)[1]
            for rule in dtref.to_if_then(tree).splitlines()
            if all(
                ({"p": p, "q": q}[name] <= float(limit)) == (sign == "≤")
                for name, sign, limit in re.findall(r"([pq]) ([≤>]) ([\d.]+)", rule)
            )
        ]
        assert said == [expected]


def test_a_report_prints_its_finding_and_marks_it_in_the_tree():
    report = faulty_report()
    assert "Chosen: split on Wind  (information gain 0.0481)" in str(report)
    assert "Best: split on Outlook  (information gain 0.2467)" in str(report)
    assert "= 0.1986" in str(report)
    assert "node 0: wrong</text>" in report._repr_html_()


@pytest.mark.peers
@pytest.mark.parametrize(
    ("engine", "table"),
    [("pdflatex", awkward_table), ("xelatex", lambda: datasets.load("loan"))],
)
def test_the_latex_compiles(engine, table, tmp_path):
    (tmp_path / "a.tex").write_text(dtref.explain(table(), "c4.5", exact=True).latex(), "utf-8")
    command = [engine, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", "a.pdf", "-"], cwd=tmp_path, encoding="utf-8")
    assert ("有自己的房子" if engine == "xelatex" else r"\input{nowhere}") in text


@pytest.mark.peers
def test_graphviz_reads_each_value_as_text():
    dot = dtref.to_dot(dtref.fit(awkward_table(), "id3"))
    picture = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg"], input=dot.encode()))
    assert {text.text for text in picture.iter(f"{SVG}text")} >= set(AWKWARD)


_PROBE = """<pre></pre><script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => ({
    spills: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    scripts: page.scripts.length,
    pictures: page.querySelectorAll("svg").length,
    drawn: [...page.querySelectorAll("math, svg")].every(e => e.getBoundingClientRect().height),
  })))
</script>"""


@pytest.mark.peers
def test_chromium_lays_the_pages_out_offline_at_desktop_and_phone_width(tmp_path):
    pages = [
        dtref.explain(datasets.load("loan"), "c4.5", exact=True).html(),
        dtref.explain(awkward_table(), "id3").html(),
        dtref.explain(large_table(), evolve(dtref.CART, max_leaves=100), levels=1).html(),
        as_html(report_page(faulty_report(), Style())),
    ]
    frames = [
        f'<iframe width={w} srcdoc="{html.escape(p)}"></iframe>' for p in pages for w in (375, 1200)
    ]
    (tmp_path / "a.html").write_text(f"<meta charset=utf-8>{''.join(frames)}{_PROBE}", "utf-8")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path}", *offline]
    dom = subprocess.check_output(
        [*command, "--dump-dom", (tmp_path / "a.html").as_uri()], text=True
    )
    seen = json.loads(re.findall(r"<pre>(\[.*\])</pre><script>", dom)[0])
    assert len(seen) == len(frames)
    for page in seen:
        assert page["pictures"] and page["drawn"] and not page["spills"] and not page["scripts"]
