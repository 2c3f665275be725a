"""The rules to use when the user names none."""

from dtref.columns import Column
from dtref.present.words import rules_name
from dtref.trees import CART, CART_REGRESSION, ID3, Rules, Table
from dtref.trees.rules import Task


def holds_quantities(target: Column) -> bool:
    """Whether a target looks like measurements, and not like the codes of classes."""
    count = len(target.levels)
    if target.kind != "numeric" or count <= 2:
        return False
    if count > 30 or (count > 4 and 2 * count > len(target)):
        return True
    return any(target.number(code).denominator > 1 for code in range(count))


def default_rules(table: Table, task: Task | None = None) -> tuple[Rules, str]:
    """The textbook rules that suit a table, and why.

    >>> default_rules(Table.of([["sunny"], ["wet"]], ["go", "stay"])) == (ID3, "no feature needs a \
threshold")
    True
    """
    if task == "regression" or (task is None and holds_quantities(table.target)):
        return CART_REGRESSION, "the target is a quantity"
    if any(column.kind == "numeric" and len(column.levels) > 2 for column in table.features):
        return CART, "some features are numbers"
    return ID3, "no feature needs a threshold"


def rules_line(rules: Rules, reason: str | None) -> str:
    """A line that names the rules, with the reason if they are a default."""
    why = "" if reason is None else f" (the default, as {reason}; --rules names others)"
    return f"Rules: {rules_name(rules)}{why}"
