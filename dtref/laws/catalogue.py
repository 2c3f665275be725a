"""The laws of the measures. A subscript `k` means that every count is multiplied by `k > 0`."""

from collections.abc import Mapping
from types import MappingProxyType

from dtref.laws import case
from dtref.laws import quantities as q
from dtref.laws.case import Condition
from dtref.laws.law import Claim, Law
from dtref.laws.quantities import entropy as H
from dtref.laws.quantities import gain
from dtref.laws.quantities import mutual as I
from dtref.laws.terms import ONE, ZERO, Term, average, measure

_COVER = "Cover and Thomas, Elements of Information Theory, second edition, "
_BREIMAN = "Breiman, Friedman, Olshen and Stone, Classification and Regression Trees, chapter "
_QUINLAN = "Quinlan, Induction of Decision Trees, 1986"


def equal(*terms: Term, exactly_when: Condition | None = None) -> Claim:
    """`a = b = …`"""
    return Claim("=", terms, exactly_when)


def ascending(*terms: Term) -> Claim:
    """`a ≤ b ≤ …`"""
    return Claim("≤", terms)


def _law(name: str, source: str, *claims: Claim, given: Condition | None = None) -> Law:
    return Law(name, claims, source, (given,) if given else ())


def _unscaled(name: str, *axes: str) -> Claim:
    return equal(measure(name, *axes, scaled=True), measure(name, *axes))


_LAWS = (
    _law("entropy-as-surprise", _COVER + "section 2.1", equal(H("X"), q.SURPRISE)),
    _law("entropy-bounds", _COVER + "theorem 2.6.4", ascending(ZERO, H("X"), q.LOG_N)),
    _law("least-entropy", _COVER + "section 2.1", equal(H("X"), ZERO, exactly_when=case.CONSTANT)),
    _law(
        "greatest-entropy",
        _COVER + "theorem 2.6.4",
        equal(H("X"), q.LOG_N, exactly_when=case.UNIFORM),
    ),
    _law("chain-rule", _COVER + "theorem 2.2.1", equal(H("XY"), H("X") + H("Y", "X"))),
    _law(
        "chain-rule-of-three",
        _COVER + "theorem 2.5.1",
        equal(H("XYZ"), H("X") + H("Y", "X") + H("Z", "XY")),
    ),
    _law(
        "chain-rule-of-information",
        _COVER + "theorem 2.5.2",
        equal(I("XZ", "Y"), I("Z", "Y") + I("X", "Y", "Z")),
    ),
    _law("symmetry", _COVER + "theorem 2.4.1", equal(I("X", "Y"), I("Y", "X"))),
    _law(
        "information-from-entropies",
        _COVER + "theorem 2.4.1",
        equal(I("X", "Y"), H("X") - H("X", "Y"), H("Y") - H("Y", "X"), H("X") + H("Y") - H("XY")),
    ),
    _law("information-as-divergence", _COVER + "section 2.3", equal(I("X", "Y"), q.FROM_PRODUCT)),
    _law(
        "independence",
        _COVER + "section 2.6",
        equal(I("X", "Y"), ZERO, exactly_when=case.INDEPENDENT),
    ),
    _law(
        "information-bounds",
        _COVER + "sections 2.4 and 2.6",
        ascending(ZERO, I("X", "Y"), H("X")),
        ascending(I("X", "Y"), H("Y")),
    ),
    _law("conditioning", _COVER + "theorem 2.6.5", ascending(H("Y", "X"), H("Y"))),
    _law("subadditivity", _COVER + "theorem 2.6.6", ascending(H("XY"), H("X") + H("Y"))),
    _law("gibbs", _COVER + "theorem 2.6.3", ascending(ZERO, q.DIVERGENCE), given=case.PAIR),
    _law(
        "gibbs-equality",
        _COVER + "theorem 2.6.3",
        equal(q.DIVERGENCE, ZERO, exactly_when=case.SAME),
        given=case.PAIR,
    ),
    _law(
        "cross-entropy",
        _COVER + "section 5.4",
        equal(q.CROSS_ENTROPY, q.ENTROPY_OF_P + q.DIVERGENCE),
        given=case.COVERED,
    ),
    _law(
        "data-processing",
        _COVER + "theorem 2.8.1",
        ascending(I("X", "Z"), I("X", "Y")),
        given=case.MARKOV,
    ),
    _law(
        "relabelling",
        _COVER + "section 2.1",
        equal(H("Z"), H("X")),
        equal(I("Z", "Y"), I("X", "Y")),
        given=case.RELABELLED,
    ),
    _law(
        "relabelling-of-gini",
        _BREIMAN + "2",
        equal(measure("gini", "Z"), q.GINI),
        given=case.RELABELLED,
    ),
    _law(
        "scaling",
        "The definitions, which use proportions only",
        _unscaled("entropy", "X"),
        _unscaled("mutual_information", "X", "Y"),
        _unscaled("gini", "X"),
    ),
    _law("entropy-is-concave", _COVER + "theorem 2.7.3", ascending(average("entropy"), H("Y"))),
    _law(
        "gain-is-information",
        _QUINLAN,
        equal(gain("X"), I("X", "Y")),
        equal(q.SPLIT_INFORMATION, H("X")),
    ),
    _law("gain-bounds", _QUINLAN, ascending(ZERO, gain("X"), q.SPLIT_INFORMATION)),
    _law("refinement", _QUINLAN, ascending(gain("X"), gain("XZ"))),
    _law(
        "gain-ratio-as-share",
        _QUINLAN,
        equal(q.GAIN_RATIO, I("X", "Y") / H("X")),
        given=case.VARIES,
    ),
    _law("gain-ratio-bounds", _QUINLAN, ascending(ZERO, q.GAIN_RATIO, ONE), given=case.VARIES),
    _law("gini-forms", _BREIMAN + "4", equal(q.GINI, q.MISMATCH, q.NO_MATCH)),
    _law("gini-bounds", _BREIMAN + "4", ascending(ZERO, q.GINI, q.MOST_GINI)),
    _law(
        "gini-is-concave",
        _BREIMAN + "4",
        equal(measure("conditional_gini", "X", "Y"), average("gini")),
        ascending(average("gini"), measure("gini", "Y")),
    ),
    _law(
        "error-below-gini", _BREIMAN + "4", equal(q.ERROR, q.MINORITY), ascending(q.ERROR, q.GINI)
    ),
    _law("variance-about-the-mean", _BREIMAN + "8", equal(q.VARIANCE, q.FROM_MEAN)),
    _law(
        "total-variance",
        "Blitzstein and Hwang, Introduction to Probability, section 9.5",
        equal(q.VARIANCE, average("variance", of_values=True) + q.BETWEEN),
    ),
    _law(
        "median-is-nearest",
        _BREIMAN + "8",
        equal(q.ABSOLUTE_ERROR, q.FROM_MEDIAN, q.LEAST_DISTANCE),
    ),
)

LAWS: Mapping[str, Law] = MappingProxyType({law.name: law for law in _LAWS})
"""Every law, by name."""
