import importlib

import pytest
from numba.core import caching

from learnsim.jit import cache

SOURCE = """
from learnsim.errors import InputError
from learnsim.jit.decorators import kernel
from learnsim.world import (
    column as other_name,
)

@kernel
def doubled(number):
    return 2 * number
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Runs the kernel as a new process would, and says whether it had to compile."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_ROOT", tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_kernel.py").write_text(SOURCE)
    (tmp_path / "errors.py").write_text("")
    (tmp_path / "world").mkdir()
    (tmp_path / "world/column.py").write_text("")
    cache._warn_of_no_cache.cache_clear()

    def start():
        cache._source_hash.cache_clear()
        doubled = importlib.reload(importlib.import_module("own_kernel")).doubled
        assert doubled(4) == 8
        return "compiled" if doubled.stats.cache_misses else "loaded"

    return start


def zeroed_in_the_middle(data):
    third = len(data) // 3
    return data[:third] + bytes(third) + data[2 * third :]


@pytest.mark.parametrize("file", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: b"text", zeroed_in_the_middle]
)
def test_a_damaged_file_is_compiled_again_once(start, tmp_path, file, damage):
    assert start() == "compiled"
    [path] = tmp_path.rglob(file)
    path.write_bytes(damage(path.read_bytes()))
    assert [start(), start()] == ["compiled", "loaded"]


@pytest.mark.parametrize("file", ["errors.py", "world/column.py"])
def test_an_edit_to_an_imported_file_is_noticed(start, tmp_path, file):
    assert [start(), start()] == ["compiled", "loaded"]
    (tmp_path / file).write_text("edited = True")
    assert [start(), start()] == ["compiled", "loaded"]


@pytest.mark.parametrize(
    "step", [(caching._CacheLocator, "ensure_cache_path"), (caching.IndexDataCacheFile, "save")]
)
def test_kernels_run_where_no_cache_can_be_written(start, monkeypatch, caplog, step):
    def refuse(*_):
        raise OSError

    monkeypatch.setattr(*step, refuse)
    assert [start(), start()] == ["compiled", "compiled"]
    assert caplog.text.count("NUMBA_CACHE_DIR") == 1
