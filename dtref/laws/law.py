"""A law: claims about terms, which hold in every case that meets the premises."""

import operator
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any, Literal, TypeAlias

from attrs import frozen

from dtref.laws.case import Case, Condition
from dtref.laws.terms import SHIPPED, Library, Term

Relation: TypeAlias = Literal["=", "≤"]
RELATIONS: Mapping[Relation, Callable[[Any, Any], Any]] = {"=": operator.eq, "≤": operator.le}


@frozen
class Claim:
    """A chain `a = b = c` or `a ≤ b ≤ c`."""

    relation: Relation
    terms: tuple[Term, ...]
    exactly_when: Condition | None = None
    """If given, the chain holds in the cases that meet this condition and in no others."""

    @property
    def text(self) -> str:
        chain = f" {self.relation} ".join(term.text for term in self.terms)
        return f"{chain} exactly when {self.exactly_when.text}" if self.exactly_when else chain

    @property
    def latex(self) -> str:
        chain = (" = " if self.relation == "=" else r" \le ").join(t.latex for t in self.terms)
        return rf"{chain} \iff \text{{{self.exactly_when.text}}}" if self.exactly_when else chain

    def links(self, case: Case, library: Library) -> Iterator[Any]:
        """The relation applied to the values of each two neighbouring terms."""
        values = [term.value(case, library) for term in self.terms]
        return (RELATIONS[self.relation](left, right) for left, right in pairwise(values))

    def expected(self, case: Case) -> bool:
        """Whether the chain is claimed to hold in this case, rather than to fail."""
        return self.exactly_when is None or self.exactly_when.holds(case)


@frozen
class Law:
    """A named statement. Tests evaluate it, proofs prove it, and the manual typesets it.

    >>> from dtref.laws import LAWS
    >>> law = LAWS["symmetry"]
    >>> law.text, law.holds(Case((((2,), (3,)), ((4,), (0,)))))
    ('I(X;Y) = I(Y;X)', True)
    """

    name: str
    statement: tuple[Claim, ...]
    """All of these hold."""
    source: str
    premises: tuple[Condition, ...] = ()

    @property
    def text(self) -> str:
        """The statement in plain text, without its premises."""
        return "; ".join(claim.text for claim in self.statement)

    @property
    def latex(self) -> str:
        """The statement in LaTeX, without its premises."""
        return r", \qquad ".join(claim.latex for claim in self.statement)

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for claim in self.statement for term in claim.terms)

    @property
    def measures(self) -> frozenset[str]:
        """The names of the measures that it speaks of."""
        return frozenset(name for term in self.terms for name in term.measures)

    @property
    def variables(self) -> frozenset[str]:
        """The parts of a case that it reads; see `Term.variables`."""
        parts: tuple[Term | Condition, ...] = (*self.terms, *self.premises)
        return frozenset("".join(part.variables for part in parts))

    def applies(self, case: Case) -> bool:
        """Whether the case meets the premises."""
        return all(premise.holds(case) for premise in self.premises)

    def holds(self, case: Case, library: Library = SHIPPED) -> bool:
        """Whether the statement is exactly true of a case that meets the premises."""
        return all(all(c.links(case, library)) == c.expected(case) for c in self.statement)
