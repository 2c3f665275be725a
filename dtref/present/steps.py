"""The working at one node, written out."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from attrs import frozen

from dtref.exact import Exact
from dtref.present import formulas
from dtref.present.chart import threshold_chart
from dtref.present.formulas import EQUALS, MINUS, OVER, PLUS, TIMES, number, result, series, share
from dtref.present.page import (
    Block,
    Grid,
    Heading,
    Line,
    Lines,
    Math,
    Paragraph,
    Pictures,
    glued,
)
from dtref.present.words import (
    MOST_LISTED,
    Style,
    amount,
    answer,
    class_counts,
    condition,
    counted,
    figure,
    label,
    listed,
    question,
    route,
)
from dtref.present.working import Working
from dtref.trees import Cut, Rules
from dtref.trees.criteria import CRITERIA, difference
from dtref.trees.decide import Contest, passes_guard
from dtref.trees.sample import Tally
from dtref.trees.splits import Split

MOST_ROWS, WIDEST_ROW = 24, 120
"""The largest table that is shown whole."""
MOST_FEATURES, LEADERS = 10, 3
"""With more features than the first, only so many leaders are worked out."""
MOST_CHARTS = 36
"""The root has a chart for each numeric feature, up to this many; other nodes, for the leaders."""

_SYMBOLS = {
    "entropy": "H",
    "gain_ratio": "H",
    "gini": "Gini",
    "misclassification": "Error",
    "squared_error": "Var",
    "absolute_error": "MAE",
    "poisson": "Deviance",
}


@frozen
class NodeWriter:
    """Writes one node's part of a solution."""

    working: Working
    style: Style

    @property
    def rules(self) -> Rules:
        return self.working.rules

    @property
    def gain_name(self) -> str:
        return "Gain" if _SYMBOLS[self.rules.criterion] == "H" else "Decrease"

    @property
    def score_name(self) -> str:
        if self.rules.criterion in ("entropy", "gain_ratio"):
            return "information gain" if self.rules.criterion == "entropy" else "gain ratio"
        return f"decrease in {CRITERIA[self.rules.criterion].name}"

    def symbol(self, given: str = "") -> str:
        target = self.working.sample.table.target.name
        return f"{_SYMBOLS[self.rules.criterion]}({target}{' | ' * bool(given)}{given})"

    def figure(self, value: Exact | None) -> str:
        return figure(value, self.style.digits)

    def summary(self, tally: Tally) -> str:
        """The classes in some rows, or the number that they would predict."""
        if not tally.weight:
            return "none"
        if self.rules.task == "classification":
            return class_counts(tally.values, tally.counts, self.style.digits)
        name = "median" if self.rules.criterion == "absolute_error" else "mean"
        return f"{name} {amount(formulas.centre(tally, self.rules), self.style.digits)}"

    def blocks(self) -> Iterator[Block]:
        working, decision = self.working, self.working.decision
        yield Heading(f"Node {working.place}: {route(working.path)}", 2, f"node-{working.place}")
        yield from self.rows()
        held = f"{counted(decision.tally.weight, 'row')} ({self.summary(decision.tally)})."
        impurity = formulas.worked_impurity(decision.tally, self.rules, self.style)
        yield Lines([held, [self.symbol(), EQUALS, impurity]] if decision.tally.weight else [held])

        contests = decision.contests
        if len(contests) > MOST_FEATURES and not self.style.full:
            winners = {split.test.feature for split in decision.best[:1]}
            ranked = sorted(contests, key=lambda c: working.entry(c).score, reverse=True)
            contests = tuple(sorted(ranked, key=lambda c: c.feature not in winners)[:LEADERS])
            yield Paragraph(
                f"Of {len(ranked):,} features, the {LEADERS} best are worked out below."
            )
        for contest in contests:
            yield from self.feature(contest)
        if contests:
            yield Heading("The choice", 3)
            everything = decision.contests[: None if self.style.full else MOST_CHARTS]
            yield from self.charts(contests if working.place else everything)
            yield from self.comparison()
        yield Paragraph(self.choice() if working.node.test else self.leaf())

    def rows(self) -> Iterator[Block]:
        """A short table's rows, without the columns that the way here has used up."""
        sample, table = self.working.sample, self.working.sample.table
        small = len(sample) <= MOST_ROWS and len(table.features) <= MOST_FEATURES
        if not small or not len(sample):
            return
        spent = {
            test.feature
            for test, branch in self.working.path
            if not isinstance(test, Cut)
            and len(test.groups[branch]) + (test.missing == branch) == 1
        }
        columns = [*(column for column in table.features if column.name not in spent), table.target]
        weighted = bool((sample.weights != sample.unit).any())
        rows = tuple(
            (
                str(row + 1),
                *(label(column.value(column.codes[row])) for column in columns),
                *[amount(Fraction(weight, sample.unit), self.style.digits)] * weighted,
            )
            for row, weight in sorted(
                zip(sample.rows.tolist(), sample.weights.tolist(), strict=True)
            )
        )
        header = ("Row", *(column.name for column in columns), *["Weight"] * weighted)
        if max(len("  ".join(row)) for row in rows) <= WIDEST_ROW:
            yield Grid(header, rows, "r" + "l" * (len(header) - 1))

    def feature(self, contest: Contest) -> Iterator[Block]:
        split = self.working.entry(contest)
        yield Heading(contest.feature, 3)
        yield from self.candidates(contest, split)

        known = self.working.decision.tally.weight - split.unknown
        branches = list(enumerate(split.branches))
        rows = tuple(
            (
                answer(split.test, branch).removeprefix("= "),
                share(tally.weight, known, self.style),
                self.summary(tally),
                formulas.worked_impurity(tally, self.rules, self.style),
            )
            for branch, tally in branches[: None if self.style.full else MOST_ROWS]
        )
        held = "Classes" if self.rules.task == "classification" else "Centre"
        yield Grid(("Branch", "Share", held, _SYMBOLS[self.rules.criterion]), rows, "llll")
        if more := len(branches) - len(rows):
            yield Lines([f"… and {counted(more, 'more branch', 'more branches')}"])
        yield Lines(self.scoring(split))

    def candidates(self, contest: Contest, best: Split) -> Iterator[Block]:
        """The thresholds or groupings that a feature offers."""
        splits, cuts = self.working.candidates(contest), len(self.working.cuts(contest.feature))
        count = cuts or len(splits)
        if count == 1:
            return
        offered = counted(count, "candidate threshold" if cuts else "grouping")
        offered = offered if cuts or self.working.complete else "many groupings"
        leaders = [split for split in splits if split.gain == best.gain]
        tie = f", tied with {len(leaders) - 1:,} more" if len(leaders) > 1 else ""
        yield Lines([f"Of {offered}, the best is {question(best.test)}{tie}."])
        if self.working.complete and (len(splits) <= MOST_ROWS or self.style.full):
            rows = tuple(
                (
                    question(split.test),
                    *map(self.summary, self.sides(split)),
                    self.figure(split.after),
                    self.figure(split.gain),
                    "best" * (split.gain == best.gain),
                )
                for split in splits
            )
            after = f"{_SYMBOLS[self.rules.criterion]} after"
            marked = frozenset(place for place, row in enumerate(rows) if row[-1])
            yield Grid(
                ("Test", "If so", "If not", after, self.gain_name, ""), rows, "lllrrl", marked
            )

    @staticmethod
    def sides(split: Split) -> tuple[Tally, ...]:
        """The two branches, starting with the one that `question` names."""
        return split.branches[:: -1 if question(split.test) == condition(split.test, 1) else 1]

    def scoring(self, split: Split) -> Iterator[Line]:
        """From the branches to the score."""
        style, name = self.style, question(split.test)
        whole = self.working.decision.tally.weight
        known, impurity = whole - split.unknown, CRITERIA[self.rules.criterion].of
        terms = [
            glued(share(tally.weight, known, style), TIMES, number(impurity(tally), style))
            for tally in split.branches
        ]
        by_value = name == split.test.feature
        yield [
            self.symbol(name) if by_value else f"{_SYMBOLS[self.rules.criterion]} after the split",
            EQUALS,
            series(terms, PLUS, style),
            EQUALS,
            result(split.after, style),
        ]

        gain = glued(number(split.before, style), MINUS, number(split.after, style))
        if split.unknown:
            lacking = f"{counted(split.unknown, 'row')} without a value; for the others, "
            yield [lacking, self.symbol(), EQUALS, result(split.before, style)]
            gain = glued(share(known, whole, style), TIMES, formulas.bracketed(gain))
        if split.penalty:
            cuts = len(self.working.cuts(split.test.feature))
            charge = Math(f"log₂({cuts})", rf"\log_2({cuts})")
            paid = result(split.penalty, style)
            yield [
                "Charge for the thresholds",
                EQUALS,
                charge,
                OVER,
                number(whole, style),
                EQUALS,
                paid,
            ]
            gain = glued(gain, MINUS, number(split.penalty, style))
        yield [f"{self.gain_name}({name})", EQUALS, gain, EQUALS, result(split.gain, style)]

        if split.information is not None:
            sizes = [*(tally.weight for tally in split.branches), split.unknown]
            spread = formulas.entropy_terms(sizes, style)
            yield [f"SplitInfo({name})", EQUALS, spread, EQUALS, result(split.information, style)]
            ratio = glued(number(split.gain, style), OVER, number(split.information, style))
            yield [f"GainRatio({name})", EQUALS, ratio, EQUALS, result(split.score, style)]

    def charts(self, contests: tuple[Contest, ...]) -> Iterator[Block]:
        def draw() -> Iterator[str]:
            for contest in numeric:
                best, splits = self.working.entry(contest), self.working.curve(contest)
                if len(splits) > 1 and best in splits:
                    yield threshold_chart(splits, best, self.gain_name, self.style.digits)

        if numeric := [c for c in contests if isinstance(c.candidates[0].test, Cut)]:
            yield Pictures(draw)

    def standing(self, contest: Contest) -> str:
        """Whether a feature wins or is out of the running; nothing if it merely loses."""
        decision, split = self.working.decision, self.working.entry(contest)
        if split in decision.best:
            if self.working.node.test is None:
                return "best"
            return "chosen" if split.test == self.working.node.test else "tied"
        if not contest.nominees:
            return "out: no gain"
        if self.rules.average_guard and not passes_guard(split, decision.average):
            return "out: below average"
        return ""

    def comparison(self) -> Iterator[Block]:
        decision, ratio = self.working.decision, self.rules.criterion == "gain_ratio"

        def row(contest: Contest) -> tuple[str, ...]:
            split = self.working.entry(contest)
            numbers: list[Any] = [
                split.after,
                split.gain,
                *[split.information, split.score] * ratio,
            ]
            return (question(split.test), *map(self.figure, numbers), self.standing(contest))

        contests = list(decision.contests)
        if len(contests) > MOST_FEATURES:
            contests.sort(key=lambda contest: self.working.entry(contest).score, reverse=True)
        rows = tuple(map(row, contests[: None if self.style.full else MOST_LISTED]))
        after = f"{_SYMBOLS[self.rules.criterion]} after"
        header = ("Test", after, self.gain_name, *["Split info", "Gain ratio"] * ratio, "")
        marked = frozenset(n for n, cells in enumerate(rows) if cells[-1] in ("chosen", "tied"))
        yield Grid(header, rows, "l" + "r" * (len(header) - 2) + "l", marked)
        if more := len(contests) - len(rows):
            yield Lines([f"… and {counted(more, 'more feature')}"])
        if decision.average is not None:
            average = result(decision.average, self.style)
            yield Paragraph(
                ["Only features that reach the average gain compete. It is ", average, "."]
            )

    def choice(self) -> Line:
        """The winner, and by how much it wins or with what it ties."""
        winner, *tied = self.working.decision.best
        score = result(winner.score, self.style)
        line: list[Line] = [f"Split on {question(winner.test)}: its {self.score_name}, ", score]
        if tied:
            others = listed((question(split.test) for split in tied), between="; ")
            exactly = all(split.score == winner.score for split in tied)
            line.append(
                f", {'ties exactly' if exactly else 'counts as tied'} with {others}. Any of these"
                f" {len(tied) + 1:,} splits is right. A tie goes to the earlier column, then to its"
                " first candidate."
            )
        else:
            rivals = [
                self.working.entry(c)
                for c in self.working.decision.contests
                if not self.standing(c)
            ]
            out = any(self.standing(c).startswith("out") for c in self.working.decision.contests)
            line.append(", is the highest" + " of those in the running" * out)
            if second := max(rivals, key=lambda split: split.score, default=None):
                lead = result(difference(winner.score, second.score), self.style)
                line += [f", ahead of {question(second.test)} by ", lead]
            line.append(".")
        if winner.gain == 0:
            line.append(" It gains nothing, but the rules take it: a split below it may gain.")
        return line

    def leaf(self) -> str:
        """Why a leaf is one, and what it predicts."""
        tally, rules, said = self.working.decision.tally, self.rules, self.working.node.prediction
        if not tally.weight:
            return (
                f"A leaf, since no row comes here. It predicts as its parent does: {label(said)}."
            )
        one = "class" if rules.task == "classification" else "target value"
        limited = rules.min_leaf > 1 or rules.min_leaf_rows > 1 or rules.min_gap > 0
        reasons = {
            "pure": f"all its rows have the same {one}"
            if self.working.decision.impurity == 0
            else f"its impurity is at most {self.figure(rules.min_impurity)}",
            "max_depth": f"it lies at the greatest depth allowed, {rules.max_depth}",
            "min_split_rows": f"it has fewer than {rules.min_split_rows} rows",
            "no_split": "no feature divides its rows" + " within the limits on a branch" * limited,
            "no_gain": "no split gains enough",
            None: f"a split this deep would make more than {rules.max_leaves} leaves",
        }
        why = f"A leaf, since {reasons[self.working.decision.stop]}."
        if rules.task == "regression":
            return f"{why} It predicts the {self.summary(tally)}."
        most = [
            v for v, c in zip(tally.values, tally.counts, strict=True) if c == max(tally.counts)
        ]
        if len(most) > 1:
            tie = f"{listed(map(label, most))} tie as the commonest class, and any is right"
            return f"{why} It predicts {label(said)}: {tie}."
        commonest = ", the commonest class" * (max(tally.counts) < tally.weight)
        return f"{why} It predicts {label(said)}{commonest}."
