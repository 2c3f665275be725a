"""Recognising and reading the trees of other programs."""

import os
import re
from typing import Any

from dtref.errors import InputError
from dtref.formats.files import as_tree, parse_tree_text, read_tree_text
from dtref.formats.models import lightgbm, rpart, scikit, weka, xgboost
from dtref.formats.models.model import Model, Stored
from dtref.trees import Table, Tree

__all__ = ["Model", "read_model"]

_HOLDERS = {
    "best_estimator_": "its best_estimator_",
    "named_steps": "its last step, model[-1], with the table as that step saw it",
}


def read_model(source: object, table: Table) -> Model:
    """Read a tree in any known form, for judging against a table.

    It may be a `Tree`, a tree document or a nested dict; a fitted scikit-learn, XGBoost or LightGBM
    model; Weka's printed output or the JSON of rpart, XGBoost or LightGBM; or the path of a file.
    """
    if isinstance(source, Model):
        return source
    data: Any = source
    if isinstance(data, os.PathLike) or (
        isinstance(data, str) and "\n" not in data and os.path.isfile(data)
    ):
        data = read_tree_text(data)
        data = data if weka.recognises(data) else parse_tree_text(data)
    elif isinstance(data, str) and re.match(r"\s*[\[{]", data):
        data = parse_tree_text(data)

    for dialect in () if isinstance(data, Tree) else (weka, scikit, xgboost, lightgbm, rpart):
        if dialect.recognises(data):
            try:
                model: Model = dialect.read(data, table.ungrouped())
            except (
                KeyError,
                IndexError,
                TypeError,
                AttributeError,
                ValueError,
                ZeroDivisionError,
            ) as error:
                if isinstance(error, InputError):
                    raise
                problem = f"{type(error).__name__}: {error}"
                raise InputError(
                    f"this {dialect.NAME} model is incomplete or damaged ({problem})"
                ) from error
            return model

    if isinstance(source, str) and data is source and source.endswith((".json", ".txt")):
        raise InputError(f"there is no file {source}")
    if isinstance(source, str) and data is source and "\n" in source:
        raise InputError("the text is not a tree in any format that dtref reads")
    if hasattr(data, "fit") or isinstance(data, list | None):
        inner = [hint for name, hint in _HOLDERS.items() if hasattr(data, name)]
        raise InputError(
            f"a {type(data).__name__} is not a single decision tree that dtref can read"
            + "".join(f"; give {hint}" for hint in inner[:1])
        )
    categorical = frozenset(c.name for c in table.features if c.kind == "categorical")
    tree = as_tree(data, categorical)
    if not tree.rules:
        return Model(tree, table, None)
    unknown = (None,) * len(tree.classes)
    counts = [node.counts or unknown for node in tree.nodes] if unknown else None
    return Model(
        tree, table, tree.rules, Stored(None, [node.weight for node in tree.nodes], counts)
    )
