import errno
import shutil
from datetime import datetime

import pytest
from numpy.testing import assert_array_equal
from openpyxl import Workbook

from learnsim.errors import InputError
from learnsim.world.tables.reading import read_table
from learnsim.world.tables.settings import TableFormat

ROWS = [[datetime(1970, 1, 2, hour), hour + 0.125, "a,\nb"] for hour in range(9)]
TABLE = [["Sales"], [], ["when", "x", "note"], *ROWS]


@pytest.fixture
def read(tmp_path):
    def read(*sheets):
        book = Workbook(write_only=True)
        for rows in sheets:
            sheet = book.create_sheet()
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return read_table(tmp_path / "book.xlsx", TableFormat(time="when"), ["x"])

    return read


def test_a_workbook_with_a_sheet_of_notes(read):
    table = read([["Notes"]], TABLE, [])
    assert_array_equal(table.times, [86400 + 3600 * hour for hour in range(9)])
    assert_array_equal(table.values["x"], [row[1] for row in ROWS])


def test_a_fault_names_the_row_of_the_sheet(read):
    with pytest.raises(InputError, match="row 13, column 'x': '#DIV/0!'"):
        read([*TABLE, [datetime(1970, 1, 3), "#DIV/0!"]])


def test_no_second_table_is_dropped(read):
    with pytest.raises(InputError, match="could both be the table"):
        read(TABLE, TABLE[:7])


def test_a_full_disk_is_no_fault_of_the_table(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "data.csv").write_text("x\n1\n")
    monkeypatch.setattr(shutil, "copyfileobj", full)
    with pytest.raises(OSError, match="TMPDIR"):
        read_table(tmp_path / "data.csv", TableFormat(), ["x"])
