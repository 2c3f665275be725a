"""Tree files, and writing any file so that a failure leaves the old one whole."""

import ast
import io
import json
import os
import re
import secrets
import shutil
import sys
from pathlib import Path
from typing import Any

from dtref.errors import InputError
from dtref.formats.document import from_document, to_document
from dtref.formats.nested import from_nested
from dtref.formats.values import parse_json
from dtref.trees import Tree

MAX_DOCUMENT_BYTES = 256 << 20
MAX_LITERAL_BYTES = 4 << 20
"""Python's parser needs a few hundred times the size of its input."""


def save(tree: Tree, path: str | os.PathLike[str]) -> None:
    """Write a tree document."""
    write_whole(path, document_text(tree).encode())


def load(path: str | os.PathLike[str]) -> Tree:
    """Read a tree document, or a nested dict written as JSON or as Python prints it."""
    return as_tree(parse_tree_text(read_tree_text(path)))


def document_text(tree: Tree) -> str:
    """A tree document as JSON, one node to a line."""
    document: Any = to_document(tree)
    nodes = ",\n".join(f"  {json.dumps(node)}" for node in document.pop("nodes"))
    keys = "".join(f"{json.dumps(key)}: {json.dumps(value)},\n " for key, value in document.items())
    return f'{{{keys}"nodes": [\n{nodes}]}}\n'


def as_tree(data: object, categorical: frozenset[str] = frozenset()) -> Tree:
    """A tree from itself, a tree document or a nested dict."""
    if isinstance(data, Tree):
        return data
    if isinstance(data, dict) and any(
        key in data and not isinstance(data[key], dict) for key in ("format", "nodes")
    ):
        return from_document(data)
    return from_nested(data, categorical)


def read_tree_text(path: str | os.PathLike[str]) -> str:
    """The text of a tree file, or of standard input for `-`."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)}: {error.strerror}") from None
    if len(data) > MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{os.fspath(path)} is past the limit of {MAX_DOCUMENT_BYTES >> 20} MB for a tree"
        )
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError:
        raise InputError(f"{os.fspath(path)} is not Unicode text; save it as UTF-8") from None


def parse_tree_text(text: str) -> Any:
    """JSON, or else a Python literal. It is parsed, never run."""
    if not text.strip():
        raise InputError("the tree file is empty")
    try:
        return parse_json(text)
    except InputError as error:
        if len(text) > MAX_LITERAL_BYTES or "not valid JSON" not in str(error):
            raise
        try:
            syntax = _Unwrapped().visit(ast.parse(text.strip(), mode="eval"))
            literal = ast.literal_eval(syntax)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError) as failure:
            if "too many nested" in str(failure):
                raise InputError(
                    "the dict is nested too deeply; use the flat tree document"
                ) from None
            raise InputError(
                f"the tree is neither a Python dict nor in another known format; {error}"
            ) from None
    for node in ast.walk(syntax):  # Python would keep the last of two equal keys, in silence.
        keys = [ast.literal_eval(k) for k in node.keys if k] if isinstance(node, ast.Dict) else []
        if len(set(keys)) < len(keys):
            raise InputError(f"a dict repeats a key: {keys!r:.80}")
    return literal


class _Unwrapped(ast.NodeTransformer):
    """NumPy prints its scalars as `np.int64(1)` and `np.True_`."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        wrapper = re.fullmatch(r"np\.(u?int\d+|float\d+|str_)", ast.unparse(node.func))
        return node.args[0] if wrapper and len(node.args) == 1 else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        truth = {"np.True_": True, "np.False_": False}.get(ast.unparse(node))
        return node if truth is None else ast.Constant(truth)


def write_whole(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a file all at once or not at all."""
    final = Path(os.path.realpath(path))
    draft = final.with_name(f".dtref-{secrets.token_hex(8)}")
    try:
        if Path(path).exists() and not Path(path).is_file():  # A device or pipe cannot be replaced.
            Path(path).write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror}") from None
