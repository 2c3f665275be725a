"""What a check needs of a program, whether it runs in this process or another."""

from typing import Literal, Protocol, TypeAlias

from attrs import frozen

from dtref.oracle.check.cases import Message

PROTOCOL = 1
Mishap: TypeAlias = Literal["crash", "hang", "error", "malformed"]


@frozen
class Hello:
    """What a program says that it can do."""

    name: str
    ops: tuple[str, ...]
    accepts: frozenset[str] = frozenset()


@frozen
class Trouble:
    """What came in place of an answer."""

    kind: Mishap
    reason: str
    output: str = ""
    """The end of what the program wrote to standard error, or its traceback."""


class NotStarted(Exception):
    """The program could not be run, or did not complete the handshake."""


class Program(Protocol):
    def hello(self) -> Hello:
        """Raises `NotStarted` if there is no good handshake."""

    def ask(self, request: Message) -> Message | Trouble:
        """The answer to one request. Raises `NotStarted` if a restart fails."""
