"""The questions that a program is asked, as records and as protocol requests."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from attrs import evolve, frozen

from dtref.errors import InputError
from dtref.trees import Rules, Table
from dtref.trees.rules import Task
from dtref.trees.tree import Feature

Cell: TypeAlias = float | str | None
Message: TypeAlias = dict[str, Any]
"""One JSON object of the protocol."""

OPTIONS = (
    "max_depth",
    "max_leaves",
    "min_leaf",
    "min_leaf_rows",
    "min_split_rows",
    "min_gain",
    "min_decrease",
    "ccp_alpha",
)
"""The rules that a request may set, if the program accepts them."""
ABILITIES = ("numeric", "categorical", "missing", "weights", *OPTIONS)

SPREADS = ("mean", "median", "variance", "absolute_error", "poisson_deviance")
OF_ONE = ("entropy", "gini", "misclassification_error")
OF_TWO = (
    "conditional_entropy",
    "joint_entropy",
    "mutual_information",
    "information_gain",
    "split_information",
    "gain_ratio",
    "conditional_gini",
)
DIVERGENCES = ("cross_entropy", "kl_divergence")
MEASURES = (*OF_ONE, *OF_TWO, *DIVERGENCES, "conditional_mutual_information", *SPREADS)


@frozen
class FitCase:
    """A table to grow a tree on. Classes and categories are text; numbers are binary64."""

    columns: tuple[Feature, ...]
    rows: tuple[tuple[Cell, ...], ...]
    targets: tuple[float | str, ...]
    weights: tuple[float, ...] | None = None
    options: tuple[tuple[str, float], ...] = ()

    @staticmethod
    def of(
        columns: Iterable[Iterable[Cell]],
        targets: Iterable[float | str],
        weights: Iterable[float] | None = None,
        options: Iterable[tuple[str, float]] = (),
    ) -> "FitCase":
        """A case from its columns, which are named a, b, c and so on.

        >>> FitCase.of([[1.5, 2.0]], "pq").request()["rows"]
        [[1.5], [2]]
        """
        lines = [tuple(column) for column in columns]
        features = tuple(
            Feature(
                column_name(place),
                "categorical" if any(isinstance(cell, str) for cell in line) else "numeric",
            )
            for place, line in enumerate(lines)
        )
        weighing = None if weights is None else tuple(weights)
        rows = tuple(zip(*lines, strict=True))
        return FitCase(features, rows, tuple(targets), weighing, tuple(options))

    @property
    def op(self) -> str:
        return "fit"

    @property
    def task(self) -> Task:
        return "classification" if isinstance(self.targets[0], str) else "regression"

    @property
    def size(self) -> tuple[int, ...]:
        """What makes one failure easier to read than another."""
        values = {*self.targets, *(self.weights or ()), *(c for row in self.rows for c in row)}
        text = len(str(plain((self.rows, self.targets, self.options))))
        odd = sum(not v.islower() if isinstance(v, str) else v not in (0, 1) for v in values)
        return len(self.rows), len(self.columns), len(self.needs), text, len(values), odd

    @property
    def needs(self) -> frozenset[str]:
        """What a program must accept to be sent this."""
        present = {"missing": any(None in row for row in self.rows), "weights": self.weights}
        kinds = [column.kind for column in self.columns]
        return frozenset([*kinds, *filter(present.get, present), *dict(self.options)])

    def column(self, place: int) -> tuple[Cell, ...]:
        return tuple(row[place] for row in self.rows)

    def request(self) -> Message:
        return {
            "op": "fit",
            "task": self.task,
            "columns": [{"name": column.name, "kind": column.kind} for column in self.columns],
            "rows": plain(self.rows),
            "targets": plain(self.targets),
            **({} if self.weights is None else {"weights": plain(self.weights)}),
            **{name: plain(value) for name, value in self.options},
        }

    def table(self) -> Table:
        columns = {column.name: self.column(place) for place, column in enumerate(self.columns)}
        categorical = [column.name for column in self.columns if column.kind == "categorical"]
        return Table.of(columns, list(self.targets), binary(self.weights), categorical=categorical)

    def rules(self, base: Rules) -> Rules:
        """The rules with this case's options, for a program that holds binary floats."""
        settings: dict[str, Any] = {name: plain(value) for name, value in self.options}
        for name in ("feature_precision", "target_precision"):
            if getattr(base, name) == "exact":
                settings[name] = "float64"
        return evolve(base, **settings)


@frozen
class MeasureCase:
    """A measure and its arguments, which are numbers in tuples of any depth."""

    op: str
    arguments: tuple[Any, ...]

    @property
    def size(self) -> tuple[int, ...]:
        numbers = flat(self.arguments)
        return len(numbers), len(str(plain(self.arguments))), math.ceil(max(map(abs, numbers)))

    @property
    def needs(self) -> frozenset[str]:
        """Counts that are not whole are weights."""
        if self.op in SPREADS:
            weighted = len(self.arguments) > 1
        else:
            weighted = any(count % 1 for count in flat(self.arguments))
        return frozenset(["weights"] if weighted else [])

    def request(self) -> Message:
        arguments = zip(argument_names(self.op), plain(self.arguments), strict=False)
        return {"op": self.op, **dict(arguments)}


Case: TypeAlias = FitCase | MeasureCase


def argument_names(measure: str) -> tuple[str, ...]:
    if measure in SPREADS:
        return "values", "weights"
    return ("p", "q") if measure in DIVERGENCES else ("counts",)


def column_name(place: int) -> str:
    return chr(ord("a") + place) if place < 24 else f"x{place}"


def read_request(request: Any) -> Case:
    """The inverse of `request`.

    >>> read_request({"op": "gini", "counts": [9, 5]})
    MeasureCase(op='gini', arguments=((9, 5),))
    """
    if not isinstance(request, Mapping) or request.get("op") not in ("fit", *MEASURES):
        raise InputError('a request is a JSON object whose "op" is fit or the name of a measure')
    try:
        if request["op"] != "fit":
            names = [name for name in argument_names(request["op"]) if name in request]
            measure = MeasureCase(request["op"], tupled([request[name] for name in names]))
            measure.size  # noqa: B018  (Only numbers have one.)
            return measure
        case = FitCase(
            tuple(Feature(column["name"], column["kind"]) for column in request["columns"]),
            tupled(request["rows"]),
            tupled(request["targets"]),
            tupled(request.get("weights")),
            tuple((name, request[name]) for name in OPTIONS if name in request),
        )
        case.table()
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the {request['op']} request is incomplete or wrong: {error}") from None
    return case


def plain(value: Any) -> Any:
    """Tuples as lists, and whole floats as integers, which every JSON reader takes."""
    if isinstance(value, tuple):
        return [plain(part) for part in value]
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if whole else value


def tupled(value: Any) -> Any:
    return tuple(map(tupled, value)) if isinstance(value, list | tuple) else value


def binary(value: Any) -> Any:
    """Each float as the number that it holds, not the decimal that it prints as."""
    if isinstance(value, list | tuple):
        return [binary(part) for part in value]
    return Fraction(value) if isinstance(value, float) and math.isfinite(value) else value


def flat(value: Any) -> list[Any]:
    return [x for part in value for x in flat(part)] if isinstance(value, list | tuple) else [value]
