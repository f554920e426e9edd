"""DuckDB splits a text file in strict mode. A line that it does not read is empty, or a fault."""

import duckdb

from learnsim.errors import InputError
from learnsim.world.tables.cells import literal
from learnsim.world.tables.header import Header

OPEN_QUOTE = 'a quote (") opens a cell and does not close at its end. Remove it, or close it.'


def split(database: duckdb.DuckDBPyConnection, header: Header) -> duckdb.DuckDBPyRelation:
    # With parallel = false, even strict mode drops all that follows an open quote, and reports nothing.
    return database.sql(
        f"""FROM read_csv({literal(str(header.path))}, delim = {literal(header.separator)},
        columns = { {f"c{i}": "VARCHAR" for i in range(len(header.names))} }, skip = {header.skip},
        quote = '"', escape = '"', header = false, auto_detect = false, hive_partitioning = false,
        strict_mode = true, store_rejects = true, parallel = true)"""
    )


def check_lines(database: duckdb.DuckDBPyConnection, header: Header, where: str) -> None:
    """Once the table `loaded` is filled, refuse the first line that has not become a row of it."""
    width, separator = len(header.names), literal(header.separator)
    if rejected := database.execute(
        rf"""SELECT line_byte_position, csv_line, error_type::VARCHAR FROM reject_errors
        WHERE regexp_matches(csv_line, '[^\s\pZ"{header.separator}]') OR NOT contains(error_type, 'COLUMNS')
        ORDER BY line_byte_position LIMIT 1"""
    ).fetchall():
        ((position, text, kind),) = rejected
        # DuckDB counts records, not lines, and starts one at the empty lines above it.
        with header.path.open("rb") as file:
            line = 1 + file.read(position - 1).count(b"\n") + len(text) - len(text.lstrip("\n"))
        ragged = (
            f"expected {width} cells, as in the header, separated by {header.separator!r}. "
            "Put quotes around a cell that holds the separator, and remove any notes."
        )
        quoted = '"' in text and ("COLUMNS" not in kind or "\n" in text.strip())
        raise InputError(f"{where}, row {line}: {OPEN_QUOTE if quoted else ragged}")
    # Two stray quotes make a valid cell of the rows between them. True text has no separators so regular.
    ((place, likely),) = database.execute(
        rf"""SELECT min(rowid) FILTER (like_rows), 2 * count_if(like_rows) >= count(*) FROM (
            SELECT rowid, len(string_split(multiline, {separator})) - 1
                >= {width - 1} * len(regexp_extract_all(multiline, '\n\s*')) AS like_rows
            FROM loaded WHERE multiline NOTNULL)"""
    ).fetchall()
    if likely:
        ((record,),) = database.execute(f"SELECT count(total) FROM loaded WHERE rowid < {place}").fetchall()
        raise InputError(f"{where}, row {header.line(record)}: {OPEN_QUOTE}")
