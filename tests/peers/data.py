"""Tables for the peers: scikit-learn's bundled ones, with gaps and weights added on request."""

import numpy as np
from sklearn import datasets

CLASSES = ["iris", "wine", "breast_cancer", "digits"]


def bundled(name, gaps=False, weighted=False, rows=400):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    random = np.random.default_rng(len(name))
    chosen = random.permutation(len(y))[:rows]
    X, y = X[chosen], y[chosen]
    if gaps:
        X[random.random(X.shape) < 0.1] = np.nan
    return X, y, random.uniform(0.2, 3, len(y)) if weighted else None
