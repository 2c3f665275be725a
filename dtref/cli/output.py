"""Standard output, standard error, files and the progress bar."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from itertools import combinations
from pathlib import Path
from typing import TextIO

from dtref.errors import InputError
from dtref.formats.files import write_whole
from dtref.present.page import visible
from dtref.trees.grow import Progress

QUIET_SECONDS = 0.5
"""How long a job runs before its progress is shown."""


class Exit(IntEnum):
    DONE = 0
    WRONG = 1
    BAD_INPUT = 2
    INCONCLUSIVE = 3
    INTERRUPTED = 130


VERDICT_EXITS = {"conforms": Exit.DONE, "faulty": Exit.WRONG, "inconclusive": Exit.INCONCLUSIVE}


def emit(text: str, path: Path | None = None) -> None:
    """Write a result to a file, or else to standard output."""
    if path is None or str(path) == "-":
        _write(sys.stdout, text)
    else:
        write_whole(path, text.encode(errors="backslashreplace"))


def emit_json(document: object, path: Path | None = None) -> None:
    emit(json.dumps(document, indent=2, allow_nan=False) + "\n", path)


def remark(*lines: str) -> None:
    """Tell the person something that is no part of the result."""
    _write(sys.stderr, "".join(f"{visible(line)}\n" for line in lines))


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Python flushes again at exit.
        if not isinstance(error, BrokenPipeError):  # A reader may leave; the verdict stands.
            raise InputError(f"cannot write the output: {error.strerror}") from None


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work is done, to write over an input or where no file can go."""
    paths = [path for path in outputs if path is not None and str(path) != "-"]
    sources = [Path(source) for source in inputs if source is not None and os.path.isfile(source)]
    for path in paths:
        if os.path.isdir(path):
            raise InputError(f"cannot write {path}: it is a folder")
        if not os.path.isdir(path.parent):
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        if os.path.isfile(path) and any(map(path.samefile, sources)):
            raise InputError(f"{path} is an input of this command; write to another file")
    for one, other in combinations(paths, 2):
        if one.resolve() == other.resolve():
            raise InputError(f"two outputs would both be written to {one}")


@contextmanager
def progress_bar(title: str) -> Iterator[Progress | None]:
    """A function that takes the share done. It draws only on a terminal, and only for long jobs."""
    if not sys.stderr.isatty():
        yield None
        return
    started = time.monotonic()
    bars: list[Progress] = []

    def advance(share: float) -> None:
        if not bars and time.monotonic() - started >= QUIET_SECONDS:
            from rich import console, progress

            bar = progress.Progress(console=console.Console(stderr=True), transient=True)
            task = bar.add_task(title, total=1, completed=share)  # type: ignore[arg-type]
            stack.enter_context(bar)
            bars.append(lambda done: bar.update(task, completed=done))
        for show in bars:
            show(share)

    with ExitStack() as stack:
        yield advance
