"""Exact judgements of one node: its split, or its stopping."""

from fractions import Fraction
from typing import Any, TypeAlias

from attrs import evolve, frozen

from dtref.columns import Array, Label
from dtref.exact import Exact, Rational
from dtref.exact.logsum import lift
from dtref.exact.real import approximate
from dtref.oracle.audit.partitions import as_candidate, same_rows
from dtref.oracle.audit.report import Finding, Severity
from dtref.trees import SKLEARN, Decision, Rules, Sample
from dtref.trees.criteria import CRITERIA, Impurity, difference
from dtref.trees.decide import contest, decide, passes_guard
from dtref.trees.limits import GUARD_SLACK, gain_floor
from dtref.trees.screen import decide_best, decide_quickly
from dtref.trees.splits import Split
from dtref.trees.tree import Test

Ties: TypeAlias = tuple[Test | Label, ...]
"""A node is right, and these are all its right answers."""
Judgement: TypeAlias = Finding | Ties

_MUST_STOP = {
    "pure": "its rows all have the same target",
    "max_depth": "it is at the greatest depth allowed",
    "min_split_rows": "it has too few rows to split",
    "no_split": "no allowed test divides its rows",
    "no_gain": "no split gains enough",
}


def rounding_bound(rules: Rules) -> Fraction:
    """A shortfall up to this times the node's impurity is rounding."""
    return Fraction(1, 10**4 if rules.target_precision == "float32" else 10**9)


def score_name(rules: Rules) -> str:
    named = {"entropy": "information gain", "gain_ratio": "gain ratio"}
    return named.get(rules.criterion, f"fall in {CRITERIA[rules.criterion].name}")


@frozen(eq=False)
class Hearing:
    """One node's rows under one set of rules, with the decision that the rules come to."""

    place: int
    sample: Sample
    rules: Rules
    decision: Decision
    slack: Impurity
    """The most gain that rounding may cost here."""

    @staticmethod
    def of(place: int, sample: Sample, rules: Rules, screen: bool = True) -> "Hearing":
        """One that has each feature's best splits, unless the best of all are enough."""
        if screen and not rules.compares_features:
            brief = Hearing.brief(place, sample, rules)
            if brief.decision.best:
                return brief
        slack = rounding_bound(rules) * CRITERIA[rules.criterion].of(sample.tally(rules.task))
        within = approximate(slack) if rules.compares_features else 0
        decision = decide_quickly(sample, rules, within) if screen else decide(sample, rules)
        return Hearing(place, sample, rules, decision, slack)

    @staticmethod
    def brief(place: int, sample: Sample, rules: Rules, screen: bool = True) -> "Hearing":
        """One that has only the best splits, which is enough to judge a stop."""
        decision = decide_best(sample, rules) if screen else decide(sample, rules)
        return Hearing(place, sample, rules, decision, rounding_bound(rules) * decision.impurity)

    def finding(
        self, kind: Any, severity: Severity, reason: str, own: Split | None = None
    ) -> Finding:
        """A finding that compares a split, or no split, with the best."""
        best = self.decision.best
        score: Exact | None = own.score if own else 0 if kind == "early-stop" else None
        top = best[0].score if best else None
        return Finding(
            self.place,
            kind,
            severity,
            reason,
            best=tuple(split.test for split in best),
            measure=score_name(self.rules),
            score=score,
            best_score=top,
            shortfall=None if score is None or top is None else difference(top, score),
            splits=(own, best[0] if best else None),
        )

    def severity(self, lost: Impurity) -> Severity:
        """How grave it is to be off by so much gain."""
        return "rounding" if lost <= self.slack else "wrong"

    @property
    def floor(self) -> Rational | None:
        """The gain at which the rules turn from stopping to splitting, if there is one."""
        if self.rules.min_gain is None and not self.rules.min_decrease:
            return None
        return Fraction(gain_floor(self.sample.weight, self.sample.table, self.rules))


def judge_stop(hearing: Hearing) -> Judgement:
    """May this node be a leaf?"""
    decision, floor, rules = hearing.decision, hearing.floor, hearing.rules
    if decision.stop:
        return ()
    gain = min(split.gain for split in decision.best)
    counted = rules.criterion == "gini" and hearing.sample.table.unit == 1
    fragile = floor is None and rules.min_impurity == SKLEARN.min_impurity and not counted
    if fragile and gain <= hearing.slack:
        reason = "the rules split it for no gain, but the program stops if that rounds below zero"
        return hearing.finding("early-stop", "convention", reason)
    severity = "wrong" if floor is None else hearing.severity(gain - floor)
    reason = "it is a leaf, but the rules split it"
    return hearing.finding("early-stop", severity, reason + ", even for no gain" * (gain == 0))


def judge_split(hearing: Hearing, feature: str, branches: Array) -> Judgement:
    """Is a test of this feature, which sends the rows down these branches, one of the best?"""
    sample, rules, decision = hearing.sample, hearing.rules, hearing.decision
    in_floats = rules.target_precision != "exact"
    if decision.stop in ("pure", "max_depth", "min_split_rows"):
        # Unless it rests on whole numbers, an impurity in floats need not come to zero.
        whole = rules.task == "classification" and sample.table.unit == 1
        noise = decision.stop == "pure" and in_floats and not whole
        reason = f"it is split, but {_MUST_STOP[decision.stop]}"
        return hearing.finding("late-stop", "rounding" if noise else "wrong", reason)

    tied = tuple(split.test for split in decision.best)
    if any(same_rows(sample, best, feature, branches) for best in tied):
        return tied
    column = sample.table.column(feature)
    test = as_candidate(sample, column, branches, rules)
    if isinstance(test, str):
        lenient = evolve(rules, min_leaf=rules.min_leaf * (1 - rounding_bound(rules)))
        nearly = not isinstance(as_candidate(sample, column, branches, lenient), str)
        return hearing.finding("illegal-split", "rounding" if nearly else "wrong", test)

    (own,) = contest(sample, column, rules, (test,)).candidates
    lost = _gain_lost(hearing, own)
    if lost is not None:
        reason = "another split scores higher"
        found = hearing.finding("suboptimal-split", hearing.severity(lost), reason, own)
        return (
            found
            if decision.best and own.score < decision.best[0].score
            else _within_feature(hearing, found, own)
        )
    floor = hearing.floor
    if floor is not None and (own.gain < floor or own.gain == rules.min_gain):
        severity = hearing.severity(floor - own.gain) if floor or in_floats else "wrong"
        return hearing.finding(
            "late-stop", severity, f"it is split, but {_MUST_STOP['no_gain']}", own
        )
    if not decision.best and floor is None:
        return hearing.finding(
            "late-stop", "wrong", f"it is split, but {_MUST_STOP['no_gain']}", own
        )
    return (*tied, test)


def _gain_lost(hearing: Hearing, own: Split) -> Impurity | None:
    """How much more a split would have to gain to be among the best; `None` if it is."""
    rules, decision = hearing.rules, hearing.decision
    running = [c for c in decision.contests if c.nominees]
    needs: list[Impurity] = [c.nominees[0].gain for c in running if c.feature == own.test.feature]
    if rules.average_guard:
        if decision.average is None:
            return decision.impurity
        running = [c for c in running if passes_guard(c.nominees[0], decision.average)]
        needs.append(decision.average - GUARD_SLACK + rules.tolerance)
    if own.information is None:
        needs += [c.nominees[0].gain for c in running]
    elif running:

        def beaten_by(slack: Impurity) -> Exact:
            """The highest ratio that is sure to stand, when gains this close count as tied."""
            close = (
                [s for s in c.candidates if s.gain + slack >= c.nominees[0].gain] for c in running
            )
            return max(min(split.score for split in splits) for splits in close)

        if difference(beaten_by(rules.tolerance), own.score) > rules.tolerance:
            lenient = lift(own.gain + hearing.slack) / own.information
            near = (
                difference(beaten_by(rules.tolerance + hearing.slack), lenient) <= rules.tolerance
            )
            needs.append(
                own.gain + rules.tolerance + (hearing.slack if near else decision.impurity)
            )
    lost = max(needs, default=own.gain) - own.gain - rules.tolerance
    return lost if lost > 0 else None


def _within_feature(hearing: Hearing, found: Finding, own: Split) -> Finding:
    """Word the finding for a split whose score is high enough, but whose gain is not."""
    decision = hearing.decision
    rivals = [c.nominees for c in decision.contests if c.feature == own.test.feature and c.nominees]
    if rivals and rivals[0][0].gain > own.gain + hearing.rules.tolerance:
        reason, top = "another split of the same feature gains more", rivals[0][0].gain
        found = evolve(
            found, best=tuple(split.test for split in rivals[0]), splits=(own, rivals[0][0])
        )
    elif decision.average is not None and not passes_guard(own, decision.average):
        reason, top = "its gain is below the average gain", decision.average
    else:
        return found
    name = (
        score_name(evolve(hearing.rules, criterion="entropy")) if own.information else found.measure
    )
    return evolve(
        found, reason=reason, measure=name, score=own.gain, best_score=top, shortfall=top - own.gain
    )
