"""Running Weka and R, as Debian installs them."""

import os
import subprocess
from pathlib import Path

import numpy as np

WEKA_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
WEKA_EXAMPLES = Path(os.environ.get("WEKA_EXAMPLES", "/usr/share/doc/weka/examples"))


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def weka(learner, path, *options):
    learner = f"weka.classifiers.trees.{learner}"
    return run("java", "-Xmx8g", "-cp", WEKA_JAR, learner, "-t", path, "-no-cv", *options)


def write_arff(path, columns):
    """Columns map a name to its declared values, or `None` if numeric, and its cells."""
    lines = ["@relation generated"]
    for name, (declared, _) in columns.items():
        kind = "numeric" if declared is None else "{" + ",".join(declared) + "}"
        lines.append(f"@attribute {name} {kind}")
    rows = zip(*(cells for _, cells in columns.values()), strict=True)
    path.write_text("\n".join([*lines, "@data", *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


def generated_arff(path, seed, nominal=False):
    """A noisy table with gaps, ties, unused declared values and, sometimes, very close numbers."""
    random = np.random.default_rng(seed)
    rows, gaps = random.choice([15, 40, 100, 300, 800]), random.choice([0.03, 0.1, 0.3])
    columns, signal = {}, random.normal(size=rows) * random.choice([0.3, 1])
    for place in range(random.integers(2, 8)):
        if nominal or random.random() < 0.5:
            declared = list(random.permutation(list("abcdefgh"))[: random.integers(2, 8)])
            codes = random.integers(0, max(2, len(declared) - random.integers(0, 2)), rows)
            cells, effect = np.array(declared)[codes], random.normal(size=8)[codes]
        else:
            declared, effect = None, random.normal(size=rows).round(random.choice([0, 1, 3]))
            cells = (effect * random.choice([1, 1, 100, 0.001])).round(8).astype(str)
        signal = signal + effect * random.random()
        columns[f"f{place}"] = (
            declared,
            np.where(random.random(rows) < gaps * (not nominal), "?", cells),
        )
    classes = list(random.permutation(list("pqrs"))[: random.integers(2, 5)])
    labels = np.array(classes)[signal.argsort().argsort() * len(classes) // rows]
    columns["class"] = classes, np.where(random.random(rows) < 0.02, "?", labels)
    return write_arff(path, columns)


def crowded_arff(path, seed):
    """A noisy table in which many numbers are closer than Weka's slack."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(2, 300))
    labels = np.array(list("pqr"))[
        (X.sum(axis=0) + random.normal(size=300)).argsort().argsort() // 100
    ]
    columns = {f"f{place}": (None, (x * 2e-4).round(7)) for place, x in enumerate(X)}
    return write_arff(path, {**columns, "class": (list("pqr"), labels)})
