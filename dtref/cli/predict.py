"""`dtref predict`."""

from typing import Annotated

from typer import Argument, Option

from dtref import trees
from dtref.cli.options import AsJson, FileOptions, Output, TableFile, read_once
from dtref.cli.output import check_outputs, emit, emit_json, remark
from dtref.errors import InputError
from dtref.formats.files import as_tree, parse_tree_text, read_tree_text
from dtref.formats.tables.read import rows_in
from dtref.formats.tables.source import Source
from dtref.present import predictions, words
from dtref.present.page import Page, Paragraph
from dtref.present.text import as_text
from dtref.trees.lazy import routes_of
from dtref.trees.predict import all_channels, cells_of, row_of


def predict(
    model: Annotated[str, Argument(metavar="TREE", help="A tree document or a nested dict.")],
    source: TableFile,
    file: FileOptions,
    shares: Annotated[bool, Option("--shares", help="Add the share of each class.")] = False,
    why: Annotated[bool, Option("--why", help="Show each row's way through the tree.")] = False,
    picked: Annotated[
        list[int] | None,
        Option("--row", metavar="N", help="Only this row, counting from 1. May be repeated."),
    ] = None,
    digits: Annotated[
        int | None, Option(metavar="N", min=0, max=1000, help="Round to so many places.")
    ] = None,
    output: Output = None,
    as_json: AsJson = False,
) -> None:
    """A prediction for each row, as CSV.

    Columns are matched by name, and read as they were in training.

    Example: dtref predict tree.json playtennis --why --row 1
    """
    check_outputs([output], [model, source])
    read_once(model, source)
    data = parse_tree_text(read_tree_text(model))
    tree = as_tree(data)
    with file.open(source, blank_rows=True) as opened:
        tree = tree if tree.features else _with_bands(tree, data, opened)
        columns = rows_in(opened, tree)
    answers = trees.predict(tree, columns)
    reading = f"{words.counted(len(answers), 'row')}; {'; '.join(words.kinds(columns.values()))}"
    for number in picked or ():
        if not 1 <= number <= len(answers):
            raise InputError(f"there is no row {number}: the rows are 1 to {len(answers)}")
    rows = [number - 1 for number in picked] if picked else range(len(answers))
    answers = [answers[row] for row in rows]
    parts = list(map(trees.class_shares(tree, columns).__getitem__, rows)) if shares else None

    values = {}
    if why:
        channels = all_channels(tree, routes_of(tree))
        cells = cells_of(tree, columns, channels)
        values = {row: row_of(cells, channels, row) for row in rows}
    if as_json:
        paths = {"paths": [predictions.why_json(tree, values[row]) for row in rows]} if why else {}
        emit_json({**predictions.predictions_json(tree, answers, parts), **paths}, output)
    elif why:
        places = 4 if digits is None else digits
        ways = (predictions.why_blocks(tree, values[r], f"Row {r + 1}", places) for r in rows)
        emit(as_text(Page("", [Paragraph(reading), *(b for way in ways for b in way)])), output)
    else:
        remark(reading)
        emit(predictions.predictions_csv(tree, answers, parts, digits), output)


def _with_bands(tree: trees.Tree, data: object, file: Source) -> trees.Tree:
    """In a nested dict, keys such as "<=30" are categories if the file's column holds them."""
    cut = frozenset(n.test.feature for n in tree.nodes if isinstance(n.test, trees.Cut))
    if (as_words := as_tree(data, cut)) == tree:
        return tree
    columns = rows_in(file, as_words)
    tests = (node.test for node in as_words.nodes if isinstance(node.test, trees.Groups))
    held = (
        t.feature for t in tests if any(t.branch(v) is not None for v in columns[t.feature].labels)
    )
    return as_tree(data, frozenset(held))
