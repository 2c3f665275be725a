"""The commands on tables and trees."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

import dtref
from dtref.cli.options import (
    AsJson,
    Digits,
    FileOptions,
    Output,
    RuleOptions,
    StyleOptions,
    TableFile,
    TableOptions,
    locate,
)
from dtref.cli.output import VERDICT_EXITS, check_outputs, emit, emit_json, progress_bar
from dtref.formats.files import document_text
from dtref.present import outline, predictions, report, survey, words
from dtref.present.text import as_text

TreeFile = Annotated[str, Argument(metavar="TREE", help="A tree file.")]


def measure(
    source: TableFile, columns: TableOptions, shown: StyleOptions, as_json: AsJson = False
) -> None:
    """Every measure for each feature."""
    table = columns.read(source)
    found = dtref.measure(table)
    if as_json:
        emit_json(survey.measures_json(found))
    else:
        emit(as_text(survey.measures_page(table, found, shown.style())))


def fit(
    source: TableFile,
    choice: RuleOptions,
    columns: TableOptions,
    output: Output = None,
    as_json: AsJson = False,
    digits: Digits = 4,
) -> None:
    """Grow a tree."""
    check_outputs([output], [source])
    table = columns.read(source)
    rules, named = choice.for_table(table)
    with progress_bar("Growing") as progress:
        tree = dtref.fit(table, rules, progress=progress)
    if output:
        emit(document_text(tree), output)
    text = f"{words.reading(table)}\n{named}\n\n{outline.to_text(tree, digits=digits)}\n"
    emit(document_text(tree) if as_json else text)


def predict(model: TreeFile, source: TableFile, file: FileOptions, as_json: AsJson = False) -> None:
    """A prediction for each row."""
    tree = dtref.load(model)
    answers = dtref.predict(tree, dtref.read_rows(locate(source), tree, **file.keywords()))
    if as_json:
        emit_json(predictions.predictions_json(tree, answers, None))
    else:
        emit(predictions.predictions_csv(tree, answers, None, None))


def audit(
    model: TreeFile,
    source: TableFile,
    choice: RuleOptions,
    columns: TableOptions,
    shown: StyleOptions,
    as_json: AsJson = False,
) -> None:
    """Is this a right tree for this table?"""
    table = columns.read(source)
    found = dtref.audit(Path(model), table, choice.over(dtref.CART) if choice.rules else None)
    if as_json:
        emit_json(report.report_json(found))
    else:
        emit(as_text(report.report_page(found, shown.style(), [words.reading(table)])))
    raise typer.Exit(VERDICT_EXITS[found.verdict])
