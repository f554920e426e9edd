"""A user's file, of whatever kind, as a copy that DuckDB reads: Parquet, or text in UTF-8."""

import csv
import gzip
import shutil
import zlib
from pathlib import Path

from learnsim.errors import InputError
from learnsim.text import open_text

GZIP, PARQUET, WORKBOOKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def unpack(path: Path, copy: Path) -> bool:
    """Write the copy, and say whether it is text. The first bytes tell the kind, as names often lie."""
    if _signature(path).startswith(GZIP):
        packed, path = path, copy.with_suffix(".unzipped")
        try:
            with gzip.open(packed) as file, path.open("wb") as out:
                shutil.copyfileobj(file, out)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is damaged: {error}") from None
    if (signature := _signature(path)) == PARQUET:
        shutil.copyfile(path, copy)
        return False
    with copy.open("w", encoding="utf-8", newline="\n") as out:
        if signature in WORKBOOKS:
            csv.writer(out, lineterminator="\n").writerows(map(_spelled, row) for row in _sheet(path))
        else:
            with open_text(path) as text:
                shutil.copyfileobj(text, out)
    return True


def _signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _sheet(path: Path) -> list[list[object]]:
    """The longest visible sheet. The others must be mere notes beside it."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        shown = [own.name for own in book.sheets_metadata if own.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in shown]
    except CalamineError as error:
        raise InputError(f"this is no workbook that can be read: {error}") from None
    sheets.sort(key=lambda sheet: -sheet.height)
    if len(sheets) > 1 and 4 * sheets[1].height > sheets[0].height:
        raise InputError(f"the sheets {sheets[0].name!r} and {sheets[1].name!r} could both be the table")
    return [[*row] for sheet in sheets[:1] for row in sheet.to_python(False, preserve_errors=True)]


def _spelled(cell: object) -> str:
    """On one line, so that a line of the copy is a row of the sheet. An error is spelled as in #DIV/0!."""
    text = str(getattr(cell, "value", cell))
    return text.removesuffix(".0") if isinstance(cell, float) else " ".join(text.splitlines())
