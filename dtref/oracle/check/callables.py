"""Python functions and estimators as a program, with no subprocess."""

import copy
import inspect
import traceback
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from attrs import evolve, frozen

from dtref.errors import InputError
from dtref.formats.document import to_document
from dtref.formats.files import as_tree
from dtref.formats.models import read_model
from dtref.oracle.check.black_box import Probed, probes
from dtref.oracle.check.cases import (
    MEASURES,
    OPTIONS,
    FitCase,
    Message,
    argument_names,
    plain,
    read_request,
)
from dtref.oracle.check.program import Hello, Trouble
from dtref.trees import Rules, Table, Tree

_PARAMETERS = {
    "max_depth": "max_depth",
    "max_leaves": "max_leaf_nodes",
    "min_leaf_rows": "min_samples_leaf",
    "min_split_rows": "min_samples_split",
    "min_decrease": "min_impurity_decrease",
    "ccp_alpha": "ccp_alpha",
}
"""scikit-learn's name for each option."""


@frozen
class Functions:
    """A function for each op. Each takes a request and gives an answer."""

    greeting: Hello
    answerers: Mapping[str, Callable[[Message], Message]]

    def hello(self) -> Hello:
        return self.greeting

    def ask(self, request: Message) -> Message | Trouble:
        try:
            return self.answerers[request["op"]](request)
        except NotImplementedError as error:
            return {"unsupported": str(error) or "not implemented"}
        except Exception as error:
            frames = traceback.format_tb(error.__traceback__)[2:][-3:]
            return Trouble("error", f"{type(error).__name__}: {error}", "".join(frames).rstrip())


def as_program(
    learner: Any, measures: Mapping[str, Any], rules: Rules, accepts: Iterable[str] | None
) -> Functions:
    """A fit function or estimator, if there is one, and measures by name."""
    for name, function in measures.items():
        if name not in MEASURES:
            raise InputError(f"no measure is called {name!r}; choose from {', '.join(MEASURES)}")
        if not callable(function):
            raise InputError(f"{name} must be a function, not {type(function).__name__}")
    answerers = {name: _measuring(function) for name, function in measures.items()}
    abilities: list[str] = []
    if isinstance(learner, type) and hasattr(learner, "fit"):
        raise InputError(f"pass an estimator such as {learner.__name__}(), not its class")
    if hasattr(learner, "fit"):
        answerers["fit"], abilities = _estimating(learner), _abilities(learner)
    elif callable(learner):
        named = inspect.signature(learner).parameters
        answerers["fit"] = _fitting(learner)
        abilities = [name for name in ("weights", *OPTIONS) if name in named]
    elif learner is not None:
        raise InputError(f"a learner is a function or an estimator, not {type(learner).__name__}")
    if not answerers:
        raise InputError(
            "nothing to check: pass a learner, or a measure such as entropy=my_entropy"
        )
    abilities.append("categorical" if rules.numbers == "multiway" else "numeric")
    subject = next(iter(measures.values())) if learner is None else learner
    name = getattr(subject, "__name__", type(subject).__name__)
    declared = frozenset(abilities if accepts is None else accepts)
    return Functions(Hello(name, tuple(answerers), declared), answerers)


def _measuring(function: Callable[..., Any]) -> Callable[[Message], Message]:
    def answer(request: Message) -> Message:
        value = function(*(request[n] for n in argument_names(request["op"]) if n in request))
        return {"value": None if value is None else float(value)}

    return answer


def _fitting(function: Callable[..., Any]) -> Callable[[Message], Message]:
    named = inspect.signature(function).parameters

    def answer(request: Message) -> Message:
        case = _fit_case(request)
        offered = {**request, "names": [column.name for column in case.columns]}
        wanted = ("weights", *OPTIONS, *{"names", "columns", "task"} & named.keys())
        extras = {name: offered[name] for name in wanted if name in offered}
        grown = function(request["rows"], request["targets"], **extras)
        grown = {"nodes": grown} if isinstance(grown, list) else grown
        if isinstance(grown, dict) and isinstance(grown.get("nodes"), list):
            return {"nodes": [_by_name(_native(node), offered["names"]) for node in grown["nodes"]]}
        kinds = frozenset(c.name for c in case.columns if c.kind == "categorical")
        return _nodes(as_tree(grown, kinds))

    return answer


def _native(value: Any) -> Any:
    """NumPy's numbers and arrays, and tuples, as JSON would have them."""
    if isinstance(value, Mapping):
        return {key: _native(part) for key, part in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_native(part) for part in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _by_name(node: Any, names: list[str]) -> Any:
    """A feature may be given by its place."""
    if isinstance(node, dict) and node.get("feature") in range(len(names)):
        return node | {"feature": names[node["feature"]]}
    return node


def _nodes(tree: Tree) -> Message:
    return {"nodes": to_document(tree)["nodes"]}


def _fit_case(request: Message) -> FitCase:
    case = read_request(request)
    assert isinstance(case, FitCase)
    return case


def _abilities(estimator: Any) -> list[str]:
    """What an estimator's parameters, `fit` and tags say that it takes."""
    settings = estimator.get_params() if hasattr(estimator, "get_params") else vars(estimator)
    found = [option for option, parameter in _PARAMETERS.items() if parameter in settings]
    if "sample_weight" in inspect.signature(estimator.fit).parameters:
        found.append("weights")
    try:
        return found + ["missing"] * estimator.__sklearn_tags__().input_tags.allow_nan
    except AttributeError:
        return found


def own_rules(learner: Any) -> Rules | None:
    """The rules that an estimator's tree comes with, if it is one and they do."""
    if not hasattr(learner, "fit"):
        return None
    X, targets = np.array([[0.0], [1.0]]), (0, 1)
    try:
        model = copy.deepcopy(learner)
        model.fit(X, np.array(targets))
        tree = _tree_of(model, X, targets)
    except Exception:  # The check itself will report it.
        return None
    return tree.rules if tree else None


def _tree_of(model: Any, X: Any, targets: tuple[Any, ...]) -> Tree | None:
    tree = getattr(model, "tree_", None)
    if hasattr(tree, "children_left"):
        read = read_model(model, Table.of(X, list(targets)))
        fractions = (
            model.min_samples_leaf,
            model.min_samples_split,
            model.min_weight_fraction_leaf or 0,
        )
        if getattr(model, "class_weight", None) or any(isinstance(f, float) for f in fractions):
            raise NotImplementedError("class weights, or limits that are shares of the table")
        if read.unjudged:
            raise NotImplementedError(read.unjudged[0])
        return evolve(read.tree, rules=read.rules)
    return tree if isinstance(tree, Tree) else None


def _estimating(estimator: Any) -> Callable[[Message], Message]:
    def answer(request: Message) -> Message:
        case, model = _fit_case(request), copy.deepcopy(estimator)
        for option, parameter in _PARAMETERS.items():
            if option in request:
                setattr(model, parameter, request[option])
        weights = {"sample_weight": np.array(case.weights, float)} if case.weights else {}
        numeric = all(column.kind == "numeric" for column in case.columns)
        X = np.array(case.rows, float if numeric else object)
        model.fit(X, np.array(case.targets), **weights)
        if tree := _tree_of(model, X, case.targets):
            names = {f"x{place}": column.name for place, column in enumerate(case.columns)}
            tests = (n.test and evolve(n.test, feature=names[n.test.feature]) for n in tree.nodes)
            nodes = (evolve(node, test=test) for node, test in zip(tree.nodes, tests, strict=True))
            return _nodes(evolve(tree, nodes=tuple(nodes)))
        rows = probes(case)
        said = np.ravel(model.predict(np.array(rows, X.dtype))).tolist()
        if len(said) != len(rows):
            raise ValueError(f"predict gave {len(said)} answers for {len(rows)} rows")
        return Probed(rows=plain(tuple(rows)), predictions=said)

    return answer
