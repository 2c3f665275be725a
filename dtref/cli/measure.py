"""`dtref measure`."""

from typing import Annotated

from typer import Option

from dtref import trees
from dtref.cli.options import AsJson, Digits, ExactForms, TableFile, TableOptions
from dtref.cli.output import emit, emit_json, remark
from dtref.present.survey import measures_json, measures_notes, measures_page
from dtref.present.text import as_text
from dtref.present.words import Style
from dtref.trees.presets import as_rules


def measure(
    source: TableFile,
    columns: TableOptions,
    rules: Annotated[
        str, Option(metavar="NAME", help="With id3, each number is a branch of its own.")
    ] = "c4.5",
    digits: Digits = 4,
    exact: ExactForms = False,
    as_json: AsJson = False,
) -> None:
    """Entropy, Gini, and every measure for each feature.

    A numeric feature is measured at the threshold with the highest gain.

    Example: dtref measure playtennis --exact
    """
    table = columns.read(source)
    found = trees.measure(table, as_rules(rules))
    if as_json:
        remark(*measures_notes(table, found))
        emit_json(measures_json(found))
    else:
        emit(as_text(measures_page(table, found, Style(digits, exact))))
