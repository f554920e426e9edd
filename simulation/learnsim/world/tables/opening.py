"""Bring a file or a DataFrame into a private database."""

import errno
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import duckdb

from learnsim.errors import InputError
from learnsim.world.tables.cells import Cells, literal, place
from learnsim.world.tables.header import find_header
from learnsim.world.tables.splitting import check_lines, split
from learnsim.world.tables.unpacking import unpack

if TYPE_CHECKING:
    from pandas import DataFrame

OFFLINE: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
MOST_COLUMNS = 2000
TOTAL = "(?i)(grand )?(totals?|sum|summe|gesamt|totaal|totale):?"

Opened = tuple[Cells, duckdb.DuckDBPyRelation]
"""Cells that are yet to be loaded, and the rows to load."""


@contextmanager
def open_cells(origin: "Path | DataFrame", expected: Sequence[str], whole: bool = False) -> Iterator[Cells]:
    """The expected columns of a table, or the whole of it. Their names also show which row is the header.

    The database sees only a copy in a folder of its own, so no file name can act as a pattern or an address.
    """
    where = str(origin) if isinstance(origin, Path) else "the DataFrame"
    with TemporaryDirectory(prefix="learnsim-") as folder, duckdb.connect(config=OFFLINE) as database:
        database.execute(
            f"SET temp_directory = {literal(folder)}; SET allowed_directories = [{literal(folder)}];"
            "SET TimeZone = 'UTC'; SET enable_progress_bar = false; SET enable_external_access = false"
        )
        copy = Path(folder) / "table"
        try:
            if isinstance(origin, Path):
                opened, stored = _open_file(database, origin, copy, expected)
            else:
                opened, stored = _open_frame(database, origin, where)
            yield _load(opened, stored, None if whole else expected)
        except (duckdb.Error, UnicodeError) as error:
            if (full := os.strerror(errno.ENOSPC)) in str(error):
                raise OSError(errno.ENOSPC, full) from error
            reason = str(error).partition("\n")[0].replace(str(copy), where)
            raise InputError(f"{where}: cannot be read as a table: {reason}") from error
        except OSError as error:
            error.add_note(f"A table is read from a copy in {copy.parents[1]}. TMPDIR names another folder.")
            raise


def _open_file(
    database: duckdb.DuckDBPyConnection, path: Path, copy: Path, expected: Sequence[str]
) -> Opened:
    where, digest = str(path), _digest(path)
    try:
        is_text = unpack(path, copy)
    except InputError as fault:
        raise InputError(f"{path}: {fault}. Save the table as CSV in UTF-8, or as Parquet.") from None
    if not is_text:
        stored = database.read_parquet(str(copy), hive_partitioning=False)
        return Cells(database, where, digest, stored.columns), stored
    header = find_header(copy, expected)
    if not header.names:
        raise InputError(f"{where}: the file is empty.")
    return Cells(database, where, digest, header.names, header), split(database, header)


def _digest(path: Path) -> str:
    try:
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    # A path keeps one slash of "://", and may have been joined to the scenario's folder.
    if url := re.search(r"(?:^|/)(\w{2,}):/+(.*)", path.as_posix()):
        raise InputError(f"{url[1]}://{url[2]}: a URL is not read. Save the file, and give its path.")
    raise InputError(f"{path}: there is no such file.")


def _open_frame(database: duckdb.DuckDBPyConnection, frame: "DataFrame", where: str) -> Opened:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name) for name in frame.columns]
    if not names:
        raise InputError(f"{where}: there are no rows of data.")
    stored = database.from_df(frame.set_axis([f"c{i}" for i in range(len(names))], axis="columns"))
    hashes = stored.project("hash(*COLUMNS(*)) AS row").fetchnumpy()["row"]
    digest = hashlib.sha256(repr(names).encode() + hashes.data.tobytes()).hexdigest()
    return Cells(database, where, digest, names), stored


def _places(wanted: Sequence[str] | None, names: Sequence[str], where: str) -> set[int]:
    if len(names) > MOST_COLUMNS:
        raise InputError(f"{where}: {len(names):,} columns are more than the limit of {MOST_COLUMNS:,}.")
    if wanted is None:
        return set(range(len(names)))
    places, faults = set(), []
    for name in dict.fromkeys(wanted):
        try:
            places.add(place(name, names, where))
        except InputError as fault:
            faults.append(str(fault))
    if faults:
        raise InputError("\n".join(faults))
    return places


def _load(cells: Cells, stored: duckdb.DuckDBPyRelation, wanted: Sequence[str] | None) -> Cells:
    """Make the view `cells`. Past the memory limit, the database spills to its folder."""
    places = sorted(_places(wanted, cells.names, cells.where))
    aliases = [f"c{i}" for i in range(len(cells.names))]
    trimmed = [
        f"nullif(trim(replace({alias}::VARCHAR, chr(9), ' ')), '')"
        if str(kind).startswith(("VARCHAR", "ENUM"))
        else alias
        for alias, kind in zip(aliases, stored.types, strict=True)
    ]
    first = f"coalesce({', '.join(f'{cell}::VARCHAR' for cell in trimmed)})"
    whole = f"concat({', '.join(aliases)})" if cells.header else "''"
    stored.create_view("stored")
    # Each thread would hold buffers of its own.
    cells.database.execute(
        f"""SET memory_limit = '{300 + 2 * len(aliases)}MB'; SET threads = 1;
        CREATE TABLE loaded AS SELECT regexp_full_match({first}, '{TOTAL}') AS total,
            CASE WHEN contains({whole}, chr(10)) THEN {whole} END AS multiline
            {"".join(f", {trimmed[i]} AS c{i}" for i in places)}
        FROM stored AS stored({", ".join(aliases)}); RESET threads"""
    )
    if cells.header:
        check_lines(cells.database, cells.header, cells.where)
    # `total` is NULL in an empty row. A last row is a row of totals only if no other is labelled so.
    ((last, summed, filled),) = cells.database.execute(
        "SELECT max(rowid), count_if(total) = 1 AND arg_max(total, rowid), count(*) FROM loaded "
        "WHERE total NOTNULL"
    ).fetchall()
    if filled == bool(summed):
        raise InputError(f"{cells.where}: there are no rows of data.")
    cells.database.execute(
        f"CREATE VIEW cells AS SELECT rowid AS record, * FROM loaded "
        f"WHERE total NOTNULL AND rowid <= {last - summed}"
    )
    return cells
