"""Rules as JSON, and as `KEY=VALUE` text."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from fractions import Fraction
from typing import Any, get_args

from attrs import evolve, fields_dict

from dtref.errors import InputError
from dtref.exact import spell
from dtref.formats.values import Json
from dtref.trees import PRESETS, Rules

_SETTINGS = fields_dict(Rules)
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None, "null": None}


def rules_json(rules: Rules) -> dict[str, Json]:
    """Every setting, so that a saved tree does not depend on any default."""
    values = {name: getattr(rules, name) for name in _SETTINGS}
    return {
        name: spell(value)
        if isinstance(value, Fraction)
        else value.item()
        if hasattr(value, "item")
        else value
        for name, value in values.items()
    }


def changed(rules: Rules, settings: Mapping[str, Any]) -> Rules:
    """The rules with some settings changed."""
    for name in settings.keys() - _SETTINGS.keys():
        near = get_close_matches(name, _SETTINGS, n=1)
        hint = f"did you mean {near[0]}?" if near else f"choose from {', '.join(_SETTINGS)}"
        raise InputError(f"no rule is called {name!r}; {hint}")
    return evolve(rules, **settings)


def parse_settings(texts: Iterable[str]) -> dict[str, Any]:
    """Settings from `KEY=VALUE` texts.

    >>> parse_settings(["max-depth=3", "raising=no", "pruning=none", "min_gain=none"])
    {'max_depth': 3, 'raising': False, 'pruning': 'none', 'min_gain': None}
    """
    settings: dict[str, Any] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"a setting is written KEY=VALUE, not {text!r}")
        name = key.replace("-", "_")
        choices = get_args(_SETTINGS[name].type) if name in _SETTINGS else ()
        spelt = (
            c
            for c in choices
            if isinstance(c, str) and c.replace("_", "-") == value.replace("_", "-")
        )
        whole = value.isdecimal() and len(value) < 100
        settings[name] = next(spelt, int(value) if whole else _WORDS.get(value.lower(), value))
    return settings


def describe_rules(rules: Rules) -> tuple[str, tuple[str, ...]]:
    """The nearest preset, and the `KEY=VALUE` settings that lead from it to these rules.

    >>> describe_rules(evolve(PRESETS["cart"], max_depth=3))
    ('cart', ('max_depth=3',))
    """
    mine = rules_json(rules)

    def steps(name: str) -> tuple[str, ...]:
        theirs = rules_json(PRESETS[name])
        return tuple(
            f"{key}={str(value).lower()}" for key, value in mine.items() if value != theirs[key]
        )

    nearest = min(PRESETS, key=lambda name: len(steps(name)))
    return nearest, steps(nearest)
