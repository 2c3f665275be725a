"""What is timed: dtref's run and its peers', each from the user's arrays to the result."""

import re
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.stats
import xgboost
from attrs import evolve
from sklearn import datasets
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtref
from tests.peers.programs import weka, write_arff


def classes(rows, features, count=2):
    return datasets.make_classification(
        rows, features, n_informative=features // 2, n_classes=count, random_state=0
    )


def one_xgboost_tree(X, y, depth, weights=None):
    settings = {
        "tree_method": "exact",
        "eta": 1,
        "lambda": 0,
        "min_child_weight": 0,
        "base_score": 0,
    }
    settings |= {"max_depth": depth or 10_000, "nthread": 1}
    return xgboost.train(settings, xgboost.DMatrix(X, y, weight=weights, nthread=1), 1)


def fitting(X, y, criterion, depth=None, weights=None, with_xgboost=True):
    rules = evolve(dtref.CART, criterion=criterion, max_depth=depth)
    estimator = DecisionTreeRegressor if rules.task == "regression" else DecisionTreeClassifier
    peers = {
        "scikit-learn": lambda: estimator(criterion=criterion, max_depth=depth).fit(X, y, weights)
    }
    if with_xgboost and (rules.task == "regression" or len(set(y)) == 2):
        peers["XGBoost"] = lambda: one_xgboost_tree(X, y, depth, weights)
    return lambda: dtref.fit(dtref.Table.of(X, y, weights), rules), peers


def numeric(rows, features, count, criterion):
    return fitting(*classes(rows, features, count), criterion)


def regression(depth):
    X, y = datasets.make_friedman1(100_000, 20, noise=1, random_state=0)
    return fitting(X, y, "squared_error", depth, with_xgboost=depth is not None)


def category_codes(rows):
    random = np.random.default_rng(0)
    X = random.integers(0, 2 + np.arange(20) % 6, (rows, 20))
    return X, (X[:, :8].sum(axis=1) + random.integers(0, 6, rows)) // 7 % 3


def categorical(rules):
    X, y = category_codes(1_000_000)
    names = [f"x{place}" for place in range(20)]
    peer = DecisionTreeClassifier(criterion="entropy", max_depth=6)
    return (
        lambda: dtref.fit(dtref.Table.of(X, y, categorical=names), evolve(rules, max_depth=6)),
        {"scikit-learn": lambda: peer.fit(X, y)},
    )


def bundled(name):
    return fitting(*getattr(datasets, f"load_{name}")(return_X_y=True), "gini", with_xgboost=False)


def awkward(shape):
    X, y = classes(100_000, 20)
    weights = np.random.default_rng(0).random(len(y)) if shape == "weights" else None
    if shape == "heavy ties":
        X = X.round()
    elif shape == "sorted input":
        X, y = X[X[:, 0].argsort()], y[X[:, 0].argsort()]
    elif shape == "duplicated columns":
        X = np.hstack([X[:, :10]] * 2)
    elif shape == "float32":
        X = X.astype(np.float32)
    elif shape == "5% missing":
        X[np.random.default_rng(0).random(X.shape) < 0.05] = np.nan
    return fitting(X, y, "gini", weights=weights)


def chain():
    return fitting(np.arange(5000.0)[:, None], np.arange(5000) % 2, "gini", with_xgboost=False)


def auditing(estimator, generator, **settings):
    X, y = generator(100_000, 20)
    model = estimator(random_state=0, **settings).fit(X, y)
    return (
        lambda: dtref.audit(model, dtref.Table.of(X, y)),
        {"scikit-learn's fit": lambda: estimator(**settings).fit(X, y)},
    )


def predicting():
    X, y = classes(1_100_000, 20)
    train, new = slice(100_000), X[100_000:]
    tree = dtref.fit(dtref.Table.of(X[train], y[train]))
    model = DecisionTreeClassifier().fit(X[train], y[train])
    return lambda: dtref.predict(tree, new), {"scikit-learn": lambda: model.predict(new)}


def entropies():
    random = np.random.default_rng(0)

    def thousand(entropy):
        return [entropy(counts) for counts in random.integers(1, 10_000, (1000, 3)).tolist()]

    peer = partial(scipy.stats.entropy, base=2)
    return partial(thousand, lambda c: float(dtref.entropy(c))), {"SciPy": partial(thousand, peer)}


def information(text):
    xs, ys = np.random.default_rng(0).integers(0, [[30], [10]], (2, 1_000_000))
    if text:
        xs, ys = (np.char.add("label ", codes.astype(str)) for codes in (xs, ys))
    return (
        lambda: float(dtref.mutual_information(dtref.crosstab(xs, ys))),
        {"scikit-learn": lambda: mutual_info_score(xs, ys)},
    )


def process(*words):
    return partial(subprocess.run, [sys.executable, *words], check=True, capture_output=True)


def starting():
    ours = process("-m", "dtref", "explain", "playtennis", "--rules", "id3")
    return ours, {"`import sklearn.tree`": process("-c", "import sklearn.tree")}


def measuring(kind):
    X, y = category_codes(1_000_000) if kind == "words" else classes(1_000_000, 19)
    frame = pd.DataFrame(
        np.array(["low", "mid", "high", "red", "green", "blue", "none"])[X[:, :19]]
        if kind == "words"
        else X.round(4)
    )
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name, "table.csv")
    frame.add_prefix("x").assign(y=y).to_csv(path, index=False)
    peer = process("-c", f"import pandas; pandas.read_csv({str(path)!r})")
    return lambda: (folder, process("-m", "dtref", "measure", str(path))()), {
        "`pandas.read_csv`": peer
    }


def gappy(rows, features, gaps):
    X, y = classes(rows, features)
    X = X.round(6)
    X[np.random.default_rng(0).random(X.shape) < gaps] = np.nan
    return X, y


def j48(rows, features, gaps):
    """Both are timed from the rows in memory to the pruned tree: Weka by its own clock."""
    X, y = gappy(rows, features, gaps)
    columns = {
        f"x{f}": (None, np.where(np.isnan(x), "?", x.astype(str))) for f, x in enumerate(X.T)
    }
    folder = tempfile.TemporaryDirectory()
    path = write_arff(Path(folder.name, "table.arff"), {**columns, "y": (["0", "1"], y)})

    def peer():
        return folder and Seconds(re.search(r"build model: ([\d.]+)", weka("J48", path))[1])

    return lambda: dtref.fit(dtref.Table.of(X, y), dtref.J48), {"Weka": peer}


class Seconds(float):
    """What a run returns if it has timed itself."""


def peak_memory():
    X, y = classes(1_000_000, 20)
    tracemalloc.start()
    dtref.fit(dtref.Table.of(X, y))
    return tracemalloc.get_traced_memory()[1] / X.nbytes


def cases():
    """Each case's name, the speed-up aimed at, and how to prepare it."""
    for count, shapes in {
        2: [(50_000, 10), (50_000, 40), (100_000, 20), (500_000, 10)],
        5: [(100_000, 20)],
        10: [(100_000, 20)],
    }.items():
        for rows, features in shapes:
            for criterion in ("gini", "entropy"):
                name = f"{count} classes, {criterion}, {rows:,} × {features}"
                yield name, 2, partial(numeric, rows, features, count, criterion)
    yield "Regression, 100,000 × 20, depth 10", 1, partial(regression, 10)
    yield "Regression, 100,000 × 20, fully grown", 1, partial(regression, None)
    for name, rules in {"ID3": dtref.ID3, "C4.5": dtref.C45}.items():
        yield f"{name}, 1,000,000 × 20 categories, depth 6", 2, partial(categorical, rules)
    for name in ("iris", "wine", "breast_cancer", "digits"):
        yield f"Small table: {name.replace('_', ' ')}", 1 / 3, partial(bundled, name)
    yield "J48, 100,000 × 20", 10, partial(j48, 100_000, 20, 0)
    yield "J48, 20,000 × 10, 5% missing", 1, partial(j48, 20_000, 10, 0.05)
    classifier = partial(auditing, DecisionTreeClassifier, classes)
    yield "Audit of a full tree, 100,000 × 20", 2, classifier
    curved = partial(datasets.make_friedman1, noise=1, random_state=0)
    linear = partial(datasets.make_regression, noise=20, random_state=5)
    for name, generator, settings in (
        ("full regression tree", curved, {}),
        ("full regression tree with a finding", linear, {}),
        ("regression tree, 5 rows a leaf", linear, {"min_samples_leaf": 5}),
    ):
        regressor = partial(auditing, DecisionTreeRegressor, generator, **settings)
        yield f"Audit of a {name}, 100,000 × 20", 2, regressor
    yield "`predict`, 1,000,000 rows", 1 / 3, predicting
    yield "`float(entropy(counts))`, 1,000 calls", 5, entropies
    yield "Mutual information, 1,000,000 integers", 5, partial(information, False)
    yield "Mutual information, 1,000,000 strings", 2, partial(information, True)
    yield "`dtref explain playtennis`, whole process", 2, starting
    for kind in ("numbers", "words"):
        yield f"`dtref measure`, CSV of 1,000,000 × 20 {kind}", 1 / 3, partial(measuring, kind)
    for shape in (
        "heavy ties",
        "sorted input",
        "duplicated columns",
        "weights",
        "float32",
        "5% missing",
    ):
        yield f"Shape: {shape}, 100,000 × 20", None, partial(awkward, shape)
    yield "Shape: a chain 4,999 levels deep", None, chain
