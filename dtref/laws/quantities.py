"""The notation of the catalogue. Y is the class, and X and Z are features.

`p` runs over the probabilities of X, and `n` is its number of values, whether they occur or not.
"""

from dtref.laws.case import Case
from dtref.laws.terms import Library, Term, applied, measure, occupied, of_shares
from dtref.measures.formulas import Arithmetic, Number


def entropy(variables: str, given: str = "") -> Term:
    """`H(A)`, `H(A,B)` or `H(A|C)`."""
    if given:
        return measure("conditional_entropy", given, variables)
    if len(variables) > 1:
        return measure("joint_entropy", variables[0], variables[1:])
    return measure("entropy", variables)


def mutual(first: str, second: str, given: str = "") -> Term:
    """`I(A;B)` or `I(A;B|C)`."""
    if given:
        return measure("conditional_mutual_information", given, first, second)
    return measure("mutual_information", first, second)


def gain(feature: str) -> Term:
    """The information gain of a split on the feature."""
    return measure("information_gain", feature, "Y")


def _joint_and_product(case: Case, using: Arithmetic) -> tuple[list[Number], list[Number]]:
    return case.table("XY"), [x * y for x in case.table("X") for y in case.table("Y")]


def _two_rows(case: Case, using: Arithmetic) -> list[list[Number]]:
    return case.table("X", "Y")


def _values_and_weights(case: Case, using: Arithmetic) -> tuple[list[Number], list[Number]]:
    return list(case.values), case.table("Y")


def _expectation(values: list[Number], weights: list[Number], using: Arithmetic) -> Number:
    return using.divide(sum(y * w for y, w in zip(values, weights, strict=True)), sum(weights))


def _means_and_weights(case: Case, using: Arithmetic) -> tuple[list[Number], list[Number]]:
    rows = occupied(case)
    return [_expectation(list(case.values), row, using) for row in rows], list(map(sum, rows))


def _distance(case: Case, centre: Number, power: int, using: Arithmetic) -> Number:
    gaps = [abs(y - centre) if power == 1 else (y - centre) ** power for y in case.values]
    return _expectation(gaps, case.table("Y"), using)


def _distance_from(name: str, power: int, text: str, latex: str) -> Term:
    def value(case: Case, library: Library) -> Number:
        centre = library.measure(name)(*_values_and_weights(case, library.using))
        return _distance(case, centre, power, library.using)

    return Term(text, latex, value, "Yv", frozenset({name}))


GINI = measure("gini", "X")
ERROR = measure("misclassification_error", "X")
GAIN_RATIO = measure("gain_ratio", "X", "Y")
SPLIT_INFORMATION = measure("split_information", "X", "Y")

SURPRISE = of_shares(
    "−Σ p·log p", r"-\sum p \log p", lambda ps, using: -using.sum(using.xlog(p, p) for p in ps)
)
LOG_N = of_shares("log n", r"\log n", lambda ps, using: using.xlog(1, len(ps)))
MISMATCH = of_shares("Σ p·(1 − p)", r"\sum p(1 - p)", lambda ps, _: sum(p * (1 - p) for p in ps))
NO_MATCH = of_shares("1 − Σ p²", r"1 - \sum p^2", lambda ps, _: 1 - sum(p * p for p in ps))
MINORITY = of_shares("1 − max p", r"1 - \max p", lambda ps, using: 1 - using.max(ps))
MOST_GINI = of_shares("1 − 1/n", r"1 - \frac{1}{n}", lambda ps, using: 1 - using.divide(1, len(ps)))

FROM_PRODUCT = applied(
    "kl_divergence",
    "D(p(x,y) ‖ p(x)p(y))",
    r"D(p(x,y) \parallel p(x)p(y))",
    "XY",
    _joint_and_product,
)
DIVERGENCE = applied("kl_divergence", "D(p ‖ q)", r"D(p \parallel q)", "XY", _two_rows)
CROSS_ENTROPY = applied("cross_entropy", "H(p, q)", "H(p, q)", "XY", _two_rows)
ENTROPY_OF_P = applied("entropy", "H(p)", "H(p)", "XY", lambda case, _: case.table("X", "Y")[:1])

VARIANCE = applied("variance", "Var(Y)", r"\operatorname{Var}(Y)", "Yv", _values_and_weights)
BETWEEN = applied(
    "variance", "Var(E[Y|X])", r"\operatorname{Var}(E[Y \mid X])", "XYv", _means_and_weights
)
ABSOLUTE_ERROR = applied(
    "absolute_error", "MAE(Y)", r"\operatorname{MAE}(Y)", "Yv", _values_and_weights
)
FROM_MEAN = _distance_from("mean", 2, "E[(Y − mean)²]", r"E[(Y - \text{mean})^2]")
FROM_MEDIAN = _distance_from("median", 1, "E|Y − median|", r"E\lvert Y - \text{median}\rvert")
LEAST_DISTANCE = Term(
    "min over y of E|Y − y|",
    r"\min_y E\lvert Y - y\rvert",
    lambda case, library: min(_distance(case, y, 1, library.using) for y in case.values),
    "Yv",
)
