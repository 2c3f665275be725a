"""Splitting a large CSV file with arrays. It gives what `csv` would, or says that it is unsure."""

import re
from collections.abc import Sequence

import numpy as np

from dtref.columns import Array
from dtref.formats.tables.sheet import MAX_CELL, Texts, check_size

_BYTES_AT_ONCE = 1 << 19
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
    if start == stop or len(data) < _WORD or not "\t" <= delimiter <= "~":
        return None
    if delimiter == " " or (ends := _cell_ends(data, start, stop, delimiter, len(names))) is None:
        return None
    rows = np.arange(ends.shape[1], dtype=np.int32) + header_row + 1
    before, sheet = np.append(start - 1, ends[-1, :-1]), []
    for name, line in zip(names, ends, strict=True):
        after = line.astype(np.intp)
        texts, codes = _distinct_cells(data, before + 1, after)
        if max(map(len, texts)) > MAX_CELL or (unquoted := _unquoted(texts)) is None:
            return None
        sheet.append(Texts(name, unquoted, codes, rows))
        before = after
    return sheet


def _cell_ends(data: bytes, start: int, stop: int, delimiter: str, width: int) -> Array | None:
    """Where each cell ends, with a line for each column."""
    every, blocks, size = np.frombuffer(data, np.uint8), [], 0
    while start < stop:
        end = data.index(b"\n", min(start + _BYTES_AT_ONCE, stop - 1)) + 1
        piece = every[start:end]
        breaks = piece == ord("\n")
        ends = np.flatnonzero(breaks | (piece == ord(delimiter)))
        height = int(np.count_nonzero(breaks))
        if len(ends) != height * width or not breaks[ends[width - 1 :: width]].all():
            return None
        check_size(size := size + height, width)
        blocks.append((ends + start).reshape(height, width).T.astype(np.uint32, order="C"))
        start = end
    return np.concatenate(blocks, axis=1)


def _distinct_cells(data: bytes, starts: Array, ends: Array) -> tuple[list[str], Array]:
    """The different cells of a column, and each row's place among them."""
    lengths = ends - starts
    longest = int(lengths.max())
    if longest > _WORD * _MOST_WORDS:
        seen: dict[bytes, int] = {}
        cells = map(data.__getitem__, map(slice, starts.tolist(), ends.tolist()))
        codes = np.array([seen.setdefault(cell, len(seen)) for cell in cells], np.int32)
        return b"\n".join(seen).decode().split("\n"), codes
    # Eight bytes at a time are one integer. Text has no zero byte, so zeros can pad them.
    words = [
        _words_at(data, starts + offset) & _MASKS.take(lengths - offset, mode="clip")
        for offset in range(0, longest or 1, _WORD)
    ]
    codes = _numbered(words[0])
    for word in words[1:]:
        codes = _numbered(
            codes.astype(np.uint64) << np.uint64(32) | _numbered(word).view(np.uint32)
        )
    examples = np.empty(codes.max() + 1, np.intp)
    examples[codes] = np.arange(len(codes))
    padded = [word.take(examples) for word in words] + [np.full(len(examples), 10, np.uint64)]
    lines = np.stack(padded, axis=1).astype("<u8").tobytes().translate(None, b"\0")
    return lines.decode().split("\n")[:-1], codes


def _words_at(data: bytes, places: Array) -> Array:
    """The eight bytes from each of these ascending places, with zeros past the end."""
    last = len(data) - _WORD
    words: Array = np.ndarray(last + 1, "<u8", data, strides=(1,))[np.minimum(places, last)]
    late = places.searchsorted(last)
    words[late:] >>= (8 * (places[late:] - last)).astype(np.uint64)
    return words


def _numbered(keys: Array) -> Array:
    """The place of each key among the distinct ones: by hashing, and by search where that fails."""
    ascending = np.sort(keys)
    distinct = ascending[np.append(True, ascending[1:] != ascending[:-1])]
    if 4 * len(distinct) > len(keys):
        return np.unique(keys, return_inverse=True)[1].astype(np.int32)
    bits = len(distinct).bit_length() + 4
    table = np.zeros(1 << bits, np.int32)
    table[(distinct * _SCATTER >> np.uint64(64 - bits)).view(np.int64)] = np.arange(len(distinct))
    places: Array = table.take((keys * _SCATTER >> np.uint64(64 - bits)).view(np.int64))
    wrong = np.flatnonzero(distinct.take(places) != keys)
    places[wrong] = distinct.searchsorted(keys.take(wrong))
    return places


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
