"""Running the command line inside the test process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

import pytest
from attrs import frozen

from dtref.cli import main


@frozen
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return Run(stop.value.code or 0, out.getvalue(), err.getvalue())
