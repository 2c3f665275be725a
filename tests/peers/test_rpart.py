"""Audits of the trees that R's rpart grows, through the export function that dtref ships."""

import numpy as np
import pandas as pd
import pytest

import dtref
from dtref.formats.models.rpart import EXPORT_FUNCTION
from tests.peers.damage import assert_judged_rightly
from tests.peers.data import bundled
from tests.peers.programs import run

pytestmark = pytest.mark.peers
SETTINGS = [
    "",
    "cp = -1, minsplit = 2, minbucket = 1",
    "cp = 0, minbucket = 3",
    "cp = 0.003, minsplit = 6",
    "cp = 0.004, minsplit = 10, maxsurrogate = 1, usesurrogate = 1",
    "cp = 0.02, maxdepth = 3, maxsurrogate = 0",
    'cp = 0.005, minsplit = 8, parms = list(split = "information")',
]


def grown(folder, frame, settings, before="", after="", formula="y ~ . "):
    """The path of the exported tree, and the table as dtref reads the same file."""
    frame.to_csv(folder / "table.csv", index=False)
    weighted = "w" in frame
    script = f"""{EXPORT_FUNCTION}
        rows <- read.csv("{folder}/table.csv", stringsAsFactors = TRUE, na.strings = "")
        w <- rows$w; rows$w <- NULL; {before}
        fit <- rpart::rpart({formula}, rows, weights = w, xval = 0{", " * bool(settings)}{settings})
        {after}; dtref_export(fit, "{folder}/tree.json")"""
    (folder / "grow.R").write_text(script.replace("\n        ;", "\n"))
    run("Rscript", folder / "grow.R")
    return folder / "tree.json", dtref.read_table(
        folder / "table.csv", "y", weight="w" if weighted else None
    )


def frame_of(name, gaps=False, weighted=False):
    if name.startswith("mixed"):
        random = np.random.default_rng(3)
        frame = pd.DataFrame(
            {
                "few": random.choice(list("zyx"), 300),
                "many of them": random.choice(list("abcdefg"), 300),
                "number": random.normal(size=300).round(1),
            }
        )
        y = (
            (frame["many of them"] < "d")
            + (frame.few == "y") * 1
            + frame.number
            + random.normal(size=300) / 2
        )
        frame = frame.mask(random.random(frame.shape) < 0.15 * gaps)
        weights, count = random.integers(1, 5, 300), int(name[-1])
        frame["y"] = pd.qcut(y, count, labels=list("pqrs")[:count]) if count else y.round(2)
    else:
        X, y, weights = bundled(name, gaps, weighted)
        frame = (
            pd.DataFrame(X)
            .add_prefix("x")
            .assign(y=y if name == "diabetes" else [f"c{c}" for c in y])
        )
    return frame.assign(w=np.round(weights, 2)) if weighted else frame


@pytest.mark.parametrize(
    "name", ["iris", "wine", "breast_cancer", "diabetes", "mixed0", "mixed2", "mixed4"]
)
@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize(("gaps", "weighted"), [(False, False), (True, False), (False, True)])
def test_grown_trees(tmp_path, name, settings, gaps, weighted):
    frame = frame_of(name, gaps, weighted)
    if weighted and "information" in settings:  # Fractional weights meet the fault tested below.
        frame["w"] = np.ceil(frame.w)
    assert_judged_rightly(*grown(tmp_path, frame, settings))


def test_information_with_fractional_weights_can_miss_a_perfect_split(tmp_path):
    """A fault of rpart's, confirmed here without dtref's help."""
    frame = frame_of("wine", weighted=True)
    finding, *_ = dtref.audit(*grown(tmp_path, frame, SETTINGS[-1])).findings
    for test, branch in finding.path:
        frame = frame[(frame[test.feature] >= float(test.threshold)) == branch]

    def classes_by_side(test):
        return frame.groupby(frame[test.feature] >= float(test.threshold)).y.nunique().tolist()

    assert finding.severity == "wrong"
    assert classes_by_side(finding.best[0]) == [1, 1]
    assert classes_by_side(finding.chosen) == [2, 2]


@pytest.mark.parametrize("name", ["diabetes", "mixed4"])
def test_a_tree_pruned_afterwards(tmp_path, name):
    assert_judged_rightly(
        *grown(tmp_path, frame_of(name), "cp = 0.001", after="fit <- rpart::prune(fit, 0.02)")
    )


def test_an_ordered_factor_is_cut_in_its_order(tmp_path):
    ordered = 'rows$few <- factor(rows$few, c("z", "y", "x"), ordered = TRUE)'
    assert_judged_rightly(*grown(tmp_path, frame_of("mixed2"), "cp = 0", before=ordered))


def test_a_lone_root(tmp_path):
    assert_judged_rightly(*grown(tmp_path, frame_of("iris"), "cp = 0.9"))


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ("parms = list(prior = c(0.9, 0.1))", "priors"),
        ("parms = list(loss = matrix(c(0, 1, 5, 0), 2))", "loss"),
        ("cost = c(1, 2, 3)", "cost"),
    ],
)
def test_a_setting_that_cannot_be_judged_is_named(tmp_path, settings, named):
    report = dtref.audit(*grown(tmp_path, frame_of("mixed2"), settings))
    assert report.verdict == "inconclusive"
    assert named in report.unchecked[0]


def test_a_table_as_r_writes_it_with_gaps_in_factors_and_truth_values(tmp_path):
    before = (
        f'rows$large <- rows$number > 0; rows$number <- NULL; write.csv(rows, "{tmp_path}/r.csv")'
    )
    tree, _ = grown(tmp_path, frame_of("mixed2", gaps=True), "cp = 0", before=before)
    assert_judged_rightly(tree, dtref.read_table(tmp_path / "r.csv", "y"))
