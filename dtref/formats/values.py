"""Numbers and labels in JSON, written so that they come back the same."""

import json
import math
import reprlib
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from dtref.columns import Label
from dtref.errors import InputError
from dtref.exact import Exact, Rational, closed_form, exact, spell
from dtref.exact.real import approximate

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"


def number_json(number: Exact | None) -> Json:
    """An exact number as its closed form and its nearest float, which is null if out of range.

    >>> number_json(Fraction(45, 98))
    {'exact': '45/98', 'float': 0.45918367346938777}
    """
    if number is None:
        return None
    nearest = approximate(number)
    return {"exact": closed_form(number), "float": nearest if math.isfinite(nearest) else None}


def label_json(label: Label | None) -> Json:
    """A class or category. A number that JSON might blur is written `{"number": "1/3"}`."""
    if isinstance(label, Fraction | Decimal):
        value = exact(label)
        nearest = approximate(value)
        if isinstance(value, int):
            return value
        return (
            nearest
            if math.isfinite(nearest) and exact(nearest) == value
            else {"number": spell(value)}
        )
    return label


def read_label(value: object) -> Label:
    """The inverse of `label_json`. Numbers come back exact."""
    if isinstance(value, dict) and value.keys() == {"number"}:
        return exact(value["number"])
    if isinstance(value, str):
        return str(value)
    return bool(value) if isinstance(value, bool | np.bool_) else read_number(value)


def read_class(value: object) -> Label:
    """A class that was a float stays one, so that predictions equal the training labels."""
    return float(value) if isinstance(value, float) and math.isfinite(value) else read_label(value)


def read_number(value: object) -> Rational:
    """A JSON number, or a string that spells one."""
    if isinstance(value, bool):
        raise InputError(f"{value} is not a number")
    return exact(value)


def parse_json(text: str) -> Any:
    """JSON with every digit of its numbers kept. A repeated key is an error."""

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise InputError(f"a JSON object repeats a key: {reprlib.repr([k for k, _ in pairs])}")
        return found

    def number(digits: str) -> float | Rational:
        nearest = float(digits)
        return nearest if repr(nearest) == digits else exact(digits)

    try:
        return json.loads(text, parse_float=number, parse_int=exact, object_pairs_hook=members)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not valid JSON: {error}") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply; use the flat tree document") from None
