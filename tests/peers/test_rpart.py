"""Audits of the trees that R's rpart grows, through the export function that dtref ships."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
from attrs import evolve

import dtref
from dtref.errors import InputError
from dtref.formats.models import read_model
from dtref.formats.models.rpart import EXPORT_FUNCTION
from dtref.trees import Cut, Node
from tests.peers.damage import assert_judged_rightly, replaced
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


def test_the_command_takes_the_target_from_the_model(tmp_path):
    frame = frame_of("iris")
    tree, _ = grown(tmp_path, frame[["y", *frame.columns.drop("y")]], "")
    assert "CONFORMS" in run(sys.executable, "-m", "dtref", "audit", tree, tmp_path / "table.csv")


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


def in_r(folder, code, target="y", **options):
    """The tree `fit` and the table `d` that some R code makes, as write.csv writes that."""
    (folder / "grow.R").write_text(f"""{EXPORT_FUNCTION}
        library(rpart); {code}
        write.csv(d, "{folder}/table.csv", row.names = FALSE)
        dtref_export(fit, "{folder}/tree.json")""")
    run("Rscript", folder / "grow.R")
    return folder / "tree.json", dtref.read_table(folder / "table.csv", target, **options)


def cut_to_leaves(model):
    for place, node in enumerate(model.tree.nodes):
        if node.test:
            yield replaced(model, place, Node(prediction=node.prediction, weight=node.weight))


BAND = 'd <- data.frame(x = 1:300); d$y <- ifelse(d$x > 110 & d$x <= 190, "in", "out")'


@pytest.mark.parametrize(
    ("code", "target"),
    [
        (f"{BAND}; fit <- rpart(y ~ ., d)", "y"),
        ("d <- kyphosis; fit <- rpart(Kyphosis ~ ., d)", "Kyphosis"),
        (
            "d <- kyphosis; fit <- prune(rpart(Kyphosis ~ ., d, cp = -1, minsplit = 5), 0)",
            "Kyphosis",
        ),
        ('d <- stagec[, -1]; fit <- rpart(pgstat ~ ., d, method = "class")', "pgstat"),
        ("d <- airquality; fit <- rpart(Ozone ~ ., d)", "Ozone"),
        ("d <- airquality; fit <- rpart(Temp ~ ., d, cp = 0.004, surrogatestyle = 1)", "Temp"),
        ("d <- cu.summary; fit <- rpart(Reliability ~ ., d, minsplit = 8)", "Reliability"),
    ],
)
def test_no_subtree_can_be_cut_to_a_leaf(tmp_path, code, target):
    tree, table = in_r(tmp_path, code, target)
    assert dtref.audit(tree, table).ok
    verdicts = {dtref.audit(cut, table).verdict for cut in cut_to_leaves(read_model(tree, table))}
    assert verdicts == {"faulty"}


def test_a_split_that_only_parts_equal_categories_cannot_be_cut(tmp_path):
    code = """d <- data.frame(x = rep(c("a", "b", "c"), c(3, 3, 1)), y = c(0, 0, 0, 0, 0, 0, 9))
        fit <- rpart(y ~ x, d, minsplit = 2, minbucket = 3)"""
    tree, table = in_r(tmp_path, code)
    (cut,) = cut_to_leaves(read_model(tree, table))
    assert dtref.audit(tree, table).ok
    assert dtref.audit(cut, table).verdict == "faulty"


def test_a_search_that_is_cut_short_is_inconclusive(tmp_path, monkeypatch):
    tree, table = in_r(tmp_path, f"{BAND}; fit <- rpart(y ~ ., d)")
    monkeypatch.setattr("dtref.oracle.audit.rpart.MAX_TRIALS", 1)
    root = next(cut_to_leaves(read_model(tree, table)))
    assert dtref.audit(root, table).verdict == "inconclusive"


def test_a_subtree_that_prune_would_remove_is_a_fault(tmp_path):
    code = """d <- mtcars; fit <- rpart(mpg ~ ., d, cp = 0, minsplit = 6)
        fit$cptable <- prune(fit, 0.05)$cptable"""
    findings = dtref.audit(*in_r(tmp_path, code, "mpg")).findings
    assert {f.kind for f in findings if f.severity == "wrong"} == {"pruning"}


@pytest.mark.parametrize(
    ("targets", "reason"),
    [
        ('rep(c("a", "b", "a", "b", "a"), c(7, 3, 7, 6, 6))', "saves too little"),
        ("c(2, 8, 1, 1, 8, 3, 4)", "bound"),
    ],
)
def test_what_a_shortcut_drops_is_a_convention_and_keeping_it_a_fault(tmp_path, targets, reason):
    code = f"""d <- data.frame(y = {targets}); d$x <- seq_along(d$y)
        fit <- rpart(y ~ x, d, minsplit = 2, cp = 0.23)"""
    report = dtref.audit(*in_r(tmp_path, code))
    assert report.ok
    assert report.counts["convention"] == 1
    kept = code.replace("0.23)", "0); fit$control$cp <- 0.23")
    findings = dtref.audit(*in_r(tmp_path, kept)).findings
    assert any(reason in f.reason and f.severity == "wrong" for f in findings)


def test_fractional_weights_do_not_excuse_splitting_one_class(tmp_path):
    code = f"{BAND}; d$w <- 0.1; fit <- rpart(y ~ x, d, w, cp = -1)"
    tree, table = in_r(tmp_path, code, weight="w")
    model = read_model(tree, table)
    nodes = model.tree.nodes
    band = [node.prediction if not node.test else None for node in nodes].index("in")
    spare = evolve(model, tree=evolve(model.tree, nodes=(*nodes, *[Node(prediction="in")] * 2)))
    split = replaced(spare, band, Node(Cut("x", 150), (len(nodes), len(nodes) + 1)))
    assert dtref.audit(tree, table).ok
    assert dtref.audit(split, table).verdict == "faulty"


def test_surrogates_that_send_rows_elsewhere_are_a_fault(tmp_path):
    code = "d <- airquality; fit <- rpart(Temp ~ Ozone + Wind, d, maxdepth = 1, maxsurrogate = 0)"
    assert dtref.audit(*in_r(tmp_path, code, "Temp")).ok
    report = dtref.audit(*in_r(tmp_path, f"{code}; fit$control$maxsurrogate <- 5", "Temp"))
    assert report.verdict == "faulty"
    assert any("best surrogates" in finding.reason for finding in report.findings)


def test_json_without_the_style_of_surrogates(tmp_path):
    code = "d <- airquality; fit <- rpart(Temp ~ ., d, cp = 0.004, surrogatestyle = 1)"
    tree, table = in_r(tmp_path, code, "Temp")
    data = json.loads(tree.read_text())
    del data["control"]["surrogatestyle"]
    assert dtref.audit(json.dumps(data), table).ok


@pytest.mark.parametrize(
    "columns",
    [
        "x = c(1, 2, NA), y = c(1, 2, 9), w = c(1, 1, 2)",
        'x = c(1, 2, NA), y = c("a", "b", "b"), w = c(1, 1, 2)',
        "x = c(1, 1, 2, NA), y = c(0, 0, 9, 5), w = c(0.1, 0.2, 0.3, 1)",  # In floats, no tie.
        "x = c(1, 1, 2, NA), y = c(9, 9, 0, 5), w = c(0.1, 0.2, 0.3, 1)",
        "x = c(1, 1, 2, NA), y = c(0, 0, 9, 5), w = c(0.25, 0.25, 0.5, 1)",
    ],
)
def test_a_weighted_row_that_lacks_every_feature(tmp_path, columns):
    code = f"d <- data.frame({columns}); fit <- rpart(y ~ x, d, w, minsplit = 2, minbucket = 1)"
    assert dtref.audit(*in_r(tmp_path, code, weight="w")).ok


@pytest.mark.parametrize(
    ("code", "target"),
    [
        ("d <- iris; d$Species[3] <- NA; fit <- rpart(Species ~ ., d)", "Species"),
        (f'{BAND}; d$y[d$y == "in"] <- "NA"; fit <- rpart(y ~ ., d)', "y"),
        ("d <- airquality; fit <- rpart(Ozone ~ ., d, na.action = na.omit)", "Ozone"),
        (
            "d <- mtcars; fit <- rpart(mpg ~ factor(cyl) + ordered(gear) + wt, d, minsplit = 5)",
            "mpg",
        ),
        ("d <- mtcars; d$cyl[3] <- NA; fit <- rpart(mpg ~ as.factor(cyl) + qsec, d)", "mpg"),
        ("d <- mtcars; fit <- rpart(factor(am) ~ ., d)", "am"),
        ("d <- mtcars; d$am <- d$am > 0; fit <- rpart(am ~ ., d)", "am"),
    ],
)
def test_the_table_is_taken_as_rpart_saw_it(tmp_path, code, target):
    assert_judged_rightly(*in_r(tmp_path, code, target))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("mpg ~ ., d, subset = cyl > 4", "32 rows with a target, and the model 21"),
        ("mpg ~ ., d, weights = gear", "weigh 32, and the model's 118"),
        ("log(mpg) ~ ., d", "transforms the target"),
        ("factor(mpg > 20) ~ ., d", "has no class"),
        ("mpg ~ log(hp), d", "computes the feature 'log.hp.'"),
    ],
)
def test_another_table_is_refused(tmp_path, arguments, cause):
    tree, table = in_r(tmp_path, f"d <- mtcars; fit <- rpart({arguments})", "mpg")
    with pytest.raises(InputError, match=cause):
        dtref.audit(tree, table)
