"""What a check is asked to do."""

import math
from fractions import Fraction

from attrs import field, frozen

from dtref.errors import InputError
from dtref.exact import Base
from dtref.oracle.check.cases import OPTIONS, Message
from dtref.oracle.check.values import TOLERANCE
from dtref.trees import CART, Rules
from dtref.trees.presets import as_rules

CASES = 1500


@frozen(kw_only=True)
class Plan:
    """The standard that a program is held to, and how hard it is searched."""

    rules: Rules = field(default=CART, converter=as_rules)
    base: Base = 2
    """That of the logarithms in measures."""
    tolerance: float = TOLERANCE
    """How far a measure may be out, relative to its size if that is above 1."""
    seed: int = 0
    cases: int = CASES
    """How many tables are drawn after the vectors. Each measure gets a tenth as many inputs."""
    seconds: float | None = None
    """Search for this long instead."""
    extreme: bool = False
    """Whether to add adjacent floats, overflow, huge counts, zero weights and awkward labels."""
    vectors: bool = True
    known: frozenset[str] = frozenset()
    """The names of vectors, and the kinds of failure in the search, that may fail."""
    thorough: bool = False
    """Whether to go on to the end after a failure."""

    def __attrs_post_init__(self) -> None:
        if self.base not in (2, "e", 10):
            raise InputError(f"the base must be 2, e or 10, not {self.base!r}")
        if not 0 <= self.tolerance < 1:
            raise InputError("the tolerance must be at least 0 and below 1")
        if self.cases < 0 or not 0 <= (self.seconds or 0) < math.inf:
            raise InputError("the number of cases and of seconds must be finite and at least 0")
        if self.rules.pruning == "reduced-error":
            raise InputError("reduced-error pruning needs a validation table, which a check lacks")

    def settings(self, accepts: frozenset[str]) -> Message:
        """The options in the rules that a program accepts, and so has to be told."""
        values = {name: getattr(self.rules, name) for name in OPTIONS if name in accepts}
        return {
            name: float(value) if isinstance(value, Fraction) else value
            for name, value in values.items()
            if value != getattr(CART, name)
        }
