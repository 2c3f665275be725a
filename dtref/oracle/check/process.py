"""A harness as a child process, with bounds on its time and output."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

from dtref.oracle.check.cases import Message
from dtref.oracle.check.program import PROTOCOL, Hello, Mishap, NotStarted, Trouble

MAX_LINE_BYTES = 4 << 20
KEPT_ERROR_BYTES = 1500


class Harness:
    """A command that speaks the protocol. It is started anew after any trouble.

    No shell is used. Leaving the `with` block ends the command and its whole process group.
    """

    def __init__(self, command: Sequence[str], timeout: float = 5) -> None:
        self._command, self._timeout = list(command), timeout
        self._child: _Child | None = None
        self._asked = 0
        self._slowest = 0.0
        self._has_hung = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop(grace=0.5)

    def hello(self) -> Hello:
        self._stop()
        try:
            self._child = _Child(self._command)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise NotStarted(f"cannot run {self._command[0]}: {cause}") from None
        greeting = {"op": "hello", "protocol": PROTOCOL}
        reply = self._child.exchange(greeting, max(4 * self._timeout, 5))
        if isinstance(reply, Trouble):
            raise NotStarted(f"no handshake: {reply.reason}\n{reply.output}".strip())
        return _read_hello(reply)

    def ask(self, request: Message) -> Message | Trouble:
        if self._child is None:
            self.hello()
        assert self._child is not None
        self._asked += 1
        # Once a hang has had the full wait, shrinking it need not sit through that again.
        shorter = min(self._timeout, max(0.3, 10 * self._slowest))
        started = time.monotonic()
        reply = self._child.exchange(
            {"id": self._asked, **request}, shorter if self._has_hung else self._timeout
        )
        if not isinstance(reply, Trouble):
            self._slowest = max(self._slowest, time.monotonic() - started)
            if (echo := reply.pop("id", None)) != self._asked:
                reason = f'the answer must repeat the request\'s "id", but it has {echo!r:.40}'
                reply = self._child.trouble("malformed", reason)
            elif reply.get("error") is not None:
                reply = self._child.trouble("error", f"{reply['error']!s:.500}")
        if isinstance(reply, Trouble):
            self._has_hung |= reply.kind == "hang"
            self._stop()
        return reply

    def _stop(self, grace: float = 0) -> None:
        if self._child is not None:
            self._child.end(grace)
            self._child = None


def _read_hello(reply: Message) -> Hello:
    if reply.get("protocol") != PROTOCOL:
        raise NotStarted(f'the handshake needs "protocol": {PROTOCOL}, but it is {reply!r:.200}')
    ops, accepts = reply.get("ops"), reply.get("accepts", [])
    for key, words in (("ops", ops), ("accepts", accepts)):
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise NotStarted(f'"{key}" in the handshake must be a list of strings')
    name = f"{reply.get('name', 'the program')!s:.100}"
    return Hello(name, tuple(dict.fromkeys(ops or ())), frozenset(accepts))


class _Child:
    """One life of the process. Threads do all that can block, so that every wait has an end."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self._process: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._errors: deque[int] = deque(maxlen=KEPT_ERROR_BYTES)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        threading.Thread(target=self._converse, daemon=True).start()

    def _converse(self) -> None:
        with suppress(OSError), self._process.stdout as output, self._process.stdin as input:
            while request := self._requests.get():
                input.write(request)
                input.flush()
                while (line := output.readline(MAX_LINE_BYTES)) in (b"\n", b"\r\n"):
                    pass
                self._lines.put(line)
        self._lines.put(b"")

    def _listen(self) -> None:
        with self._process.stderr as errors:
            while chunk := errors.read1():
                self._errors.extend(chunk[-KEPT_ERROR_BYTES:])

    def exchange(self, request: Message, seconds: float) -> Message | Trouble:
        if "id" in request:  # What it wrote while starting explains a failed handshake.
            self._errors.clear()
        self._requests.put(json.dumps(request, ensure_ascii=False).encode() + b"\n")
        line = self._next_line(seconds)
        if line is None:
            reason = f"no answer within {seconds:.3g} s (an answer ends with a newline and a flush)"
            return self.trouble("hang", reason)
        if not line:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(0.5)
            return self.trouble("crash", _ending(self._process.returncode))
        if len(line) >= MAX_LINE_BYTES:
            return self.trouble("malformed", f"a line is longer than {MAX_LINE_BYTES >> 20} MB")
        with suppress(ValueError, RecursionError):
            if isinstance(reply := json.loads(line), dict):
                return reply
        shown = line[:200].decode(errors="replace").rstrip()
        reason = f"this line is not a JSON object (logs belong on standard error): {shown}"
        return self.trouble("malformed", reason)

    def _next_line(self, seconds: float) -> bytes | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                return self._lines.get(timeout=0.05)
            if self._process.poll() is not None:
                self._kill()  # Its own children may be holding the pipe open.
        return None

    def trouble(self, kind: Mishap, reason: str) -> Trouble:
        self.end()
        return Trouble(kind, reason, bytes(self._errors.copy()).decode(errors="replace").strip())

    def end(self, grace: float = 0) -> None:
        self._requests.put(b"")
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace)
        finally:
            self._kill()
            self._process.wait()
        self._listener.join(0.5)

    def _kill(self) -> None:
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)


def _ending(status: int | None) -> str:
    if status is None:
        return "the program closed its input or output"
    if status < 0:
        return f"the program was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"the program exited with status {status}"
