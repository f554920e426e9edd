from hypothesis import given
from hypothesis import strategies as st

from learnsim.text import open_text

ANY = st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff"))
WESTERN = st.lists(st.sampled_from(["Zürich", "São Paulo", "Århus", "€5", "°C", "1.5"])).map(",".join)


@given(
    st.tuples(ANY, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])) | st.tuples(WESTERN, st.just("cp1252"))
)
def test_text_comes_back_as_it_was_saved(tmp_path_factory, saved):
    text, encoding = saved
    path = tmp_path_factory.getbasetemp() / "saved.txt"
    path.write_bytes(f"x{text}\r\n".encode(encoding))
    with open_text(path) as file:
        assert file.read() == f"x{text}\n"
