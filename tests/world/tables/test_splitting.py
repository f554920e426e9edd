"""Every line of a file is read, skipped by a rule of docs/tables.md, or named in a fault."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from learnsim.errors import InputError
from learnsim.world.tables.reading import read_table
from learnsim.world.tables.settings import TableFormat

SOUND = [
    "{n},ok,1",
    '{n},"a, b",1',
    '{n},5" nail,1',
    '{n},"say ""hi""",1',
    "{n},,",
    "{n},ok,1,",
    '{n},"a\nb",1',
]
EMPTY = ["", "  ", ",", ",,", ",,,,", '"","",""']
BROKEN = ["{n},ok", "{n}", "{n},a,b,1", '{n},"open,1', '{n},ok,"1', '"{n},ok,1', '{n},"a" b,1', '{n},",1']


def read(path, text):
    path.write_text(text, newline="")
    return read_table(path, TableFormat(), ["n"]).values["n"].tolist()


@settings(max_examples=120)
@given(
    title=st.sampled_from([[], ["Sales", ""]]),
    lines=st.lists(st.sampled_from(3 * SOUND + EMPTY + BROKEN), max_size=8),
    end=st.sampled_from(["\n", "\r\n"]),
    closed=st.booleans(),
)
@example(title=[], lines=['{n},"a\nb",1', "", '{n},ok,"1', "{n},ok,1"], end="\n", closed=True)
@example(title=[], lines=['{n},",1', "{n},ok,1", "", '{n},",1'], end="\n", closed=True)
def test_no_line_is_lost(tmp_path_factory, title, lines, end, closed):
    lines = [*title, "n,note,x", "{n},ok,1", *lines]
    text = "\n".join(line.format(n=n) for n, line in enumerate(lines)) + "\n" * closed
    path, text = tmp_path_factory.getbasetemp() / "lines.csv", text.replace("\n", end)
    if broken := [n for n, line in enumerate(lines) if line in BROKEN]:
        first = 1 + broken[0] + "".join(lines[: broken[0]]).count("\n")
        with pytest.raises(InputError, match=f"row {first}:"):
            read(path, text)
    else:
        assert read(path, text) == [n for n, line in enumerate(lines) if line in SOUND]


def test_an_open_quote_in_a_file_longer_than_any_cell(tmp_path):
    rows = [f"{n},{'x' * 200}\n" for n in range(50_000)]
    rows[60] = '60,"urgent\n'
    with pytest.raises(InputError, match="row 62: a quote"):
        read(tmp_path / "data.csv", "n,note\n" + "".join(rows))
