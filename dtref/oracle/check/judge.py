"""The verdict on one answer."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from attrs import frozen

from dtref.errors import InputError, Undecided
from dtref.exact import exact
from dtref.formats.document import from_document
from dtref.oracle.audit import audit
from dtref.oracle.audit.report import Finding, Report
from dtref.oracle.check.black_box import Probed, some_right_tree_gives
from dtref.oracle.check.cases import Case, FitCase, MeasureCase, Message
from dtref.oracle.check.plan import Plan
from dtref.oracle.check.program import Mishap, Trouble
from dtref.oracle.check.values import Expected, expected
from dtref.trees import Tree

Status: TypeAlias = Literal["right", "wrong", "unsupported", "undecided"] | Mishap


@frozen(eq=False)
class Outcome:
    """A case, what came back, and what that amounts to."""

    case: Case
    status: Status
    answer: Message | None = None
    reason: str = ""
    output: str = ""
    """The end of the program's standard error, or its traceback."""
    report: Report | None = None
    """The audit of a tree."""
    expected: Expected | None = None
    value: float | None = None
    """The number that was given for a measure."""

    @property
    def failed(self) -> bool:
        return self.status not in ("right", "unsupported", "undecided")

    @property
    def finding(self) -> Finding | None:
        """The wrong node that is nearest the root."""
        findings = () if self.report is None else self.report.findings
        wrong = (finding for finding in findings if finding.severity == "wrong")
        return min(wrong, key=lambda finding: len(finding.path), default=None)

    @property
    def name(self) -> str:
        """The kind of failure, such as `fit:early-stop` or `entropy:crash`."""
        return f"{self.case.op}:{self.finding.kind if self.finding else self.status}"


def judge(case: Case, reply: Message | Trouble, plan: Plan) -> Outcome:
    """Judge a reply on the binary values that were sent.

    >>> judge(MeasureCase("gini", ((1, 2),)), {"value": 4 / 9}, Plan()).status
    'right'
    """
    right = expected(case, plan.base, plan.tolerance) if isinstance(case, MeasureCase) else None
    if isinstance(reply, Trouble):
        refusal = reply.kind == "error" and right is not None and right.value is None
        status: Status = "right" if refusal else reply.kind
        return Outcome(case, status, None, reply.reason, reply.output, expected=right)
    if reply.get("unsupported") is not None:
        return Outcome(case, "unsupported", reply, f"{reply['unsupported']!s:.200}")
    try:
        if isinstance(case, FitCase):
            return _judge_fit(case, reply, plan)
        assert right is not None
        value = _read_value(reply)
        status = "right" if right.admits(value) else "wrong"
        return Outcome(case, status, reply, expected=right, value=value)
    except InputError as error:
        return Outcome(case, "malformed", reply, str(error), expected=right)
    except Undecided as error:
        return Outcome(case, "undecided", reply, str(error))


def _judge_fit(case: FitCase, reply: Message, plan: Plan) -> Outcome:
    rules = case.rules(plan.rules)
    if isinstance(reply, Probed):
        if some_right_tree_gives(case, reply["rows"], reply["predictions"], rules):
            return Outcome(case, "right", reply)
        return Outcome(case, "wrong", reply, "No right tree makes all of these predictions.")
    report = audit(read_tree(reply, case), case.table(), rules)
    statuses: dict[str, Status] = {"conforms": "right", "faulty": "wrong"}
    reasons = [finding.reason for finding in report.findings] + list(report.unchecked)
    status = statuses.get(report.verdict, "undecided")
    return Outcome(case, status, reply, reasons[0] if reasons else "", report=report)


def read_tree(answer: Message, case: FitCase) -> Tree:
    """The tree in an answer. Keys that the protocol does not name are ignored."""
    nodes = answer.get("nodes")
    if not isinstance(nodes, list) or not all(isinstance(node, Mapping) for node in nodes):
        raise InputError('the answer to fit needs "nodes", a list of objects')
    return from_document({"nodes": [_read_node(node, case) for node in nodes]})


def _read_node(node: Mapping[str, Any], case: FitCase) -> Message:
    if "predict" in node and not node.get("children"):
        value = _as_binary(node["predict"], text=case.task == "regression")
        return {"predict": None if isinstance(value, float) else value}
    keys = ("feature", "threshold", "strict", "groups", "missing", "children")
    test = {key: node[key] for key in keys if node.get(key) is not None}
    numeric = any(c.name == test.get("feature") and c.kind == "numeric" for c in case.columns)
    if "threshold" in test:
        test["threshold"] = _as_binary(test["threshold"], text=True)
    if isinstance(test.get("groups"), list):
        test["groups"] = [
            [_as_binary(value, numeric) for value in group] if isinstance(group, list) else group
            for group in test["groups"]
        ]
    return test


def _as_binary(value: Any, text: bool) -> Any:
    """A JSON number is a binary64. So is `text` that spells one in the shortest way."""
    try:
        spelt = text and isinstance(value, str) and exact(value) == exact(float(value))
        if spelt or (isinstance(value, int | float) and not isinstance(value, bool)):
            return Fraction(float(value))
    except (InputError, ValueError, OverflowError):
        pass
    return value


def _read_value(answer: Message) -> float | None:
    value = answer.get("value", False)
    if value is None:
        return None
    try:
        if not isinstance(value, bool):
            return float(exact(value) if isinstance(value, str) and "/" in value else value)
    except OverflowError:
        return math.inf
    except (TypeError, ValueError):
        pass
    raise InputError('the answer to a measure needs "value", a number')
