"""The options that several commands share.

A command takes a whole group as one parameter, and `with_option_groups` spreads it out for Typer.
"""

import csv
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import attrs
from attrs import frozen
from typer import Argument, Option

from dtref import datasets
from dtref.cli.output import emit, emit_json
from dtref.errors import InputError
from dtref.formats.settings import changed, parse_settings
from dtref.formats.tables.read import held_out_in, table_in
from dtref.formats.tables.source import Source, open_source
from dtref.present.defaults import default_rules
from dtref.present.html import as_html
from dtref.present.latex import as_latex
from dtref.present.markdown import as_markdown
from dtref.present.page import Page
from dtref.present.text import as_text
from dtref.present.words import Style
from dtref.trees import PRESETS, Rules, Table
from dtref.trees.presets import as_rules


def option(flag: str, metavar: str, help: str) -> Any:
    """An option that takes a value. Its help states the default, if there is one to state."""
    return Option(flag, metavar=metavar, help=help, show_default=False)


TableFile: TypeAlias = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="A CSV, TSV, xlsx, Parquet or ARFF file; - for standard input; or a built-in table:"
        f" {', '.join(datasets.NAMES)}.",
    ),
]
AsJson: TypeAlias = Annotated[bool, Option("--json", help="Print one JSON document.")]
Output: TypeAlias = Annotated[
    Path | None, Option("-o", "--output", metavar="FILE", help="Write to this file.")
]
Digits: TypeAlias = Annotated[
    int, Option("--digits", metavar="N", min=0, max=1000, help="Decimal places to show.")
]
ExactForms: TypeAlias = Annotated[bool, Option("--exact", help="Show closed forms too.")]
Everything: TypeAlias = Annotated[bool, Option("--all", help="Shorten nothing, however long.")]
Levels: TypeAlias = Annotated[
    int | None, Option("--levels", metavar="N", min=1, help="Show so many levels of tests.")
]
Validation: TypeAlias = Annotated[
    str | None, option("--validation", "FILE", "Rows for reduced-error pruning.")
]


@frozen
class FileOptions:
    """How the cells of a file are read."""

    encoding: Annotated[str | None, option("--encoding", "NAME", "Such as utf-8 or gbk.")] = None
    delimiter: Annotated[str | None, option("--delimiter", "CHAR", "Such as ; or tab.")] = None
    missing: Annotated[
        list[str] | None, option("--missing", "A,B", "The cells that mean a missing value.")
    ] = None
    sheet: Annotated[str | None, option("--sheet", "NAME", "The sheet of a workbook.")] = None

    def open(self, source: str, blank_rows: bool = False) -> AbstractContextManager[Source]:
        missing = None if self.missing is None else _items(self.missing)
        return open_source(
            _locate(source), self.encoding, self.delimiter, missing, self.sheet, blank_rows
        )


@frozen
class TableOptions:
    """What each column is for."""

    target: Annotated[
        str | None, option("--target", "NAME", "The column to predict. [default: the last]")
    ] = None
    ignore: Annotated[list[str] | None, option("--ignore", "A,B", "Columns to leave out.")] = None
    categorical: Annotated[
        list[str] | None, option("--categorical", "A,B", "Columns whose numbers are categories.")
    ] = None
    weight: Annotated[str | None, option("--weight", "NAME", "The column of row weights.")] = None
    file: FileOptions = FileOptions()

    def read(self, source: str, usual_target: str | None = None) -> Table:
        ignore = _items(self.ignore)
        if _locate(source) != source and self.ignore != [""]:  # `--ignore ""` keeps every column.
            ignore += datasets.IGNORED[source]
        categorical = _items(self.categorical)
        with self.file.open(source) as file:
            return table_in(file, self.target, ignore, categorical, self.weight, usual_target)

    def read_held_out(self, source: str | None, training: Table) -> Table | None:
        if not source:
            return None
        with self.file.open(source) as file:
            return held_out_in(file, training, self.weight)


def _locate(source: str) -> str:
    """The file that an argument means. A real file comes before a built-in table of its name."""
    built_in = source in datasets.NAMES and not Path(source).is_file()
    return str(datasets.path(source)) if built_in else source


def read_once(*sources: str) -> None:
    if sources.count("-") > 1:
        raise InputError("only one of the tree and the table can come from standard input")


def _items(lists: list[str] | None) -> list[str]:
    """The items of lists such as `A,B`. One that holds a comma goes in double quotes."""
    items = (item for text in lists or () for row in csv.reader(text.splitlines()) for item in row)
    return [item.strip() for item in items if item.strip()]


@frozen
class RuleOptions:
    """A preset, and changes to it."""

    rules: Annotated[str | None, option("--rules", "NAME", f"{', '.join(PRESETS)}.")] = None
    criterion: Annotated[
        str | None,
        option(
            "--criterion",
            "NAME",
            "entropy, gain_ratio, gini, misclassification, squared_error, absolute_error, poisson.",
        ),
    ] = None
    max_depth: Annotated[str | None, option("--max-depth", "N", "The most tests on a path.")] = None
    min_leaf: Annotated[
        str | None, option("--min-leaf", "N", "The fewest rows, or least weight, in a branch.")
    ] = None
    unpruned: Annotated[bool, Option("--unpruned", help="Leave out the rules' pruning.")] = False
    settings: Annotated[
        list[str] | None, option("--set", "KEY=VALUE", "Change any other rule. May be repeated.")
    ] = None

    def changes(self) -> dict[str, Any]:
        named = {key: getattr(self, key) for key in ("criterion", "max_depth", "min_leaf")}
        texts = [f"{key}={value}" for key, value in named.items() if value is not None]
        unpruned = ["pruning=none", "ccp_alpha=none"] if self.unpruned else []
        return parse_settings([*texts, *unpruned, *(self.settings or ())])

    def over(self, fallback: Rules) -> Rules:
        """The named preset, or else the fallback, with the changes made."""
        return changed(fallback if self.rules is None else as_rules(self.rules), self.changes())

    def for_table(self, table: Table) -> tuple[Rules, str | None]:
        """The rules, chosen to suit the table if none are named, and then the reason."""
        task = self.over(Rules()).task if self.rules or "criterion" in self.changes() else None
        fallback, reason = default_rules(table, task)
        rules = self.over(fallback)
        return rules, None if self.rules else reason


@frozen
class StyleOptions:
    digits: Digits = 4
    exact: ExactForms = False
    full: Everything = False

    def style(self) -> Style:
        return Style(self.digits, self.exact, self.full)


_RENDERERS = {"text": as_text, "markdown": as_markdown, "latex": as_latex, "html": as_html}
_SUFFIXES = {".md": "markdown", ".tex": "latex", ".html": "html", ".htm": "html", ".json": "json"}


@frozen
class PageOptions:
    """Where a result goes, and in what form."""

    form: Annotated[
        Literal["text", "markdown", "latex", "html"] | None,
        Option("--format", help="[default: as the name after -o suggests, or text]"),
    ] = None
    output: Output = None
    as_json: AsJson = False

    def write(self, page: Callable[[], Page], document: Callable[[], object]) -> None:
        suffix = self.output.suffix.lower() if self.output else ""
        form = "json" if self.as_json else self.form or _SUFFIXES.get(suffix, "text")
        if form == "json":
            emit_json(document(), self.output)
        else:
            emit(_RENDERERS[form](page()), self.output)

    def __attrs_post_init__(self) -> None:
        suffix = self.output.suffix.lower() if self.output else ""
        if suffix in (".pdf", ".docx", ".png", ".svg"):
            raise InputError(f"-o writes .txt, .md, .tex, .html or .json, but not {suffix}")


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command with each parameter that is a group of options replaced by the options."""

    def spread(taker: Callable[..., Any]) -> list[inspect.Parameter]:
        return [
            part.replace(kind=part.KEYWORD_ONLY)
            for each in inspect.signature(taker).parameters.values()
            for part in (spread(each.annotation) if attrs.has(each.annotation) else [each])
        ]

    def call(taker: Callable[..., Any], given: dict[str, Any]) -> Any:
        wanted = inspect.signature(taker).parameters.items()
        return taker(
            **{
                name: call(each.annotation, given) if attrs.has(each.annotation) else given[name]
                for name, each in wanted
            }
        )

    @wraps(command)
    def gathered(**given: Any) -> None:
        call(command, given)

    options = spread(command)
    gathered.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in options}
    return gathered
