from numba.core.caching import _CacheLocator

from learnsim.jit import decorators


def test_kernels_run_where_no_cache_can_be_written(monkeypatch, caplog):
    def read_only(self):
        raise PermissionError

    def doubled(number):
        return 2 * number

    monkeypatch.setattr(_CacheLocator, "ensure_cache_path", read_only)
    decorators._warn_of_no_cache.cache_clear()
    assert [make(doubled)(4) for make in (decorators.kernel, decorators.lean_kernel)] == [8, 8]
    assert caplog.text.count("NUMBA_CACHE_DIR") == 1
