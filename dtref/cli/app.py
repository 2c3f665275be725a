"""The list of commands, and how a run ends."""

import io
import sys
import traceback
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from dtref.cli import audit, check, explain, fit, measure, predict
from dtref.cli.options import with_option_groups
from dtref.cli.output import Exit, emit, remark
from dtref.errors import InputError, Undecided

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 done, or it conforms; 1 it is wrong; 2 bad input; 3 inconclusive.",
)

for command in (
    measure.measure,
    fit.fit,
    explain.explain,
    predict.predict,
    audit.audit,
    check.check,
    check.harness,
    check.vectors,
    audit.rpart_export,
):
    app.command()(with_option_groups(command))


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        emit(f"dtref {version('dtref')}\n")
        raise typer.Exit


@app.callback()
def dtref(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """An exact reference for entropy, information gain, Gini, ID3, C4.5 and CART.

    Try: dtref explain playtennis
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run one command, and exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    code = Exit.DONE
    try:
        app(arguments, prog_name="dtref")
    except InputError as error:
        remark(f"dtref: {error}")
        code = Exit.BAD_INPUT
    except Undecided as error:
        remark(f"dtref: inconclusive: {error}")
        code = Exit.INCONCLUSIVE
    except MemoryError:
        remark("dtref: inconclusive: there is not enough memory for this job")
        code = Exit.INCONCLUSIVE
    except KeyboardInterrupt:
        code = Exit.INTERRUPTED
    except Exception:  # Python would exit with 1, which here says that the user's tree is wrong.
        traceback.print_exc()
        remark("dtref: inconclusive: dtref itself failed")
        code = Exit.INCONCLUSIVE
    sys.exit(code)
