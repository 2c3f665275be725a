"""Each identity and bound of the measures, stated once as data, and the claims that are false."""

from dtref.laws.case import Case, Condition
from dtref.laws.catalogue import LAWS
from dtref.laws.law import Claim, Law
from dtref.laws.non_laws import NON_LAWS, NonLaw
from dtref.laws.terms import SHIPPED, Library, Term

__all__ = [
    "LAWS",
    "NON_LAWS",
    "SHIPPED",
    "Case",
    "Claim",
    "Condition",
    "Law",
    "Library",
    "NonLaw",
    "Term",
]
