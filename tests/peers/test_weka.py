"""`j48` against Weka itself, line for line, and audits of what Weka prints."""

import re
import textwrap
from fractions import Fraction

import pytest
from attrs import evolve

import dtref
from tests.peers.damage import assert_judged_rightly
from tests.peers.programs import WEKA_EXAMPLES, crowded_arff, generated_arff, weka

pytestmark = pytest.mark.peers
EXAMPLES = [
    "weather.nominal",
    "weather.numeric",
    "contact-lenses",
    "iris",
    "labor",
    "vote",
    "diabetes",
    "breast-cancer",
    "credit-g",
    "glass",
    "ionosphere",
    "soybean",
    "segment-challenge",
    "unbalanced",
]
OPTIONS = {
    "": {},
    "-U": {"pruning": "none"},
    "-S": {"raising": False},
    "-M 5": {"min_leaf": 5},
    "-C 0.125 -M 1": {"confidence": 0.125, "min_leaf": 1},
}


def lines(tree, place=0, depth=0):
    """Each line that Weka would print: its words, then its numbers."""
    node = tree.nodes[place]
    if node.test is None:
        yield f": {node.prediction}", [node.weight, node.weight - max(node.counts)]
    for branch, child in enumerate(node.children):
        words, numbers = "|   " * depth + node.test.feature, []
        if isinstance(node.test, dtref.Cut):
            words, numbers = f"{words} {('<=', '>')[branch]} #", [node.test.threshold]
        else:
            words += f" = {node.test.groups[branch][0]}"
        below = list(lines(tree, child, depth + 1))
        if tree.nodes[child].test:
            yield from [(words, numbers), *below]
        else:
            yield words + below[0][0], numbers + below[0][1]


def assert_same_tree(tree, printed, slack=Fraction(1, 10**6)):
    theirs = re.search(r"-{10,}\s*\n(.*?)\n\s*\nNumber of Leaves", printed, re.DOTALL)[
        1
    ].splitlines()
    ours = list(lines(tree))
    assert len(ours) == len(theirs)
    for (words, numbers), line in zip(ours, theirs, strict=True):
        pattern = (
            re.escape(words).replace(r"\#", r"([-\d.E]+)") + r"(?: \(([\d.]+)(?:/([\d.]+))?\))?"
        )
        found = re.fullmatch(pattern, line)
        assert found, (words, line)
        allowed = [Fraction(1, 2_000_000)] * words.count("#") + [Fraction(501, 100_000)] * 2
        if "#" in words and 0 < numbers[0] - Fraction(found[1]) <= slack:
            # Weka's test has 1e-6 of slack. Where a row needs that to go left, dtref's threshold,
            # which has none, is that row's value. The leaves' weights show that the rows agree.
            numbers = [Fraction(found[1]), *numbers[1:]]
        for mine, text, error in zip(numbers, found.groups(), allowed, strict=False):
            assert abs(mine - Fraction(text or 0)) <= error, (words, line)


def check(path, options):
    table, printed = dtref.read_table(path), weka("J48", path, *options.split())
    assert_same_tree(dtref.fit(table, evolve(dtref.J48, **OPTIONS[options])), printed)
    assert_judged_rightly(printed, table)


@pytest.mark.parametrize("options", ["", "-U", "-S"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_wekas_examples(name, options):
    check(WEKA_EXAMPLES / f"{name}.arff", options)


@pytest.mark.parametrize("seed", range(200))
def test_generated_tables(tmp_path, seed):
    path = generated_arff(tmp_path / "table.arff", seed)
    for options in ("", list(OPTIONS)[1 + seed % 4]):
        check(path, options)


@pytest.mark.parametrize("seed", range(20))
def test_the_slack_of_a_raised_test_applies_to_its_new_rows(tmp_path, seed):
    path = crowded_arff(tmp_path / "table.arff", seed)
    table, printed = dtref.read_table(path), weka("J48", path)
    # These values have seven decimals, so printing adds half a unit in the sixth to the slack.
    assert_same_tree(dtref.fit(table, "j48"), printed, slack=Fraction(15, 10**7))
    assert_judged_rightly(printed, table)


@pytest.mark.parametrize("options", ["-U", "-M 5", "-M 1", "-C 0.01"])
def test_a_tree_without_its_options_is_never_a_false_alarm(options):
    path = WEKA_EXAMPLES / "labor.arff"
    table, printed = dtref.read_table(path), weka("J48", path, *options.split())
    bare = printed[printed.index("------") : printed.index("Number of Leaves")]
    report = dtref.audit(bare, table)
    assert report.verdict == "inconclusive"
    assert "Weka's defaults were assumed" in report.unchecked[0]
    assert dtref.audit(bare.replace(": bad", ": good", 1), table).verdict == "faulty"
    assert dtref.audit(textwrap.indent(printed, "    "), table).ok


def test_a_row_of_weight_zero_is_named(tmp_path):
    path = tmp_path / "table.arff"
    rows = ["1,a", "2,a", "3,a", "4,a,{0}", "6,b", "7,b", "8,b"]
    path.write_text(
        "\n".join(["@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data", *rows])
    )
    report = dtref.audit(weka("J48", path), dtref.read_table(path))
    assert (report.verdict, "weight 0" in report.unchecked[0]) == ("inconclusive", True)


def test_numbers_among_the_words_of_a_csv_file(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("doors,class\n" + "2,a\n4,7\nmore,a\n" * 3)
    assert_judged_rightly(weka("J48", path), dtref.read_table(path))


@pytest.mark.parametrize("source", ["weather.nominal", "contact-lenses", *range(20)])
def test_id3(tmp_path, source):
    path = WEKA_EXAMPLES / f"{source}.arff"
    if isinstance(source, int):
        path = generated_arff(tmp_path / "table.arff", source, nominal=True)
    assert_judged_rightly(weka("Id3", path), dtref.read_table(path))


@pytest.mark.parametrize("option", ["-B", "-R"])
def test_an_option_that_cannot_be_judged_is_named(option):
    path = WEKA_EXAMPLES / "contact-lenses.arff"
    report = dtref.audit(weka("J48", path, option), dtref.read_table(path))
    assert report.verdict == "inconclusive"
    assert option in report.unchecked[0]
