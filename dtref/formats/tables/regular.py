"""Splitting a large CSV file with arrays. It gives what `csv` would, or says that it is unsure."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from attrs import frozen

from dtref.columns import Array
from dtref.formats.tables.sheet import MAX_CELL, Texts, check_size

_BYTES_AT_ONCE = 1 << 17
_KEYS_AT_ONCE = 1 << 14
_WORD = 8
_MOST_WORDS = 4
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_WORD + 1)], np.uint64)
_QUOTED = re.compile(r' *+"((?:[^"]++|"")*+)" *+')
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


def split_regular(
    data: bytes, delimiter: str, header_row: int, names: Sequence[str]
) -> list[Texts] | None:
    """The cells below the header, if each line has one for each name and no quote hides a break."""
    start, stop = 0, len(data)
    for _ in range(header_row):
        start = data.index(b"\n", start) + 1
    while stop > start and data[stop - 2] == ord("\n"):
        stop -= 1
    if start == stop or delimiter == " " or not delimiter.isascii():
        return None
    blocks: list[_Block] = []
    height = 0
    while start < stop:
        end = data.index(b"\n", min(start + _BYTES_AT_ONCE, stop - 1)) + 1
        if (block := _block(data[start:end], delimiter, len(names))) is None:
            return None
        blocks.append(block)
        start, height = end, height + block.words.shape[1]
        check_size(height, len(names))
    rows, sheet = np.arange(height, dtype=np.int32) + header_row + 1, []
    for place, name in enumerate(names):
        texts, codes = _distinct_cells(blocks, place)
        if (unquoted := _unquoted(texts)) is None:
            return None
        sheet.append(Texts(name, unquoted, codes, rows))
    return sheet


@frozen(eq=False)
class _Block:
    """Some rows. Eight bytes of a cell are one integer, padded with zeros, which text never has."""

    words: Array
    """The first eight bytes of each cell, with a line for each column."""
    rest: Mapping[int, Array | list[bytes]]
    """For a column with longer cells: more lines of words or, if too long for that, each cell."""

    def lines(self, place: int) -> Array:
        first = self.words[place : place + 1]
        return np.vstack([first, self.rest[place]]) if place in self.rest else first

    def cells(self, place: int) -> list[bytes]:
        rest = self.rest.get(place)
        return rest if isinstance(rest, list) else _spelt(self.lines(place)).split(b"\n")


def _block(piece: bytes, delimiter: str, width: int) -> _Block | None:
    every = np.frombuffer(piece, np.uint8)
    breaks = every == ord("\n")
    ends = np.flatnonzero(breaks | (every == ord(delimiter)))
    height = int(np.count_nonzero(breaks))
    if len(ends) != height * width or not breaks[ends[width - 1 :: width]].all():
        return None
    starts = np.append(0, ends[:-1] + 1)
    lengths = ends - starts
    padded = piece + bytes(_WORD * (_MOST_WORDS + 1))
    word_at = np.ndarray(len(padded) - _WORD, "<u8", padded, strides=(1,))

    def words(starts: Array, lengths: Array) -> Array:
        found: Array = word_at[starts]
        found &= _MASKS.take(lengths, mode="clip")
        return found

    rest: dict[int, Array | list[bytes]] = {}
    for place in np.unique(np.flatnonzero(lengths > _WORD) % width).tolist():
        firsts, sizes = starts[place::width], lengths[place::width]
        if (longest := sizes.max()) > MAX_CELL:
            return None
        if longest > _WORD * _MOST_WORDS:
            spans = map(slice, firsts.tolist(), (firsts + sizes).tolist())
            rest[place] = list(map(piece.__getitem__, spans))
        else:
            offsets = np.arange(_WORD, longest, _WORD)[:, None]
            rest[place] = words(firsts + offsets, sizes - offsets)
    return _Block(words(starts, lengths).reshape(height, width).T.copy(), rest)


def _distinct_cells(blocks: Sequence[_Block], place: int) -> tuple[list[str], Array]:
    """The different cells of a column, and each row's place among them."""
    if any(isinstance(block.rest.get(place), list) for block in blocks):
        seen: dict[bytes, int] = {}
        places = [seen.setdefault(cell, len(seen)) for b in blocks for cell in b.cells(place)]
        return b"\n".join(seen).decode().split("\n"), np.array(places, np.int32)
    parts = [block.lines(place) for block in blocks]
    lines = np.zeros((max(map(len, parts)), sum(part.shape[1] for part in parts)), np.uint64)
    start = 0
    for part in parts:
        lines[: len(part), start : start + part.shape[1]] = part
        start += part.shape[1]
    distinct, codes = _numbered(lines[0])
    spelling = distinct[None]
    for line in lines[1:]:
        words, more = _numbered(line)
        pairs, codes = _numbered((codes.astype(np.int64) << 32 | more).view(np.uint64))
        spelling = np.vstack([spelling[:, pairs >> 32], words[pairs & 0xFFFFFFFF]])
    return _spelt(spelling).decode().split("\n"), codes


def _spelt(lines: Array) -> bytes:
    """The cells whose words these are, with line feeds between them."""
    ended = np.vstack([lines, np.full(lines.shape[1], ord("\n"), np.uint64)])
    return ended.T.astype("<u8").tobytes().translate(None, b"\0")[:-1]


def _numbered(keys: Array) -> tuple[Array, Array]:
    """The distinct keys and each one's place among them: by hashing, or else by search."""
    ascending = np.sort(keys)
    distinct = ascending[np.append(True, ascending[1:] != ascending[:-1])]
    if 4 * len(distinct) > len(keys):
        return distinct, np.unique(keys, return_inverse=True)[1].astype(np.int32)
    bits = len(distinct).bit_length() + 4

    def slots(keys: Array) -> Array:
        return (keys * _SCATTER >> np.uint64(64 - bits)).view(np.int64)

    table = np.zeros(1 << bits, np.int32)
    table[slots(distinct)] = np.arange(len(distinct))
    places = np.empty(len(keys), np.int32)
    for start in range(0, len(keys), _KEYS_AT_ONCE):
        some = keys[start : start + _KEYS_AT_ONCE]
        found = table.take(slots(some))
        wrong = np.flatnonzero(distinct.take(found) != some)
        found[wrong] = distinct.searchsorted(some.take(wrong))
        places[start : start + _KEYS_AT_ONCE] = found
    return distinct, places


def _unquoted(texts: list[str]) -> list[str] | None:
    if '"' not in "".join(texts):
        return texts
    cells = []
    for text in texts:
        if quoted := _QUOTED.fullmatch(text):
            cells.append(quoted[1].replace('""', '"'))
        elif text.lstrip(" ").startswith('"'):
            return None
        else:
            cells.append(text)
    return cells
