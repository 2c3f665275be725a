"""Running a law on symbols, through the shipped formulas, for one shape of table."""

from functools import reduce
from itertools import chain
from math import prod

import sympy
import z3

from dtref.laws import Case, Library
from dtref.measures import formulas
from dtref.measures.counts import column_totals, row_totals
from proofs.exhaustive import nested


def library(using):
    """The measures over any arithmetic: the shipped totals, each divided by its weight."""

    def average(formula, rows):
        totals = using.sum(formula(row, sum(row), using) for row in rows)
        return using.divide(totals, sum(row_totals(rows)))

    def information(layers):
        terms = (formulas.information_terms(t, row_totals(t), column_totals(t)) for t in layers)
        total = using.sum(using.xlog(c, n) for n, c in chain(*terms))
        return using.divide(total, sum(row_totals(chain(*layers))))

    def entropy(rows):
        return average(formulas.total_entropy, rows)

    def divergence(p, q):
        shares = ([using.divide(count, sum(side)) for count in side] for side in (p, q))
        return formulas.divergence(zip(*shares, strict=True), using)

    def variance(values, weights):
        sums = [sum(w * y**k for y, w in zip(values, weights, strict=True)) for k in (1, 2)]
        return using.divide(formulas.total_squared_error(sums, sum(weights), using), sum(weights))

    measures = {
        "entropy": lambda counts: entropy([counts]),
        "joint_entropy": lambda rows: entropy([list(chain(*rows))]),
        "conditional_entropy": entropy,
        "mutual_information": lambda rows: information([rows]),
        "conditional_mutual_information": information,
        "information_gain": lambda rows: entropy([column_totals(rows)]) - entropy(rows),
        "split_information": lambda rows: entropy([row_totals(rows)]),
        "kl_divergence": divergence,
        "gini": lambda counts: average(formulas.total_gini, [counts]),
        "conditional_gini": lambda rows: average(formulas.total_gini, rows),
        "misclassification_error": lambda counts: average(formulas.total_misclassified, [counts]),
        "variance": variance,
    }
    return Library(measures.__getitem__, using)


def _general_case(shape, symbol):
    counts = [symbol(f"c{place}") for place in range(prod(shape))]
    values = tuple(symbol(f"y{place}") for place in range(shape[1]))
    return Case(nested(counts, shape), values, symbol("k"))


def _logarithm(argument):
    """A sum with one unknown for the logarithm of each irreducible factor."""
    factors = sympy.factor(argument).as_powers_dict()
    return sum(power * sympy.Symbol(f"log({f})") for f, power in factors.items() if f != 1)


def proved_by_algebra(law, shape):
    """Whether the law is all equations, each between sides whose difference expands to 0."""
    using = formulas.Arithmetic(
        sum, None, lambda a, b: sympy.S(a) / b, lambda x, y: x * _logarithm(y)
    )
    case, measures = _general_case(shape, sympy.Symbol), library(using)
    for claim in law.statement:
        first, *others = (term.value(case, measures) for term in claim.terms)
        gaps = (sympy.numer(sympy.together(first - other)) for other in others)
        if claim.relation != "=" or claim.exactly_when or any(gap.expand() != 0 for gap in gaps):
            return False
    return True


def solver_verdict(law, shape):
    """`unsat` if no positive counts break the law, `sat` if some may. Premises go unused."""
    if any(claim.exactly_when for claim in law.statement):
        return z3.unknown
    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=120_000)

    def xlog(x, y):  # In nats; the unit is a positive factor common to every logarithm.
        logarithm = z3.FreshReal()
        solver.add(y * logarithm >= y - 1)
        return x * logarithm

    def largest(numbers):
        return reduce(lambda a, b: z3.If(a > b, a, b), numbers)

    using = formulas.Arithmetic(sum, largest, lambda a, b: (z3.RealVal(0) + a) / b, xlog)
    case = _general_case(shape, z3.Real)
    solver.add(*(count > 0 for count in case.table("XYZ")))
    links = [link for claim in law.statement for link in claim.links(case, library(using))]
    solver.add(z3.Not(z3.And(links)))
    return solver.check()
