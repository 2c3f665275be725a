"""`dtref audit`, and the R function that exports a tree for it."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dtref.cli.options import (
    PageOptions,
    RuleOptions,
    StyleOptions,
    TableFile,
    TableOptions,
    read_once,
)
from dtref.cli.output import VERDICT_EXITS, check_outputs, emit, progress_bar
from dtref.errors import InputError
from dtref.formats.document import FORMAT, from_document
from dtref.formats.files import parse_tree_text, read_tree_text
from dtref.formats.models import read_model
from dtref.formats.models.rpart import EXPORT_FUNCTION, target_in
from dtref.oracle import audit as oracle
from dtref.oracle.diagnosis.trees import diagnose_audit
from dtref.present.diagnosis import diagnosis_json, with_diagnosis
from dtref.present.report import report_json, report_page
from dtref.trees import PRESETS, Rules, Table


def audit(
    model: Annotated[
        str,
        Argument(
            metavar="TREE",
            help="A tree document, a nested dict, Weka's printed output, or the JSON of rpart,"
            " XGBoost or LightGBM.",
        ),
    ],
    source: TableFile,
    choice: RuleOptions,
    columns: TableOptions,
    result: PageOptions,
    shown: StyleOptions,
    strict: Annotated[bool, Option("--strict", help="Fail a loss by rounding, too.")] = False,
) -> None:
    """Is this a right tree for this table?

    Each split, stop and leaf is judged exactly, and any tied choice passes. Without --rules, the
    tree's own are used. The exit code is 0 if it conforms, 1 if not, and 3 if that cannot be told.

    Example: dtref audit tree.json playtennis --rules id3
    """
    check_outputs([result.output], [model, source])
    read_once(model, source)
    text = read_tree_text(model)
    tree: object
    if FORMAT in text:  # A tree document may name its target.
        tree = document = from_document(parse_tree_text(text))
        table = columns.read(source, document.target)
    else:
        is_file = model != "-" and Path(model).is_file()  # A pipe is spent.
        tree, table = Path(model) if is_file else text, columns.read(source, target_in(text))
    with progress_bar("Auditing") as progress:
        report = oracle.audit(
            tree, table, _rules(choice, tree, table), strict=strict, progress=progress
        )
    diagnosis = diagnose_audit(report, table)
    result.write(
        lambda: with_diagnosis(report_page(report, shown.style(), table), diagnosis),
        lambda: report_json(report) | diagnosis_json(diagnosis),
    )
    raise typer.Exit(VERDICT_EXITS[report.verdict])


def _rules(choice: RuleOptions, tree: object, table: Table) -> Rules | None:
    """The rules that the options give; `None` leaves them to the tree."""
    if choice.rules:
        return choice.over(Rules())
    if not choice.changes():
        return None
    if own := read_model(tree, table).rules:
        return choice.over(own)
    raise InputError(f"the tree does not state its rules; give --rules {'|'.join(PRESETS)}")


def rpart_export() -> None:
    """Print the R function that saves an rpart model for audit.

    Example: dtref rpart-export > dtref.R
    """
    emit(EXPORT_FUNCTION.strip("\n") + "\n")
