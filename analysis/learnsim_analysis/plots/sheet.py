"""A Matplotlib figure in the project's look. Matplotlib's own settings are left as they were."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from os.path import expanduser
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from learnsim.results.folder import whole_file
from learnsim_analysis.plots.style import FAINT, INK, RULE, SERIES_COLOURS

WIDTH = 7.2
"""Inches: the text of a two-column page."""

_LOOK: dict[Any, Any] = {
    "font.size": 8,
    "text.color": INK,
    "text.usetex": False,
    "text.parse_math": True,
    "figure.titlesize": 10,
    "figure.titleweight": "bold",
    "figure.labelsize": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or every drawing searches for room
    "axes.titlepad": 4,
    "axes.labelcolor": INK,
    "axes.edgecolor": FAINT,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=SERIES_COLOURS),
    "figure.constrained_layout.w_pad": 0.06,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "legend.handlelength": 1.3,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.3,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
    "svg.hashsalt": "learnsim",
} | {
    f"{axis}tick.{key}": value
    for axis in "xy"
    for key, value in {"color": FAINT, "labelsize": 7, "major.size": 2.5, "major.width": 0.6}.items()
}


@contextmanager
def styled() -> Iterator[None]:
    """Build figures inside this. It also serves as a decorator."""
    with mpl.rc_context(_LOOK):
        yield


class Sheet(Figure):
    """It keeps its look when it is saved later, and shows itself in a notebook."""

    def savefig(self, *args: Any, **options: Any) -> None:
        with styled():
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(image := BytesIO(), format="png", dpi=120)
        return image.getvalue()


def sheet(height: float, width: float = WIDTH) -> Sheet:
    return Sheet((width, height), layout="constrained")


def save_figures(
    figures: Iterable[tuple[str, Figure]], folder: str | Path, format: str = "png"
) -> list[Path]:
    """Write each as NAME.FORMAT. A file appears whole, or stays as it was.

    Examples:
        >>> import learnsim
        >>> from learnsim_analysis.plots import capacity
        >>> files = save_figures([("busy", capacity(learnsim.simulate("xor")))], "paper", "pdf")
        >>> files[0].as_posix()
        'paper/busy.pdf'
    """
    folder = Path(expanduser(folder))
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for name, figure in figures:
        files.append(folder / f"{name}.{format}")
        with whole_file(files[-1]) as draft:
            figure.savefig(draft, format=format)
    return files
