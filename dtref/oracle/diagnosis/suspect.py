"""One way in which a learner may differ from the rules."""

from collections.abc import Callable
from typing import Any

from attrs import frozen

from dtref.trees import Rules, Table


@frozen(eq=False)
class Suspect:
    """One way to differ: in the rules, in what is made of the table, or in `Habits`."""

    text: str
    rules: Callable[[Rules], Rules] = lambda rules: rules
    table: Callable[[Table], Table] = lambda table: table
    habits: tuple[tuple[str, Any], ...] = ()
    legitimate: bool = False
    """Whether it is a convention, which some options select."""
    family: str = ""
    """Of those that differ only in degree, the first that fits is named."""

    def __add__(self, other: "Suspect") -> "Suspect":
        return Suspect(
            f"{self.text}, and {other.text}",
            lambda rules: other.rules(self.rules(rules)),
            lambda table: other.table(self.table(table)),
            self.habits + other.habits,
            self.legitimate and other.legitimate,
        )
