"""Numbers with logarithms: arithmetic, order, rounding and printing, with no tolerance."""

from dtref.exact.logsum import Base, LogSum, log
from dtref.exact.ratio import Difference, Ratio
from dtref.exact.rational import Numeric, Rational, exact, spell, whole_numbers
from dtref.exact.real import Exact, Real, closed_form, decimals, latex

__all__ = [
    "Base",
    "Difference",
    "Exact",
    "LogSum",
    "Numeric",
    "Ratio",
    "Rational",
    "Real",
    "closed_form",
    "decimals",
    "exact",
    "latex",
    "log",
    "spell",
    "whole_numbers",
]
