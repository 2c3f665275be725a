"""The vectors, as a user without Python would read them."""

import json
from random import Random

import jsonschema
import pytest

from dtref.oracle.check.cases import read_request
from dtref.oracle.check.judge import judge
from dtref.oracle.check.plan import Plan
from tests import planted
from tests.running import run


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors") / "new"
    assert run("vectors", str(folder)).code == 0
    return {path.name: json.loads(path.read_text("utf-8")) for path in folder.iterdir()}


@pytest.fixture(scope="module")
def vectors(files):
    found = [vector for file in files.values() for vector in file.get("vectors", ())]
    assert len({vector["name"] for vector in found}) == len(found) >= 300
    return {vector["name"]: vector for vector in found}


def test_the_files_keep_to_their_schema(files):
    validator = jsonschema.Draft202012Validator(files["schema.json"])
    validator.check_schema(files["schema.json"])
    for name in ("c4.5.json", "measures.json"):
        validator.validate(files[name])
    for name in ("cart.json", "cart-regression.json"):
        small = [vector for vector in files[name]["vectors"] if len(vector["nodes"]) < 12]
        validator.validate(files[name] | {"vectors": small})
    assert not validator.is_valid(files["c4.5.json"] | {"vectors": [{"name": "x"}]})


def test_each_kind_of_fault_seen_in_libraries_has_a_vector(vectors):
    kinds = """cancellation zero-gain absolute-epsilon float32 threshold suboptimal-split pruning
        unseen-category boundary ties weights missing leaf-value early-stop overflow
        negative-measure teaching"""
    assert set(kinds.split()) <= {vector["kind"] for vector in vectors.values()}


def test_playtennis_has_mitchells_tree(vectors):
    nodes = vectors["id3/table-playtennis"]["nodes"]
    (root,) = nodes[0]["splits"]
    below = [[split["feature"] for split in nodes[child]["splits"]] for child in root["children"]]
    assert (root["feature"], below) == ("Outlook", [[], ["Wind"], ["Humidity"]])


def accepts(vector, answer):
    """A reader of the format, from its description alone."""
    if "value" in vector:
        right, value = vector["value"], answer["value"]
        if right in (None, "inf"):
            return value in ((None, 0) if right is None else (float("inf"),))
        return abs(value - right["float"]) <= vector["tolerance"]
    request = vector["request"]

    def holds(place, listed):
        own, node = answer["nodes"][place], vector["nodes"][listed]
        if "predict" in own:
            return node["leaf"] and any(
                own["predict"] == (p if isinstance(p, str) else pytest.approx(p["float"], 1e-12, 0))
                for p in node["predict"]
            )
        column = [column["name"] for column in request["columns"]].index(own["feature"])
        values = {request["rows"][row][column] for row in node["rows"]}
        for split in (s for s in node["splits"] if s["feature"] == own["feature"]):
            pairs = {(branch(own, value), branch(split, value)) for value in values} - {
                (None, None)
            }
            alike = len(pairs) == len(dict(pairs)) == len({b for _, b in pairs})
            if alike and all(holds(own["children"][a], split["children"][b]) for a, b in pairs):
                return True
        return False

    return holds(0, 0)


def branch(test, value):
    if value is None:
        return test.get("missing")
    if "groups" in test:
        return next(place for place, group in enumerate(test["groups"]) if value in group)
    limit = float(test["between"][0] if "between" in test else test["threshold"])
    return int(value >= limit if test.get("strict") else value > limit)


def test_a_vector_catches_the_mistake_that_it_is_named_for(vectors):
    named = [
        (f"{preset}/{name}", name)
        for name, (presets, _) in planted.TREE_MISTAKES.items()
        for preset in presets
    ] + [(f"{op}/{name}", name) for name, (op, _) in planted.MEASURE_MISTAKES.items()]
    assert len({mistake for _, mistake in named}) >= 50
    for name, mistake in named:
        vector = vectors[name]
        if mistake != "log-of-zero":  # That one raises.
            answer = planted.answer(vector["request"], vector.get("rules"), {mistake})
            assert not accepts(vector, answer), name


@pytest.mark.parametrize("style", planted.STYLES)
def test_the_listed_answers_include_every_right_learners(vectors, style):
    for name, vector in vectors.items():
        known = vector["request"]["op"] in ("fit", *planted.MEASURES)
        if known and not vector["extreme"] and {*vector["needs"]} <= {*planted.ACCEPTS}:
            answer = planted.answer(vector["request"], vector.get("rules"), set(style))
            assert accepts(vector, answer), name


def test_any_path_through_the_listed_answers_passes_the_audit(vectors):
    random = Random(0)

    def add(listed, place, nodes):
        node, own = listed[place], len(nodes)
        prediction = random.choice(node["predict"])
        nodes.append(
            {"predict": prediction if isinstance(prediction, str) else prediction["float"]}
        )
        if split := random.choice(node["splits"] + [None] * node["leaf"]):
            children = [add(listed, child, nodes) for child in split["children"]]
            nodes[own] = split | {
                "threshold": split.get("between", [None])[0],
                "children": children,
            }
        return own

    for name, vector in vectors.items():
        if "nodes" in vector:
            add(vector["nodes"], 0, nodes := [])
            case, plan = read_request(vector["request"]), Plan(rules=vector["rules"])
            assert judge(case, {"nodes": nodes}, plan).status == "right", name


@pytest.mark.parametrize("preset", ["id3", "c4.5", "cart-regression"])
@pytest.mark.parametrize("side", ["first", "last"])
def test_the_near_ties_are_too_near_for_float32(vectors, monkeypatch, preset, side):
    monkeypatch.setattr(planted, "round", lambda score, _: planted.single(score), raising=False)
    vector = vectors[f"{preset}/float32-scores-{side}"]
    answer = planted.answer(vector["request"], preset, {"rounded-scores", f"{side}-tie"})
    assert not accepts(vector, answer)
