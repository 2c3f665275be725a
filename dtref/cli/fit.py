"""`dtref fit`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from dtref import trees
from dtref.cli.options import (
    AsJson,
    Digits,
    Everything,
    Levels,
    RuleOptions,
    TableFile,
    TableOptions,
    Validation,
)
from dtref.cli.output import check_outputs, emit, emit_json, progress_bar, remark
from dtref.errors import InputError
from dtref.formats.files import document_text, write_whole
from dtref.present import picture, pruning, words
from dtref.present.defaults import rules_line
from dtref.present.outline import to_if_then, to_text
from dtref.present.page import Block, Page, Paragraph, Verbatim
from dtref.present.text import as_text

MOST_LINES = 400

_PAINTERS: dict[str, Any] = {
    ".svg": picture.to_svg,
    ".png": picture.to_png,
    ".dot": picture.to_dot,
    ".gv": picture.to_dot,
}


def fit(
    source: TableFile,
    choice: RuleOptions,
    columns: TableOptions,
    validation: Validation = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Save the tree document.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the tree: .svg, .png or .dot.")
    ] = None,
    form: Annotated[
        Literal["text", "rules", "dot"],
        Option("--format", help="Print an outline, if-then rules, or DOT."),
    ] = "text",
    node: Annotated[int, Option(metavar="N", help="Show and draw from this node down.")] = 0,
    levels: Levels = None,
    full: Everything = False,
    alphas: Annotated[
        bool, Option("--alphas", help="List each ccp_alpha at which pruning changes the tree.")
    ] = False,
    digits: Digits = 4,
    as_json: AsJson = False,
) -> None:
    """Grow a tree, and print, save or draw it.

    Example: dtref fit playtennis --rules cart -o tree.json --plot tree.svg
    """
    check_outputs([output, plot], [source, validation])
    if plot and plot.suffix.lower() not in _PAINTERS:
        raise InputError(f"--plot takes a name that ends in .svg, .png or .dot, not {plot}")
    if alphas and (output or plot or validation):
        raise InputError("--alphas gives no single tree, so it takes no -o, --plot or --validation")
    table = columns.read(source)
    rules, reason = choice.for_table(table)
    opening: list[Block] = [Paragraph(words.reading(table))]
    if alphas:
        path = trees.pruning_path(table, rules)
        page = [*opening, Paragraph(rules_line(rules, reason)), pruning.path_grid(path, digits)]
        return emit_json(pruning.path_json(path)) if as_json else emit(as_text(Page("", page)))

    held_back = columns.read_held_out(validation, table)
    with progress_bar("Growing") as progress:
        tree = trees.fit(table, rules, validation=held_back, progress=progress)
    part: dict[str, Any] = {"node": node, "levels": levels, "digits": digits}
    uncut = full or levels is not None
    named, notes = rules_line(tree.rules or rules, reason), words.tree_notes(table, tree)

    if as_json or form == "dot" or str(output) == "-":
        text = (
            picture.to_dot(tree, **part) if form == "dot" and not as_json else document_text(tree)
        )
        remark(*[named] * bool(reason), *notes)
    else:
        if form == "rules":
            shown = to_if_then(tree, digits=digits)
        else:
            shown = to_text(tree, most=None if uncut else MOST_LINES, **part)
            if not uncut and len(tree.nodes) > MOST_LINES:
                notes.append("Ask for more of the tree with --node N, --levels N or --all.")
        closing = map(Paragraph, [words.size(tree), *notes])
        text = as_text(Page("", [*opening, Paragraph(named), Verbatim(shown), *closing]))

    if plot:
        drawn = _PAINTERS[plot.suffix.lower()](tree, **part, **({"most": None} if uncut else {}))
        write_whole(plot, drawn if isinstance(drawn, bytes) else drawn.encode())
    if output and str(output) != "-":
        emit(document_text(tree), output)
    return emit(text)
