"""The files that a check reads: failures to replay, known failures, and starter harnesses."""

import json
import os
from pathlib import Path
from typing import Any

from dtref.errors import InputError
from dtref.formats.files import read_tree_text
from dtref.formats.settings import changed
from dtref.oracle.check.cases import Case, read_request
from dtref.trees import Rules
from dtref.trees.presets import as_rules

STARTERS = {"python": "harness.py", "javascript": "harness.js", "rust": "harness.rs"}


def starter(language: str) -> str:
    """The source of a working harness, by its language or its file ending.

    >>> starter("js") == starter("JavaScript")
    True
    """
    for name, file in STARTERS.items():
        if language.lower() in (name, file.partition(".")[2]):
            return (Path(__file__).with_name("harnesses") / file).read_text("utf-8")
    raise InputError(f"there is no starter in {language!r}; choose from {', '.join(STARTERS)}")


def read_known(path: str | os.PathLike[str]) -> frozenset[str]:
    """One name to a line. `#` starts a comment."""
    lines = read_tree_text(path).splitlines()
    return frozenset(filter(None, (line.partition("#")[0].strip() for line in lines)))


def read_replay(path: str | os.PathLike[str]) -> tuple[list[Case], dict[str, Any]]:
    """The cases in a JSON report, failure, vector or request; and the plan that it records."""
    try:
        document = json.loads(read_tree_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{os.fspath(path)} is not valid JSON: {error}") from None
    entries = document.get("failures", [document]) if isinstance(document, dict) else None
    if not entries or not isinstance(entries, list):
        raise InputError(f"{os.fspath(path)} holds no failure to replay")
    cases = [read_request(e.get("request", e) if isinstance(e, dict) else e) for e in entries]
    plan = {"base": document["base"]} if "base" in document else {}
    if rules := document.get("rules"):
        plan["rules"] = changed(Rules(), rules) if isinstance(rules, dict) else as_rules(rules)
    if "value" not in document and isinstance(document.get("tolerance"), int | float):
        plan["tolerance"] = document["tolerance"]
    return cases, plan
