"""Many runs: sweeps over settings, and paired comparisons of policies."""

from learnsim.lazy import exports

__getattr__, __all__ = exports(
    __name__,
    {
        "Comparison": "results.comparison",
        "Sweep": "results.sweep",
        "compare": "comparing",
        "is_sweep": "store.folder",
        "open_sweep": "sweeping",
        "shipped_studies": "spec.study",
        "sweep": "sweeping",
    },
)
