"""Tree documents and nested dicts: round trips, and a cause for everything that is refused."""

import copy
import json
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from attrs import evolve

import dtref
from dtref import (
    CART,
    PRESETS,
    Cut,
    Groups,
    InputError,
    Table,
    datasets,
    fit,
    from_document,
    from_nested,
)
from dtref.formats.settings import changed, describe_rules, parse_settings
from tests.tree_cases import seeds

LEAF = {"predict": "a"}
TABLE = Table.of(
    {"n": [1, 2.5, None, 4, 4, 7], "c": ["u", "v", "u", None, "w", "v"]}, [0, 1, 1, 2, 0, 2]
)


def cut(*children, **keys):
    return {"feature": "x", "threshold": "1", "children": list(children), **keys}


def loaded(tmp_path, text, encoding="utf-8"):
    (tmp_path / "tree").write_text(text, encoding=encoding)
    return dtref.load(tmp_path / "tree")


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_survives_a_file(preset, tmp_path):
    tree = fit(TABLE, preset)
    dtref.save(tree, tmp_path / "tree.json")
    assert dtref.load(tmp_path / "tree.json") == tree


@pytest.mark.parametrize(
    "labels",
    [
        [True, False],
        [0.1, 2.5],
        [Fraction(1, 3), Fraction(10**30 + 1, 10**30)],
        [2**70, 2**70 + 1],
        ["None", "1"],
        ["<= 30", "> 30"],
        ['"\n', "é中\U0001f333"],
    ],
)
def test_awkward_classes_and_categories_come_back_the_same(labels, tmp_path):
    table = Table.of([[label] for label in labels], labels)
    tree = fit(table, "id3")
    dtref.save(tree, tmp_path / "tree.json")
    for same in (dtref.load(tmp_path / "tree.json"), from_nested(dtref.to_nested(tree))):
        assert dtref.predict(same, table) == labels
        assert dtref.audit(same, table, "id3").ok


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_least_that_another_program_need_write(tmp_path, encoding):
    text = """{"format": "dtref-tree/1", "nodes": [
      {"feature": "c", "groups": [["u"], ["v", "w"]], "children": [1, 2], "missing": 0},
      {"predict": "é"},
      {"feature": "n", "threshold": 0.10000000000000000001, "strict": true, "children": [4, 3]},
      {"predict": "high"}, {"predict": "low"}]}"""
    tree = loaded(tmp_path, text, encoding)
    assert tree.nodes[0].test == Groups("c", (("u",), ("v", "w")), 0)
    assert tree.nodes[2].test == Cut("n", Fraction(10**19 + 1, 10**20), strict=True)
    assert dtref.predict(tree, {"c": [None, "v", "w"], "n": [0, 0.1, 1]}) == ["é", "low", "high"]


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([], "no nodes"),
        ([cut(0, 1), LEAF], "cycle: node 0 leads back to node 0"),
        ([cut(1, 2), cut(3, 4), LEAF, cut(1, 5), LEAF, LEAF], "cycle: node 3 leads back to node 1"),
        ([cut(1, 1), LEAF], "node 1 is a child of both"),
        ([cut(1, 2), cut(2, 3), LEAF, LEAF], "node 2 is a child of both 0 and 1"),
        ([cut(1, 2), LEAF], "child 2, which does not exist"),
        ([cut(1, -1), LEAF], "child -1, which does not exist"),
        ([LEAF, LEAF], "node 1 cannot be reached"),
        ([cut(1), LEAF], "node 0: its test has 2 branches, but it has 1"),
        ([cut(1, True), LEAF], "not the number of a node"),
        ([cut(1, 2, missing=2), LEAF, LEAF], '"missing" is 2'),
        ([cut(1, 2, strict="no"), LEAF, LEAF], "true or false"),
        ([cut(1, 2, threshold="soon"), LEAF, LEAF], "soon"),
        ([cut(1, 2, threshold="1e999999999"), LEAF, LEAF], "node 0.*1e999999999"),
        ([cut(1, 2, threshold="1/0"), LEAF, LEAF], "1/0"),
        ([cut(1, 2, groups=[[1], [2]]), LEAF, LEAF], "either"),
        ([cut(1, 2, threshold=None, groups=[[1], [1.0]]), LEAF, LEAF], "listed twice"),
        ([{"predict": "a", "weight": -1}], "negative"),
        ([{}], 'either "predict"'),
        (["a"], "node 0: a node is a JSON object"),
    ],
)
def test_malformed_nodes(nodes, cause):
    with pytest.raises(InputError, match=cause):
        from_document({"format": "dtref-tree/1", "nodes": nodes})


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"format": "dtref-tree/2"}, "not 'dtref-tree/2'"),
        ({"features": [{"name": "y", "kind": "numeric"}]}, "'x', which is not among the features"),
        ({"rules": {"max_dept": 1}}, "did you mean max_depth"),
        ({"rules": {"criterion": "squared_error"}}, "node 1.*'a'"),
        ({"nodes": None}, '"nodes" must be a list'),
    ],
)
def test_malformed_documents(keys, cause):
    with pytest.raises(InputError, match=cause):
        from_document({"nodes": [cut(1, 2), LEAF, LEAF], **keys})


MALFORMED = {
    "deep JSON": ('{"x": {"0": ' * 100_000 + "1" + "}}" * 100_000, "nested too deeply"),
    "deep Python": ("{'x': {0: " * 5000 + "1" + "}}" * 5000, "nested too deeply"),
    "exponent": ('{"nodes": [{"predict": 1e999999999}]}', "1e999999999"),
    "tiny exponent": ('{"nodes": [{"predict": 1e-999999999}]}', "1e-999999999"),
    "exponent in a key": ('{"x": {"<= 1e999999999": 0, "> 1e999999999": 1}}', "1e999999999"),
    "repeated key": ('{"x": {"u": 0, "u": 1}}', "repeats a key"),
    "repeated Python key": ("{'x': {'u': 0, 'u': 1}}", "repeats a key"),
    "cut short": ('{"nodes": [', "not valid JSON"),
    "empty": ("", "is empty"),
    "code": ("dict(x={0: 1})", "neither a Python dict"),
    "two features": ('{"x": {"u": 0}, "y": {"u": 0}}', "has the keys"),
    "value twice": ("{'x': {('u', 'v'): 0, 'u': 1}}", "in two branches"),
    "missing twice": ("{'x': {('u', None): 0, None: 1}}", "in two branches"),
    "missing on both sides": (
        "{'x': {'<= 1 or missing': 0, '> 1 or missing': 1}}",
        "in two branches",
    ),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_files(name, tmp_path):
    text, cause = MALFORMED[name]
    with pytest.raises(InputError, match=cause):
        loaded(tmp_path, text)


def test_a_nameless_target_and_a_leaf_with_no_prediction_survive():
    tree = from_document({"nodes": [{"predict": None, "weight": 2}], "target": ""})
    assert from_document(dtref.to_document(tree)) == tree


def test_a_nested_dict_may_share_a_subtree_but_not_contain_itself():
    shared = {"y": {0: "a", 1: "b"}}
    assert from_nested({"x": {0: shared, 1: shared}}).leaf_count == 4
    shared["y"][1] = shared
    with pytest.raises(InputError, match="contains itself"):
        from_nested(shared)


@pytest.mark.parametrize(
    ("branches", "test"),
    [
        ({"<= 2.5": "a", "> 2.5": "b"}, Cut("x", Fraction(5, 2))),
        ({">-1/3": "b", "≤-1/3": "a"}, Cut("x", Fraction(-1, 3))),
        ({"< 1e3 or missing": "a", "≥ 1000": "b"}, Cut("x", 1000, 0, strict=True)),
        ({"<= inf": "a", "> inf or missing": "b"}, Cut("x", float("inf"), 1)),
        ({"<=30": "a", ">40": "b"}, Groups("x", (("<=30",), (">40",)))),
        ({("u", None): "a", "v": "b"}, Groups("x", (("u",), ("v",)), 0)),
    ],
)
def test_the_keys_of_a_nested_dict(branches, test):
    tree = from_nested({"x": branches})
    assert (tree.nodes[0].test, [node.prediction for node in tree.nodes[1:]]) == (test, ["a", "b"])
    assert from_nested(dtref.to_nested(tree)) == tree


def test_a_nested_dict_that_went_through_json_still_matches_its_table(tmp_path):
    fight = datasets.load("fight")
    nested = dtref.to_nested(fit(fight, "id3"))
    for text in (json.dumps(nested), repr(nested)):
        assert dtref.audit(loaded(tmp_path, text), fight, "id3").ok


def test_settings_lead_from_the_nearest_preset_back_to_the_rules():
    rules = evolve(CART, max_depth=3, min_gain=Fraction(1, 3), raising=False, ccp_alpha=0.25)
    name, settings = describe_rules(rules)
    assert (name, len(settings)) == ("cart", 4)
    assert changed(CART, parse_settings(settings)) == rules


JUNK = [
    None,
    True,
    0,
    1,
    -1,
    7,
    2.5,
    10**30,
    1e308,
    float("nan"),
    float("inf"),
    "",
    "u",
    "n",
    "inf",
]
JUNK += ["-inf", "1/0", "1e9999999", [], [0], [[]], [None], {}, {"number": []}, {"u": {}}]


def damaged(data, random):
    """A copy with one part dropped or replaced."""
    data = parent = copy.deepcopy(data)
    while True:
        key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if isinstance(parent, dict) and "nodes" in parent and random.random() < 0.6:
            key = "nodes"
        if not (isinstance(parent[key], dict | list) and parent[key] and random.random() < 0.9):
            break
        parent = parent[key]
    if random.random() < 0.2:
        del parent[key]
    else:
        parent[key] = random.choice(JUNK)
    return data


@pytest.mark.parametrize("preset", ["id3", "c4.5", "cart", "cart-regression"])
@pytest.mark.parametrize(
    ("write", "read"), [(dtref.to_document, from_document), (dtref.to_nested, from_nested)]
)
def test_a_damaged_tree_is_refused_or_else_works(preset, write, read):
    whole, accepted = write(fit(TABLE, preset)), 0
    for seed in seeds(60):
        try:
            tree = read(damaged(whole, Random(seed)))
        except InputError:
            continue
        accepted += 1
        assert from_document(json.loads(json.dumps(dtref.to_document(tree)))) == tree
        assert str(tree)
        with suppress(InputError):
            assert len(dtref.predict(tree, TABLE)) == len(TABLE)
        with suppress(InputError):
            assert str(dtref.audit(tree, TABLE, preset))
    assert 0 < accepted < len(seeds(60))


def test_a_tree_file_as_other_programs_save_it(tmp_path):
    path = tmp_path / "tree"
    path.write_text(
        '{"nodes": [{"feature": "x0", "threshold": 1, "children": [1.0, 2.0]}, {"predict": "a"},'
        ' {"predict": "b"}]}'
    )
    assert dtref.load(path).nodes[0].children == (1, 2)
    path.write_bytes(
        "J48 pruned tree\r------------------\r\rx0 <= 1: a (2.0)\rx0 > 1: b (2.0)\r".encode(
            "utf-16"
        )
    )
    assert dtref.audit(path, dtref.Table.of([[0], [1], [2], [3]], list("aabb"))).ok
    path.write_text("\n")
    with pytest.raises(dtref.InputError, match="is empty"):
        dtref.load(path)
