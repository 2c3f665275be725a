"""Formulas with the numbers put in."""

from collections.abc import Sequence
from typing import Any

from dtref.exact import Exact, Rational, closed_form, exact, latex
from dtref.exact.real import as_rational
from dtref.present.page import Line, Math, glued
from dtref.present.words import MOST_LISTED, Style, amount, figure
from dtref.trees import Rules
from dtref.trees.criteria import CRITERIA, prediction
from dtref.trees.sample import Tally

EQUALS, PLUS, MINUS = Math(" = ", "="), Math(" + ", "+"), Math(" − ", "-")
TIMES, OVER, DOTS = Math("·", r"\cdot"), Math(" / ", "/"), Math("…", r"\cdots")


def numeral(text: str) -> Math:
    digits, _, exponent = text.partition("e")
    return Math(text, rf"{digits}\times 10^{{{exponent}}}" if exponent else text)


def number(value: Exact, style: Style) -> Math:
    """A whole number as it is, and any other rounded."""
    rational = as_rational(value)
    whole = rational is not None and rational.denominator == 1
    return numeral(closed_form(value) if whole else figure(value, style.digits))


def closed(value: Exact) -> Math:
    return Math(closed_form(value), latex(value))


def result(value: Exact, style: Style) -> Line:
    """The end of a calculation, with its closed form if that is asked for."""
    rounded = number(value, style)
    if style.exact and (form := closed(value)).text != rounded.text:
        return [form, EQUALS, rounded]
    return rounded


def share(part: Rational, whole: Rational, style: Style) -> Math:
    """A fraction as it arises, not in lowest terms."""
    top, bottom = numeral(amount(part, style.digits)), numeral(amount(whole, style.digits))
    return Math(f"{top.text}/{bottom.text}", rf"\frac{{{top.latex}}}{{{bottom.latex}}}")


def bracketed(inner: Math, power: str = "") -> Math:
    text = f"({inner.text})" + "²" * bool(power)
    return Math(text, rf"\left({inner.latex}\right)" + f"^{power}" * bool(power))


def series(terms: Sequence[Math], sign: Math, style: Style) -> list[Math]:
    """Terms with a sign between them. A long series loses its middle."""
    if len(terms) > MOST_LISTED and not style.full:
        terms = [*terms[:3], DOTS, terms[-1]]
    return [glued(term, sign) for term in terms[:-1]] + list(terms[-1:])


def entropy_terms(counts: Sequence[Rational], style: Style) -> Line:
    shares = [share(count, sum(counts), style) for count in counts if count]
    first, *rest = [glued(p, TIMES, Math("log₂", r"\log_2"), bracketed(p)) for p in shares]
    return series([glued(Math("−", "-"), first), *rest], MINUS, style)


def impurity_terms(tally: Tally, rules: Rules, style: Style) -> Line:
    """The impurity of some rows, written out. The commonest class comes first."""
    counts, one = sorted(filter(None, tally.counts), reverse=True), numeral("1")
    if rules.criterion in ("entropy", "gain_ratio"):
        return entropy_terms(counts, style)
    if rules.criterion == "misclassification":
        return glued(one, MINUS, share(counts[0], tally.weight, style))
    if rules.criterion == "gini":
        squares = [bracketed(share(count, tally.weight, style), "2") for count in counts]
        return series([one, *squares], MINUS, style)
    return _spread_terms(tally, rules, style)


def centre(tally: Tally, rules: Rules) -> Rational:
    return exact(prediction(tally, rules))


def _spread_terms(tally: Tally, rules: Rules, style: Style) -> Line:
    values: Any = tally.values
    middle = centre(tally, rules)

    def signed(value: Rational) -> Math:
        shown = numeral(amount(value, style.digits))
        return bracketed(shown) if value < 0 else shown

    def term(y: Math) -> Math:
        gap = glued(y, MINUS, signed(middle))
        if rules.criterion == "poisson":
            logarithm = bracketed(glued(y, Math("/", "/"), signed(middle)))
            return glued(y, TIMES, Math("ln", r"\ln"), logarithm)
        bar = Math("|", r"\vert")
        return glued(bar, gap, bar) if rules.criterion == "absolute_error" else bracketed(gap, "2")

    if rules.criterion == "poisson" and not middle:
        return numeral("0")
    if len(values) > 5 and not style.full:
        return glued(Math("mean of ", r"\text{mean of }"), term(Math("y", "y")))
    pairs = zip(values, tally.counts, strict=True)
    terms = [glued(share(w, tally.weight, style), TIMES, term(signed(y))) for y, w in pairs]
    return series(terms, PLUS, style)


def worked_impurity(tally: Tally, rules: Rules, style: Style) -> Line:
    if not tally.weight:
        return numeral("0")
    value = CRITERIA[rules.criterion].of(tally)
    return [impurity_terms(tally, rules, style), EQUALS, result(value, style)]
