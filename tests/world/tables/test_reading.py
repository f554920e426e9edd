import csv
import gzip
import io
import socket
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from learnsim.errors import InputError
from learnsim.world.tables.reading import read_table
from learnsim.world.tables.settings import TableFormat

NAN = np.nan
CLEAN = "when,shop,sales\n2024-01-14,Zürich,1234.5\n2024-01-13,Genève,-2.25\n2024-02-01,Zürich,\n"


@pytest.fixture
def read(tmp_path):
    def read(content, columns=("x",), name="data.csv", **form):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, TableFormat(**form), columns)

    return read


def column(*cells):
    """A file whose column x holds these cells, and whose other column shows no decimal mark."""
    return "n;x\n" + "".join(f"{row};{cell}\n" for row, cell in enumerate(cells))


def stamp(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def assert_clean(table):
    assert table.dated
    assert table.rows == 3
    assert_array_equal(table.times, [stamp(2024, 1, 13), stamp(2024, 1, 14), stamp(2024, 2, 1)])
    assert table.columns["shop"].classes == ("Genève", "Zürich")
    assert_array_equal(table.values["shop"], [0, 1, 1])
    assert_array_equal(table.values["sales"], [-2.25, 1234.5, NAN])


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "european": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "title": 'Sales, by shop\n\n"Exported\ntoday",2024\n' + CLEAN,
    "separator line": "sep=,\n" + CLEAN,
    "group names": ",Place,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "totals": CLEAN + "Total,,1232.25\n",
    "spaces": CLEAN.replace(",", " , "),
    "capitals": CLEAN.replace("when,shop,sales", "WHEN,Shop,Sales"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308", 1),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode("cp1252")),
    "separators after the header alone": CLEAN.replace("sales", "sales,,"),
    "R's row names": '"when","shop","sales"\n"a",{}\n"b",{}\n"c",{}\n'.format(*CLEAN.split()[1:]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    assert_clean(read(SAVED[way], ["shop", "sales"], time="when"))


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("Muë Nävö-Geçbébô", "utf-8"),
        ("季担墩尔", "utf-8"),
        ("Température extérieure à Genève", "cp1252"),
        ("Århus São Paulo", "cp1252"),
    ],
)
def test_encodings(read, word, encoding):
    assert read(column(word, word).encode(encoding)).columns["x"].classes == (word,)


def test_frames_and_parquet_read_like_text(tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN), parse_dates=["when"])
    duckdb.from_df(frame).write_parquet(str(tmp_path / "data.bin"))
    zoned = frame.assign(when=frame["when"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    for origin in frame, frame.set_index("when"), zoned.astype({"shop": "category"}), tmp_path / "data.bin":
        assert_clean(read_table(origin, TableFormat(time="when"), ["shop", "sales"]))


def test_the_digest_follows_the_content(read):
    assert read(column(1)).digest == read(column(1), name="other.csv").digest != read(column(2)).digest
    one, same, other = (
        read_table(pd.DataFrame({"x": x}), TableFormat(), ["x"]) for x in ([1, 2], [1, 2], [2, 1])
    )
    assert one.digest == same.digest != other.digest


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,000"], [1234.5, 1000]),
        (["1.200", "2.500.000"], [1200, 2500000]),
        (["1\u202f234,5", "1,250"], [1234.5, 1.25]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["(3.5)", "3.5-", "−3.5", "+1e3"], [-3.5, -3.5, -3.5, 1000]),
        (["$1,200.50", "-$3", "12 %", "１２"], [1200.5, -3, 12, 12]),  # noqa: RUF001
        (["NA", "", "n/a", "NaN", "?", "7"], [NAN] * 5 + [7]),
    ],
)
def test_spellings_of_numbers(read, cells, expected):
    assert_array_equal(read(column(*cells)).values["x"], expected)


@pytest.mark.parametrize("mark", ".,")
def test_a_number_with_two_readings_is_never_guessed(read, mark):
    text = column(7, f"1{mark}250")
    with pytest.raises(InputError, match=r"row 3, column 'x'.*could be.*decimal"):
        read(text)
    assert read(text, decimal=mark).values["x"][1] == 1.25
    assert read(text, decimal=".,".replace(mark, "")).values["x"][1] == 1250


def test_another_column_settles_the_decimal_mark(read):
    assert read("y;x\n0,5;1.250\n").values["x"][0] == 1250
    assert read("y;x\n0.5;1.250\n").values["x"][0] == 1.25
    assert read("y,x\n5,1.250\n").values["x"][0] == 1.25


def test_a_decimal_mark_that_does_not_fit_makes_no_category(read):
    with pytest.raises(InputError, match=r"row 2.*decimal"):
        read(column("0,5", "0,7"), decimal=".")


def test_declared_missing_values_match_by_value_or_by_word(read):
    text = column("-200,0", "-200", "Broken", "2,5")
    assert_array_equal(read(text, missing=[-200, "broken"]).values["x"], [NAN, NAN, NAN, 2.5])
    table = read(column("-1", "NA", "3.0", "3", "007"), missing=[-1], categories=["X"])
    assert table.columns["x"].classes == ("3", "007")
    assert_array_equal(table.values["x"], [NAN, NAN, 0, 0, 1])


def test_words_stay_classes(read):
    assert read(column("NA", "EU", "None", "")).columns["x"].classes == ("NA", "EU", "None")
    assert read(column("TRUE", "False", "true")).columns["x"].classes == ("true", "false")


def test_classes_match_whatever_their_capitals(read):
    table = read(column("NEW  YORK", "Évry", "New York", "ÉVRY", "New York", "Évry"))
    assert table.columns["x"].classes == ("New York", "Évry")
    assert_array_equal(table.values["x"], [0, 1, 0, 1, 0, 1])


def test_a_fraction_of_a_second_rounds_alike_in_every_spelling(read):
    cells = "2023-11-16 18:17:03.9799600", "16.11.2023 18:17:03.9799600"
    assert [read(column(cell), [], time="x").times[0] for cell in cells] == [1700158623.97996] * 2


@pytest.mark.parametrize("cell", ["oops", "#DIV/0!", "inf", "1e308", "1_000", "1.2.3"])
def test_a_bad_cell_is_found_where_the_user_sees_it(read, cell):
    with pytest.raises(InputError, match=r"data\.csv, row 8, column 'x'") as fault:
        read(f'Title\n\nnote,x\n"two\nlines",1\n\n,\nb,{cell}\nc,3\n')
    assert cell in str(fault.value)


def test_a_frequent_word_among_numbers_is_still_a_fault(read):
    with pytest.raises(InputError, match="4 such rows"):
        read(column(*["<0.1"] * 4, 0.5, 0.7))


def test_faults_come_at_once(read):
    with pytest.raises(InputError, match=r"(?s)row 3, column 'x'.*row 4, column 'y'"):
        read("x,y\n1,1\na,2\n3,b\n", ["x", "y"])
    with pytest.raises(InputError, match=r"(?s)Did you mean 'sales'.*Did you mean 'shop'"):
        read(CLEAN, ["sale", "shops"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("x,x\n1,2\n", "2 columns are called"),
        ("x,y\n1,2\n3\n4,5\n", "row 3: expected 2 cells"),
        ("x,y\n1,2\n3,4,5\n4,5\n", "row 3: expected 2 cells"),
        ('x,y\n1,2\n"3,4\n4,5\n', "row 3: a quote"),
        ("x,y\n1,2,5\n2,3,5\n", "row 2: expected 2 cells|no column"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (b"PAR1 cut short", "cannot be read"),
        (b"PK\x03\x04" + bytes(range(256)) * 4, "CSV"),
    ],
)
def test_broken_files(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31T15:04:00Z",
        "2024-01-31 17:04:00+02:00",
        "2024/1/31 15:04",
        "31.01.2024 15.04.00",
        "1/31/24 3:04 PM",
        "31 Jan 2024 15:04:00.000",
        "31-Jan-24 15:04",
        "January 31, 2024 15:04",
        "Wed, 31 Jan 2024 16:04:00 +0100",
        "20240131T150400",
        "2024-01-31 15:04:00 GMT",
        "2024-01-31 16:04 CET",
        "1/31/2024 10:04 AM EST",
    ],
)
def test_spellings_of_dates(read, cell):
    assert read(column(cell), time="x", columns=[]).times[0] == stamp(2024, 1, 31, 15, 4)


@pytest.mark.parametrize(
    ("cell", "pattern"),
    [("20240131", None), ("1706659200", "unix"), ("1706659200000", "unix_ms"), ("45322", "spreadsheet")],
)
def test_dates_written_as_numbers(read, cell, pattern):
    table = read(column(cell), time="x", time_format=pattern, columns=[])
    assert table.dated
    assert table.times[0] == stamp(2024, 1, 31)


def test_time_columns_are_joined_and_midnight_may_drop_its_clock(read):
    table = read("day,hour\n13/01/2024,5\n02/02/2024,\n", [], time=["day", "hour"])
    assert_array_equal(table.times, [stamp(2024, 1, 13, 5), stamp(2024, 2, 2)])
    table = read(column("01/02/2024 23:00", "02/02/2024"), [], time="x", time_format="%d/%m/%Y %H:%M")
    assert_array_equal(table.times, [stamp(2024, 2, 1, 23), stamp(2024, 2, 2)])
    assert read("y,m,d\n2024,1,2\n", [], time=["y", "m", "d"]).times[0] == stamp(2024, 1, 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y,m,d,h,min\n2024,1,2,3,4\n", (2024, 1, 2, 3, 4)),
        ("y,m,d,h\n2024.0,1.0,2.0,24.0\n", (2024, 1, 3)),
        ("date,clock\n2024-01-02,24:00\n", (2024, 1, 3)),
        ("year,month\n2024,Mar\n", (2024, 3, 1)),
        ("year,quarter\n2024,3\n", (2024, 7, 1)),
        ("when\n2024 Q4\n", (2024, 10, 1)),
        ("when\n2020-W53\n", (2020, 12, 28)),
        ("year,week\n2025,1\n", (2024, 12, 30)),
    ],
)
def test_dates_in_parts(read, text, expected):
    assert read(text, [], time=text.split("\n")[0].split(",")).times[0] == stamp(*expected)


@pytest.mark.parametrize("pattern", [None, "%Y-%m-%d %H:%M %Z"])
def test_an_ambiguous_zone_is_never_guessed(read, pattern):
    text = column("2024-03-31 00:00 GMT", "2024-03-31 02:00 BST", "2024-03-31 07:30 IST")
    with pytest.raises(InputError, match=r"row 3.*zones = \{ BST"):
        read(text, [], time="x", time_format=pattern)
    table = read(text, [], time="x", time_format=pattern, zones={"BST": 1, "IST": 5.5})
    assert_array_equal(table.times, [stamp(2024, 3, 31, hour) for hour in range(3)])


def test_a_date_with_two_readings_is_never_guessed(read):
    text = column("01/01/2024", "01/02/2024")
    with pytest.raises(InputError, match=r'row 3, column .x.*time_format = "%d/%m/%Y" or "%m/%d/%Y"'):
        read(text, [], time="x")
    assert read(text, [], time="x", time_format="%m/%d/%Y").times[1] == stamp(2024, 1, 2)
    assert read(text + "2;13/02/2024\n", [], time="x").times[1] == stamp(2024, 2, 1)


@pytest.mark.parametrize(
    ("cells", "pattern", "message"),
    [
        (["13/01/2024", "14/01/2024", "01/15/2024"], None, "row 4"),
        (["2024-01-13", "01/02/2024"], None, "row 3"),
        (["2024-01-13", "2024-02-30"], None, "row 3"),
        (["2024-01-13", ""], None, "row 3.*empty"),
        (["1", "2", "soon"], None, "row 4"),
        (["45322", "45323"], None, "spreadsheet"),
        (["13/01/24"], "%d/%m/%Y", "does not fit"),
        (["13/01/2024"], "%Q", "time_format"),
    ],
)
def test_bad_times(read, cells, pattern, message):
    with pytest.raises(InputError, match=message):
        read(column(*cells), [], time="x", time_format=pattern)


def test_rows_of_equal_time_keep_their_order(read):
    table = read("t,x\n" + "".join(f"{row % 2},{row}\n" for row in range(100)), time="t")
    assert not table.dated
    assert_array_equal(table.values["x"], [*range(0, 100, 2), *range(1, 100, 2)])


def test_odd_names_stay_names(read):
    names = ['say "hi"', "it's", "a.b", "$1", "x; DROP TABLE cells", "c0", "record", "X", "x"]
    text = io.StringIO()
    csv.writer(text).writerows([names, range(len(names))])
    frame = pd.DataFrame([range(len(names))], columns=names)
    for table in read(text.getvalue(), names), read_table(frame, TableFormat(), names):
        assert [table.values[name][0] for name in names] == list(range(len(names)))


def test_an_output_cannot_come_in_again_under_another_spelling(read):
    with pytest.raises(InputError, match="same column"):
        read(column(1), ["x", "X"])


def test_a_file_name_is_no_pattern(read):
    read(column(1), name="a1.csv")
    assert_array_equal(read(column(2), name="a[0-9].csv").values["x"], [2])


def test_a_url_is_refused_without_a_connection(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/data.csv"
        for path in Path(url), tmp_path / url:
            with pytest.raises(InputError, match="URL is not read"):
                read_table(path, TableFormat(), ["x"])
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_european_file_agrees_with_pandas(shared):
    path = shared / "data" / "AirQualityUCI.csv"
    frame = pd.read_csv(path, sep=";", decimal=",").dropna(how="all").replace(-200, NAN)
    names = list(frame.columns[2:15])
    table = read_table(path, TableFormat(time=["Date", "Time"], missing=[-200]), names)
    assert_array_equal(np.column_stack([table.values[name] for name in names]), frame[names])
    assert set(np.diff(table.times)) == {3600}


PIECES = [*',;\t"\n\r .-0159a\x00é', "x", "t", "\n1,2", "2024-01-13", "1/2/24", "NaN", "1e999", "Total"]
SOUND = b"2,5\n1,7\n"


@settings(max_examples=80)
@given(
    head=st.sampled_from([b"", b"t,x\n", b"t;x\n1;2\n", b"x\n", b"\xff\xfe", b"PAR1"]),
    body=st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode) | st.binary(),
    form=st.builds(TableFormat, time=st.sampled_from([None, "t"]), categories=st.sampled_from([[], ["x"]])),
)
@example(head=b"t,x\n", body=SOUND, form=TableFormat(time="t"))
def test_any_file_is_read_or_refused(tmp_path_factory, head, body, form):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_bytes(head + body)
    try:
        table = read_table(path, form, ["x"])
    except InputError as fault:
        assert body != SOUND
        assert str(path) in str(fault)  # noqa: PT017
    else:
        assert len(table.values["x"]) == len(table.times) == table.rows > 0
        assert (np.diff(table.times) >= 0).all()
        assert not np.isinf(table.values["x"]).any()
