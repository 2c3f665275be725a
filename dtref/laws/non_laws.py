"""Popular claims that are false, each with a counterexample of the fewest possible rows."""

from collections.abc import Mapping
from types import MappingProxyType

from attrs import frozen


@frozen
class NonLaw:
    """A false claim, and a table that refutes it outright, with no help from a tie.

    No table of fewer rows does, however many categorical features, values and classes it has.

    >>> NON_LAWS["zero-gain-means-nothing-to-learn"].column("Y")
    ('no', 'yes', 'yes', 'no')
    """

    name: str
    claim: str
    refutation: str
    """What to see in the table."""
    columns: tuple[str, ...]
    """The features, then the class."""
    rows: tuple[tuple[str, ...], ...]

    def column(self, name: str) -> tuple[str, ...]:
        """The value of the named column in each row."""
        return tuple(row[self.columns.index(name)] for row in self.rows)


def _non_law(name: str, claim: str, refutation: str, **columns: str) -> NonLaw:
    rows = zip(*(values.split() for values in columns.values()), strict=True)
    return NonLaw(name, claim, refutation, tuple(columns), tuple(rows))


_NON_LAWS = (
    _non_law(
        "more-values-gain-more",
        "A feature with more values always gains more.",
        "A has three values and B has two, but B gains more.",
        A="a a b c",
        B="p q p p",
        Y="no yes no no",
    ),
    _non_law(
        "every-branch-is-purer",
        "Learning the value of a feature never raises the entropy of the class.",
        "That holds only on average: the rows with A = a have more entropy than the whole table.",
        A="a a b",
        Y="no yes no",
    ),
    _non_law(
        "conditioning-lowers-information",
        "Conditioning never raises mutual information.",
        "I(A;Y|B) is above I(A;Y).",
        A="a a b",
        B="p q p",
        Y="no yes yes",
    ),
    _non_law(
        "conditional-entropy-is-symmetric",
        "H(Y|X) = H(X|Y).",
        "H(Y|A) is one bit and H(A|Y) is zero.",
        A="a a",
        Y="no yes",
    ),
    _non_law(
        "divergence-is-symmetric",
        "D(p ‖ q) = D(q ‖ p).",
        "From the classes at A = a to those at A = b it is one bit; the other way it is infinite.",
        A="a b b",
        Y="no no yes",
    ),
    _non_law(
        "gain-ratio-ignores-identifiers",
        "Gain ratio removes the bias toward identifiers.",
        "Id differs in every row, and has a higher gain ratio than A, whose gain is positive.",
        Id="1 2 3",
        A="a b b",
        Y="no no yes",
    ),
    _non_law(
        "gini-agrees-with-entropy",
        "Gini and entropy pick the same split.",
        "Entropy prefers A and Gini prefers B.",
        A="a a b b a b",
        B="p p q q q q",
        Y="no no no no yes maybe",
    ),
    _non_law(
        "greedy-is-smallest",
        "The greedy tree is the smallest that fits.",
        "A gains most and gives four leaves. Splitting on B and then on C gives three.",
        A="a b c d",
        B="p p q q",
        C="u v u v",
        Y="no no no yes",
    ),
    _non_law(
        "zero-gain-means-nothing-to-learn",
        "If no feature gains anything at the root, there is nothing to learn.",
        "A and B each gain nothing, and together they fix the class.",
        A="a a b b",
        B="p q p q",
        Y="no yes yes no",
    ),
)

NON_LAWS: Mapping[str, NonLaw] = MappingProxyType({each.name: each for each in _NON_LAWS})
"""Every non-law, by name."""
