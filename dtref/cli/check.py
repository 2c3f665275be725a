"""The commands that check a program. Each imports what it needs, so that the others start fast."""

import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from attrs import asdict, frozen
from typer import Argument, Option

from dtref.cli.options import AsJson, RuleOptions, StyleOptions, option
from dtref.cli.output import VERDICT_EXITS, check_outputs, emit, emit_json, progress_bar, remark
from dtref.errors import InputError
from dtref.present.text import as_text
from dtref.trees import CART

FAILURE_FILE = Path("dtref-failure.json")


@frozen
class SearchOptions:
    seed: Annotated[int | None, option("--seed", "N", "Selects the cases. [default: 0]")] = None
    cases: Annotated[int | None, option("--cases", "N", "Tables to draw. [default: 1500]")] = None
    seconds: Annotated[float | None, option("--seconds", "S", "Search this long instead.")] = None
    extreme: Annotated[
        bool, Option("--extreme", help="Add adjacent floats, overflow and huge counts.")
    ] = False
    base: Annotated[str | None, option("--base", "B", "Of the measures: 2, e or 10.")] = None
    tolerance: Annotated[
        float | None, option("--tolerance", "T", "Of the measures. [default: 1e-10]")
    ] = None

    def given(self) -> dict[str, Any]:
        base = int(self.base) if self.base in ("2", "10") else self.base
        values = asdict(self) | {"base": base}
        return {name: value for name, value in values.items() if value is not None}


@frozen
class CheckFiles:
    replay: Annotated[Path | None, option("--replay", "FILE", "Ask only its failures.")] = None
    save: Annotated[
        Path | None,
        option("--save", "FILE", f"Write the JSON report. [default, on failure: {FAILURE_FILE}]"),
    ] = None
    junit: Annotated[Path | None, option("--junit", "FILE", "Write a JUnit report.")] = None
    known: Annotated[Path | None, option("--known", "FILE", "Allow these failures.")] = None
    save_known: Annotated[
        Path | None, option("--save-known", "FILE", "List all that fails, for --known.")
    ] = None


def check(
    command: Annotated[
        list[str], Argument(metavar="-- COMMAND...", help="The harness and its arguments.")
    ],
    choice: RuleOptions,
    search: SearchOptions,
    files: CheckFiles,
    shown: StyleOptions,
    timeout: Annotated[
        float, Option("--timeout", metavar="S", help="The longest wait for one answer.")
    ] = 5,
    as_json: AsJson = False,
) -> None:
    """Is this a right program? `dtref harness` prints one to start from."""
    from dtref.oracle.check.files import read_known, read_replay
    from dtref.oracle.check.plan import Plan
    from dtref.oracle.check.process import Harness
    from dtref.oracle.check.run import run
    from dtref.present.check import check_json, check_junit, check_page

    if not 0 < timeout < float("inf"):
        raise InputError("the timeout must be a number of seconds above 0")
    check_outputs([files.save, files.junit], [files.replay, files.known, *command])
    check_outputs([files.save, files.junit, files.save_known], command)
    replay, recorded = read_replay(files.replay) if files.replay else (None, {})
    recorded["rules"] = choice.over(recorded.get("rules", CART))
    plan = Plan(
        **recorded | search.given(),
        known=read_known(files.known) if files.known else frozenset(),
        thorough=files.save_known is not None,
    )
    with (
        _ending_on_signals(),
        _scratch_for_hypothesis(),
        Harness(command, timeout) as harness,
        progress_bar("Checking") as bar,
    ):
        result = run(harness, plan, replay, bar)

    saved = files.save or files.replay
    if files.save:
        emit_json(check_json(result), files.save)
    elif result.failures and not (saved or as_json):
        try:
            emit_json(check_json(result), FAILURE_FILE)
            saved = FAILURE_FILE
        except InputError as error:  # The verdict matters more.
            remark(f"dtref: {error}")
    if files.junit:
        emit(check_junit(result), files.junit)
    if files.save_known and result.verdict != "inconclusive":
        emit("".join(f"{name}\n" for name in result.failing), files.save_known)
    if as_json:
        emit_json(check_json(result))
    else:
        again = shlex.join(["dtref", "check", "--replay", str(saved), "--", *command])
        emit(as_text(check_page(result, shown.style(), again if saved else "")))
    raise typer.Exit(VERDICT_EXITS[result.verdict])


@contextmanager
def _ending_on_signals() -> Iterator[None]:
    """Leave by an exception, so that the harness is ended too."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = [signal.signal(n, lambda number, _: sys.exit(128 + number)) for n in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


@contextmanager
def _scratch_for_hypothesis() -> Iterator[None]:
    """It would otherwise leave a cache in the user's folder."""
    from hypothesis.configuration import set_hypothesis_home_dir

    with TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


def vectors(
    folder: Annotated[Path, Argument(metavar="DIR", help="It is made if need be.")],
    as_json: AsJson = False,
) -> None:
    """Write the conformance vectors, with their answers and a schema."""
    from dtref.oracle.check.export import SCHEMA, write_vectors

    counts = write_vectors(folder)
    if as_json:
        emit_json({"vectors": sum(counts.values()), "files": counts, "schema": SCHEMA})
    else:
        emit(f"Wrote {sum(counts.values())} vectors to {folder}: {', '.join([*counts, SCHEMA])}\n")


def harness(
    language: Annotated[
        str, Argument(metavar="LANGUAGE", help="python, javascript or rust.")
    ] = "python",
) -> None:
    """Print a working harness for check, to put your own code in."""
    from dtref.oracle.check.files import starter

    emit(starter(language))
