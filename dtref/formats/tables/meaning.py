"""What the cells of a column mean: numbers, categories or missing values."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence, Set
from functools import cached_property
from itertools import compress
from typing import Literal, TypeAlias

import numpy as np
from attrs import frozen
from toolz import groupby

from dtref.columns import Column
from dtref.errors import InputError
from dtref.formats.tables.numerals import Mark, is_numeral, non_numbers, numbers, shows_mark
from dtref.formats.tables.sheet import Texts, as_argument, shown

Reading: TypeAlias = Literal["detect", "numbers", "words", "either", "codes"]
"""How to read a column. `either` is numbers if all its values are, and else words, unquestioned.
So is `codes`, except that it is words if that keeps two spellings such as 1.1 and 1.10 apart."""

MISSING = frozenset({"", "?"})
MISSING_NUMBERS = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "null"})
"""Missing among numbers, in any letter case. Among words they are categories."""
FEW = 12
"""The most different numbers in a column such as 2, 4, more."""

_PLACEHOLDER = re.compile(r"\W+|#.*|[-+]?inf(inity)?|unknown|missing|error|n\.[ad]\.", re.I)
_BAND = re.compile(r"\d*+[ -]?(or )?more|many|\d++\+|[<>≤≥]=? ?\d++", re.I)
_AMOUNT = re.compile(r"[-+(]?[$€£¥₹]\s?-?[\d.,]+\)?|[-+]?[\d.,]+\s?[%$€£¥₹]")
_QUANTITY = re.compile(r"[-+]?[\d.,]+\s?([^\d\s.,]{1,6})")


@frozen(eq=False)
class Notation:
    """How one file writes its values."""

    columns: Collection[Texts]
    missing: Set[str] | None = None
    """The spellings of a missing value, if the user gave them."""
    semicolons: bool = False

    @cached_property
    def marks(self) -> set[Mark]:
        """The decimal marks that some number in the file shows beyond doubt."""
        both: tuple[Mark, ...] = (".", ",")
        return {mark for mark in both if any(shows_mark(c, mark) for c in self.columns)}


def interpret(column: Texts, notation: Notation, reading: Reading, *, spelt: bool) -> Column:
    """The column's values. If `spelt`, numbers keep their spelling, to serve as class labels."""
    absent = MISSING if notation.missing is None else {"", *notation.missing}
    if reading == "words":
        return as_words(column, absent)
    others: dict[Mark, set[str]] = {".": non_numbers(column, ".")}
    if "," in column.lines:
        others[","] = non_numbers(column, ",")
    mark = min(others, key=lambda mark: len(others[mark]))
    gaps = {w for w in others[mark] if notation.missing is None and w.lower() in MISSING_NUMBERS}
    words = others[mark] - absent - gaps
    if words and reading == "numbers":
        raise InputError(
            f"{column.first(words)} is not a number, as this column's values must be;"
            " correct it, or pass it to --missing"
        )
    if words or (gaps and reading != "numbers" and others[mark].issuperset(column.texts)):
        if reading == "detect":
            _check_categories(column, absent | gaps, words, mark)
        return as_words(column, absent)
    if others.get(",") == others["."] or ("." in column.lines and "," in notation.marks):
        mark = _settled_mark(column, notation, mark, absent | gaps)
    found = as_numbers(column, absent | gaps, mark, spelt=spelt)
    if reading == "codes" and len(found.levels) < len(set(column.texts) - absent - gaps):
        return as_words(column, absent | gaps)
    return found


def as_words(column: Texts, absent: Set[str]) -> Column:
    levels = sorted(set(column.texts) - absent)
    place = {text: code for code, text in enumerate(levels)}
    codes = np.array([place.get(text, len(levels)) for text in column.texts], np.int32)
    return Column(column.name, "categorical", np.array(levels, object), codes.take(column.codes))


def as_numbers(column: Texts, absent: Set[str], mark: Mark, *, spelt: bool) -> Column:
    known = ~np.fromiter(map(absent.__contains__, column.texts), bool, len(column.texts))
    numerals = column.texts if known.all() else list(compress(column.texts, known.tolist()))
    levels, places = numbers(numerals, mark, column)
    codes = np.full(len(known), len(levels), np.int32)
    codes[known] = places
    spellings = _spellings(numerals, places.tolist()) if spelt else None
    return Column(column.name, "numeric", levels, codes.take(column.codes), spellings)


def _spellings(numerals: Sequence[str], places: Sequence[int]) -> tuple[str, ...]:
    """The shortest spelling of each level, so that the order of the rows does not matter."""
    best: dict[int, str] = {}
    for place, text in zip(places, numerals, strict=True):
        if (len(text), text) < (len(held := best.setdefault(place, text)), held):
            best[place] = text
    return tuple(best[place] for place in range(len(best)))


def _settled_mark(column: Texts, notation: Notation, fitting: Mark, absent: Set[str]) -> Mark:
    """The mark of a column such as 1,234, where it may be decimal or separate thousands."""
    doubtful = [t for t in column.texts if t not in absent and ("," in t or "." in t)]
    if not doubtful or shows_mark(column, fitting):
        return fitting
    marks = notation.marks or ({","} if notation.semicolons else set())
    if "," in doubtful[0] and marks == {","}:
        return ","
    raise InputError(
        f"{column.first(doubtful)} may be a decimal or a number of thousands;"
        " remove the thousands separators, or write one more decimal place"
    )


def _check_categories(column: Texts, absent: Set[str], words: Set[str], mark: Mark) -> None:
    """Refuse a column that is more likely numbers, or categories, with a slip in it."""
    keep = f"pass --categorical {as_argument(column.name)} if its values are categories as written"
    counts: Counter[str] = Counter()
    for text, size in zip(column.texts, np.bincount(column.codes).tolist(), strict=True):
        if text not in absent:
            counts[text] += size
    if words and all(map(is_numeral, words)):
        raise InputError(
            f"{column.first(words)} does not use the decimal mark {mark!r} as the others do;"
            f" use one mark throughout, or {keep}"
        )
    if _are_amounts(words):
        raise InputError(
            f"{column.first(words)} is a number with a unit; write plain numbers, or {keep}"
        )
    if strays := _strays(counts, words):
        raise InputError(
            f"{column.first(strays)} is a word among numbers; correct it, delete the row if it"
            f" gives units, pass the word to --missing if it means no value, or {keep}"
        )
    for variants in groupby(_folded, sorted(words)).values():
        if len(variants) > 1:
            usual, rare, *_ = sorted(variants, key=lambda text: -counts[text])
            raise InputError(
                f"{column.first([rare])} differs from {shown(usual)} only in letter case or"
                f" spacing; spell them alike, or {keep}"
            )


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _are_amounts(words: Set[str]) -> bool:
    """Whether all are sums of money or percentages, or many are numbers with one unit."""
    if len(words) > FEW and all(map(_QUANTITY.fullmatch, words)):
        return len({_QUANTITY.sub(r"\1", word) for word in words}) == 1
    return bool(words) and all(map(_AMOUNT.fullmatch, words))


def _strays(counts: Counter[str], words: Set[str]) -> Set[str]:
    """The words that are out of place beside the column's numbers."""
    sizes = [size for text, size in counts.items() if text not in words]
    if not sizes:
        return set()
    if all(map(_PLACEHOLDER.fullmatch, words)):
        return words
    if len(words) >= len(sizes) and counts.total() > 2 * sum(sizes):
        return set()  # Words, of which a few happen to be numbers.
    if len(sizes) <= FEW and all(map(_BAND.fullmatch, words)):
        return set()
    if len(sizes) > min(FEW, max(3, sum(sizes) // 2)):
        return words
    regular = max(2, sum(sizes) // (10 * len(sizes)))
    return {word for word in words if counts[word] < regular or _PLACEHOLDER.fullmatch(word)}
