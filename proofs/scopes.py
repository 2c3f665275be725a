"""Which proofs each law has, and what each establishes. It needs neither z3 nor SymPy."""

from attrs import frozen

from dtref.laws import Law
from proofs.certificates import CERTIFICATES

# A shape is the number of values of X, Y and Z.
BY_ALGEBRA = {
    "entropy-as-surprise": (4, 1, 1),
    "chain-rule": (3, 3, 1),
    "chain-rule-of-three": (2, 2, 2),
    "chain-rule-of-information": (2, 2, 2),
    "symmetry": (3, 3, 1),
    "information-from-entropies": (3, 3, 1),
    "information-as-divergence": (2, 3, 1),
    "scaling": (2, 2, 1),
    "gain-is-information": (3, 3, 1),
    "gini-forms": (4, 1, 1),
    "total-variance": (2, 3, 1),
}
BY_SOLVER = {
    "gibbs": (2, 2, 1),
    "gini-bounds": (4, 1, 1),
    "gini-is-concave": (2, 2, 1),
    "error-below-gini": (3, 1, 1),
}
VALUES = (-1, 0, 2)
FACTORS = (2, 3)

_SHANNON = (
    "Shannon's basic inequalities: I(A;B|C) ≥ 0, and so H(A|C) ≥ 0",
    "each measure is its usual sum of joint entropies",
)
_FORMULAS = (
    "the public functions put the shipped formulas together as proofs/symbolic.py does, "
    "which is tested on small tables"
)


@frozen
class Proof:
    """One argument for one law."""

    kind: str
    """`certificate`, `symbolic` or `exhaustive`."""
    scope: str
    assumptions: tuple[str, ...]


def exhausted(law: Law) -> tuple[tuple[tuple[int, int, int], int], ...]:
    """The shapes on which the shipped code is run, each with its largest total count."""
    variables = law.variables
    if "Z" in variables:
        return (((2, 2, 2), 5), ((3, 2, 3), 3)) if "Y" in variables else (((3, 1, 3), 4),)
    if "v" in variables:
        return (((2, 2, 1), 3), ((2, 3, 1), 2)) if "X" in variables else (((1, 3, 1), 4),)
    if "Y" not in variables:
        return tuple(((size, 1, 1), 10) for size in (1, 2, 3, 4))
    return ((2, 2, 1), 9), ((2, 3, 1), 5), ((3, 3, 1), 4)


def proofs_of(law: Law) -> tuple[Proof, ...]:
    """The proofs of a law, the most general first."""
    found = []
    if law.name in CERTIFICATES:
        premises = tuple(
            f"if {premise.text}, then I({a};{b}|{c}) = 0"
            for premise in law.premises
            for a, b, c in premise.vanishing
        )
        scope = "the mathematics, for finite alphabets of any size"
        found.append(Proof("certificate", scope, _SHANNON + premises))
    logarithms = law.name == "gibbs" or any(
        word in name for name in law.measures for word in ("entropy", "information")
    )
    for shapes, tool, lemma in (
        (BY_ALGEBRA, "SymPy", "log(ab) = log a + log b"),
        (BY_SOLVER, "z3", "ln t ≥ 1 − 1/t"),
    ):
        if law.name in shapes:
            size = _size(law, shapes[law.name])
            scope = f"the shipped formulas, for all positive real counts of shape {size}, by {tool}"
            found.append(Proof("symbolic", scope, (_FORMULAS, *[lemma] * logarithms)))
    sizes = "; ".join(f"{_size(law, shape)} up to a total of {n}" for shape, n in exhausted(law))
    sizes += f"; values among {VALUES}" * ("v" in law.variables)
    sizes += f"; k among {FACTORS}" * ("k" in law.variables)
    scope = f"the shipped code, on every table of whole counts of shape {sizes}"
    found.append(Proof("exhaustive", scope, ("dtref.exact compares numbers correctly",)))
    return tuple(found)


def _size(law: Law, shape: tuple[int, int, int]) -> str:
    return " × ".join(str(n) for name, n in zip("XYZ", shape, strict=True) if name in law.variables)
