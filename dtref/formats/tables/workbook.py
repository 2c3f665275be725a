"""Spreadsheets: from a workbook to columns of cells."""

import datetime
import io
import re
import zipfile
import zlib
from functools import partial, reduce

from dtref.errors import InputError
from dtref.formats.tables.extras import require
from dtref.formats.tables.sheet import Texts, find_header, gather

MAX_UNPACKED_BYTES = 1 << 30
MAX_SHEET_CELLS = 30_000_000


def read_workbook(data: bytes, sheet: str | None) -> tuple[list[Texts], int]:
    """The columns of the named sheet, or of the only one with a table, and its header's row."""
    require("python_calamine", "python-calamine", "a workbook")
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        merges = b"vnd.oasis.opendocument" not in data[:200]  # Calamine has none for that format.
        load = partial(book.get_sheet_by_name, load_merged_cells=merges)
        if sheet is None:
            visible = (s for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
            sheets = [load(about.name) for about in visible]
            sheets = [s for s in sheets if min(s.height, s.width) > 1] or sheets[:1]
        else:
            names = (name for name in book.sheet_names if name.casefold() == sheet.casefold())
            sheets = [load(name) for name in names]
        if len(sheets) != 1:
            raise InputError(f"pass --sheet with one of {', '.join(map(repr, book.sheet_names))}")
        grid = [list(map(_text, row)) for row in sheets[0].to_python(skip_empty_area=False)]
        for (top, left), (bottom, _) in sheets[0].merged_cell_ranges if merges else ():
            for row in grid[top + 1 : bottom + 1]:  # A cell merged down a column is in each row.
                row[left : left + 1] = grid[top][left : left + 1]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"this is not a workbook that can be read: {error}") from None
    number, header = find_header(enumerate(grid, 1))
    return gather(header, enumerate(grid[number:], number + 1)), number


def _text(cell: object) -> str:
    """A cell as it would be saved to CSV at full precision."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def _check_archive(data: bytes) -> None:
    """A sheet is held as a full rectangle, which one far-off cell could make too large."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"unpacked, it is past the limit of {MAX_UNPACKED_BYTES >> 30} GB")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                height, width = 0, ""
                for cell in re.finditer(
                    rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]*+>', archive.read(name)
                ):
                    height, width = int(cell[2]), max(width, cell[1].decode().rjust(3))
                columns = reduce(lambda total, letter: 26 * total + ord(letter) % 32, width, 0)
                if height * columns > MAX_SHEET_CELLS:
                    raise InputError(
                        f"a sheet reaches to cell {width.strip()}{height}, past the limit of"
                        f" {MAX_SHEET_CELLS:,} cells; clear any stray cell, or save it as CSV"
                    )
