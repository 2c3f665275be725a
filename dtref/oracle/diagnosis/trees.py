"""The diagnosis of trees: the simplest suspect under which every one of them is right."""

import time
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np
from attrs import evolve, frozen
from toolz import unique

from dtref.errors import InputError, Undecided
from dtref.formats.settings import describe_rules
from dtref.oracle.audit import Report, audit
from dtref.oracle.diagnosis.habits import Habits
from dtref.oracle.diagnosis.scene import Scene, scenes
from dtref.oracle.diagnosis.suspect import Suspect
from dtref.oracle.diagnosis.suspects import Extent, suspects
from dtref.trees import Cut, Rules, Table, Tree

MOST_NAMED = 3
QUICK_ROWS = 300
_STOPS = ("max_depth", "max_leaves", "min_split_rows", "min_gain", "min_decrease", "min_impurity")
MOST_COMBINED = 12
"""How many suspects that each explain some failures are tried in twos and threes."""


@frozen
class Cause:
    """Something that explains every answer seen."""

    text: str
    options: str = ""
    """If it is a legitimate convention: the options under which the answers are right."""


@frozen
class Diagnosis:
    causes: tuple[Cause, ...] = ()
    """The likeliest first. There are several when the answers seen cannot tell them apart."""
    finished: bool = True
    """Whether there was time to try every suspect."""

    def __str__(self) -> str:
        if self.causes:
            return self.causes[0].text
        return "no known cause fits" if self.finished else "no cause was found in the time allowed"


@frozen(eq=False)
class Sighting:
    """A tree that a program grew."""

    tree: Tree
    table: Table
    rules: Rules
    ok: bool = False


class _OutOfTime(Exception):
    pass


def diagnose(seen: Sequence[Sighting], rules: Rules, seconds: float = 60) -> Diagnosis:
    """What explains all the trees, the right ones too. The options are relative to `rules`.

    >>> from dtref.trees import CART, Node
    >>> xor = Table.of([[0, 0], [0, 1], [1, 0], [1, 1]], list("nyyn"))
    >>> diagnose([Sighting(Tree((Node(prediction="n"),)), xor, CART)], CART).causes[0]
    Cause(text='it stops at zero gain', options='--rules cart --set min_gain=0')
    """
    trial = _Trial(seen, time.monotonic() + seconds)
    found: list[Suspect] = []
    try:
        with np.errstate(all="ignore"):
            found.extend(islice(trial.fitting(rules), MOST_NAMED))
    except _OutOfTime:
        trial.complete = False
    causes = (_cause(suspect, rules) for suspect in found)
    return Diagnosis(tuple(unique(causes, lambda c: c.options or c.text)), trial.complete)


def diagnose_audit(report: Report, table: Table, seconds: float = 3) -> Diagnosis | None:
    """What explains a faulty tree; `None` if its splits, stops and leaves have no fault.

    One tree is little evidence, so several causes may fit. On a large table the time may run out.
    """
    if all(f.severity != "wrong" or f.kind == "stored-value" for f in report.findings):
        return None
    return diagnose([Sighting(report.tree, table, report.rules)], report.rules, seconds)


def _cause(suspect: Suspect, rules: Rules) -> Cause:
    if not suspect.legitimate:
        return Cause(suspect.text)
    name, settings = describe_rules(suspect.rules(rules))
    return Cause(suspect.text, " ".join(["--rules", name, *(f"--set {s}" for s in settings)]))


class _Trial:
    """Suspects against sightings. A sighting that clears one suspect is tried first on the next."""

    def __init__(self, seen: Sequence[Sighting], deadline: float) -> None:
        self._seen = sorted(seen, key=lambda sighting: (sighting.ok, len(sighting.table)))
        self._failures = [sighting for sighting in self._seen if not sighting.ok]
        self._deadline = deadline
        self.complete = True
        self._scenes: dict[
            tuple[Sighting, Rules], tuple[list[Scene | None], Iterator[Scene | None]]
        ] = {}

    def fitting(self, rules: Rules) -> Iterator[Suspect]:
        known = suspects(rules, self._extent())
        one = self._failures[0]
        report = audit(one.tree, one.table, one.rules)
        if report.ok:  # Its fault lies beyond tree and rules.
            return
        if len(one.table) > QUICK_ROWS and {f.kind for f in report.findings} == {"early-stop"}:
            known.sort(key=lambda s: (*_STOPS, s.family).index(s.family))  # Time may run out.
        # Habits are judged in floats. They can explain nothing that floats cannot see.
        faithful = Suspect("", habits=(("gives_up", False),))  # The default: no habit at all.
        if all(self._explains(faithful, failure) for failure in self._failures):
            known = [suspect for suspect in known if not suspect.habits]
        families: set[str] = set()
        for suspect in known:
            if (suspect.family or suspect.text) not in families and self._explains_all(suspect):
                families |= {suspect.family or suspect.text}
                yield suspect
        # Two causes can be made to fit almost any one tree.
        if families or len(self._failures) < 3:
            return
        sample = self._failures[:: 1 + len(self._failures) // 10]
        shares = {s: sum(self._explains(s, failure) for failure in sample) for s in known}
        partial = sorted(filter(shares.get, known), key=lambda s: -shares[s])
        likely = list(islice(unique(partial, lambda s: s.family or s.text), MOST_COMBINED))
        for size in (2, 3):
            for first, *others in combinations(sorted(likely, key=known.index), size):
                both = sum(others, first)
                if len(dict(both.habits)) == len(both.habits) and self._explains_all(both):
                    yield both
                    return

    def _explains_all(self, suspect: Suspect) -> bool:
        for place, sighting in enumerate(self._seen):
            if not self._explains(suspect, sighting):
                self._seen.insert(0, self._seen.pop(place))
                return False
        return True

    def _explains(self, suspect: Suspect, sighting: Sighting) -> bool:
        self._look_at_clock()
        try:
            rules, table = suspect.rules(sighting.rules), suspect.table(sighting.table)
            if suspect.habits:
                habits = Habits(**dict(suspect.habits))
                walk = self._walk(sighting, table, rules)
                return all(scene is not None and habits.would_make(scene) for scene in walk)
            if rules == sighting.rules and (table is sighting.table or table == sighting.table):
                return sighting.ok
            if len(table) > QUICK_ROWS and not self._is_worth_an_audit(sighting, table, rules):
                return False
            return audit(sighting.tree, table, rules, progress=lambda _: self._look_at_clock()).ok
        except (InputError, Undecided):  # The suspect cannot apply to these rules or this table.
            return False

    def _is_worth_an_audit(self, sighting: Sighting, table: Table, rules: Rules) -> bool:
        """Under rules that are far off, one level of an exact audit can take minutes."""
        limits = {name: getattr(rules, name) for name in _STOPS}
        if table is sighting.table and evolve(sighting.rules, **limits) == rules:
            return True
        cuts = any(isinstance(node.test, Cut) for node in sighting.tree.nodes)
        if cuts and rules.numbers == "multiway":
            return False
        if rules.criterion in ("absolute_error", "poisson") or rules.mdl or rules.average_guard:
            self.complete &= len(table) <= 4 * QUICK_ROWS  # Floats do not model these.
            return len(table) <= 4 * QUICK_ROWS
        return all(s and Habits().would_make(s) for s in self._walk(sighting, table, rules))

    def _walk(self, sighting: Sighting, table: Table, rules: Rules) -> Iterator[Scene | None]:
        """The scenes, made once and only as far as any suspect gets."""
        fresh: list[Scene | None] = []
        made, rest = fresh, scenes(sighting.tree, table, rules)
        if table is sighting.table:
            made, rest = self._scenes.setdefault((sighting, rules), (made, rest))
        for scene in made:
            self._look_at_clock()
            yield scene
        try:
            for scene in rest:
                made.append(scene)
                self._look_at_clock()
                yield scene
        except InputError:
            made.append(None)
            raise

    def _look_at_clock(self) -> None:
        if time.monotonic() > self._deadline:
            raise _OutOfTime

    def _extent(self) -> Extent:
        rows: dict[bool, list[int]] = {True: [], False: []}
        for sighting in self._seen:
            try:
                for scene in filter(None, self._walk(sighting, sighting.table, sighting.rules)):
                    if scene.node.test or scene.parent:
                        rows[scene.node.test is None].append(len(scene.sample))
            except InputError:
                continue
        return Extent(
            max(sighting.tree.depth for sighting in self._seen),
            max(sighting.tree.leaf_count for sighting in self._seen),
            min(rows[False], default=2),
            min(rows[True], default=1),
        )
