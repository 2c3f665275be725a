"""`dtref explain`."""

from typing import Annotated

from attrs import asdict, evolve
from typer import Option

from dtref.cli.options import (
    Levels,
    PageOptions,
    RuleOptions,
    StyleOptions,
    TableFile,
    TableOptions,
    Validation,
)
from dtref.cli.output import check_outputs, progress_bar
from dtref.present import solution
from dtref.present.defaults import rules_line


def explain(
    source: TableFile,
    choice: RuleOptions,
    columns: TableOptions,
    result: PageOptions,
    shown: StyleOptions,
    nodes: Annotated[
        list[int] | None, Option("--node", metavar="N", help="Work out this node. May be repeated.")
    ] = None,
    levels: Levels = None,
    validation: Validation = None,
) -> None:
    """The worked solution, with every number put in.

    A small tree is worked out whole, and a large one for its top three levels.

    Example: dtref explain playtennis --rules c4.5 -o solution.html
    """
    check_outputs([result.output], [source, validation])
    table = columns.read(source)
    rules, reason = choice.for_table(table)
    held_back = columns.read_held_out(validation, table)
    with progress_bar("Growing") as progress:
        found = solution.explain(
            table,
            rules,
            validation=held_back,
            nodes=nodes or (),
            levels=levels,
            progress=progress,
            **asdict(shown),
        )
    found = evolve(found, rules_line=rules_line(found.tree.rules or rules, reason))
    result.write(found.page, found.json)
