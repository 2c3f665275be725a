"""The steps of pruning, and the path of alphas."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby

from dtref.exact import Exact, closed_form
from dtref.formats.values import Json, number_json
from dtref.present.page import Block, Grid, Heading, Lines, Paragraph
from dtref.present.words import Style, amount, counted, figure, question
from dtref.trees import Rules, Tree
from dtref.trees.prune import Alpha, Step

MOST_STEPS = 30

_COSTS = {
    "as_leaf": "As a leaf",
    "as_subtree": "As a subtree",
    "as_branch": "As its heaviest branch",
    "alpha": "Alpha",
}
_ACTIONS = {"keep": "keep", "prune": "make a leaf", "raise": "raise the branch"}


def _method(method: str, rules: Rules) -> tuple[str, str]:
    """The title of a pass, and what it does."""
    return {
        "max_leaves": (
            "The limit on leaves",
            "The splits that lower the total impurity most are kept first, while there are at most"
            f" {rules.max_leaves} leaves.",
        ),
        "collapse": (
            "Collapsing",
            "A subtree that makes no fewer training errors than a leaf would becomes a leaf.",
        ),
        "error-based": (
            "Pruning by estimated errors",
            "From the leaves up, each node's errors on new rows are estimated at confidence"
            f" {amount(rules.confidence)}. A simpler tree is taken unless its estimate is more than"
            " 0.1 higher.",
        ),
        "cost-complexity": (
            "Cost-complexity pruning",
            f"A cost is a share of the {rules.ccp_cost}. Alpha is the cost that a subtree saves for"
            " each leaf that it adds, once its weaker parts are gone. It is pruned if that is at"
            f" most {amount(rules.ccp_alpha or 0, 12)}.",
        ),
        "reduced-error": (
            "Reduced-error pruning",
            "From the leaves up, a subtree becomes a leaf if its error on the validation rows is no"
            " lower than the leaf's.",
        ),
    }[method]


def pruning_blocks(
    grown: Tree, steps: Sequence[Step], rules: Rules, style: Style
) -> Iterator[Block]:
    def cost(value: Exact | float | None) -> str:
        if value is None:
            return ""
        if isinstance(value, int):
            return str(value)
        return figure(Fraction(value) if isinstance(value, float) else value, style.digits)

    def row(step: Step, keys: list[str]) -> tuple[str, ...]:
        test = grown.nodes[step.node].test
        costs = (cost(getattr(step, key)) for key in keys)
        return (str(step.node), question(test) if test else "", *costs, _ACTIONS[step.action])

    for method, group in groupby(steps, lambda step: step.method):
        taken = shown = list(group)
        if len(taken) > MOST_STEPS and not style.full:
            nearest = set(sorted(taken, key=lambda s: (s.action == "keep", s.node))[:MOST_STEPS])
            shown = [step for step in taken if step in nearest]
        title, account = _method(method, rules)
        keys = [key for key in _COSTS if any(getattr(step, key) is not None for step in shown)]
        yield Heading(title, 3)
        yield Paragraph(account)
        yield Grid(
            ("Node", "Test", *(_COSTS[key] for key in keys), "Decision"),
            tuple(row(step, keys) for step in shown),
            "rl" + "r" * len(keys) + "l",
            frozenset(place for place, step in enumerate(shown) if step.action != "keep"),
        )
        if more := len(taken) - len(shown):
            yield Lines([f"… and {counted(more, 'more step')}"])


def step_json(step: Step) -> Json:
    """An estimate, which has no closed form, is a plain number."""
    costs = {key: getattr(step, key) for key in _COSTS}
    numbers = {k: v if isinstance(v, float) else number_json(v) for k, v in costs.items()}
    return {"node": step.node, "method": step.method, "action": step.action, **numbers}


def path_grid(path: Sequence[Alpha], digits: int) -> Grid:
    rows = tuple(
        (figure(e.alpha, digits), str(e.leaves), figure(e.cost, digits), closed_form(e.alpha))
        for e in path
    )
    return Grid(("Alpha", "Leaves", "Cost", "Exact alpha"), rows, "rrrl")


def path_json(path: Sequence[Alpha]) -> Json:
    return {
        "path": [
            {"alpha": number_json(e.alpha), "leaves": e.leaves, "cost": number_json(e.cost)}
            for e in path
        ]
    }
