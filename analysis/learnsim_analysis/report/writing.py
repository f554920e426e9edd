"""From a result or its folder to the file."""

from base64 import b64encode
from collections.abc import Iterable
from io import BytesIO
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING

from learnsim.errors import InputError
from learnsim.results.folder import whole_file
from learnsim.results.opening import open_run
from learnsim.results.run import Run
from learnsim_analysis.report.templating import render
from learnsim_analysis.studies.store.folder import is_sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from learnsim_analysis.studies.results.sweep import Sweep

_MARK = b'<meta name="generator" content="learnsim">'


def report(result: "Run | Sweep | str | Path", file: str | Path | None = None) -> Path:
    """Write the report of a run, a sweep or a comparison, given as itself or as its folder.

    `file` is `report.html` in the result's folder, unless given. An earlier report there is replaced, and
    any other file is refused.

    Examples:
        >>> import learnsim
        >>> report(learnsim.simulate("xor"), "xor.html").name
        'xor.html'
    """
    if isinstance(result, str | Path):
        result = _opened(Path(expanduser(result)))
    if not (file := file or (result.folder and result.folder / "report.html")):
        raise InputError("This result has no folder, so the report needs the name of a file.")
    _check_place(file := Path(expanduser(file)))
    page = _of_run(result) if isinstance(result, Run) else _of_sweep(result)
    file.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(file) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return file


def _opened(folder: Path) -> "Run | Sweep":
    if is_sweep(folder):
        from learnsim_analysis.studies.results.opening import open_sweep

        return open_sweep(folder)
    return open_run(folder)


def _check_place(file: Path) -> None:
    if file.is_file():
        with file.open("rb") as stream:
            if _MARK in stream.read(200):
                return
    if file.exists():
        raise InputError(f"{file} already exists and is not a report. Give the name of another file.")


def _of_run(run: Run) -> str:
    from learnsim_analysis.plots import figures
    from learnsim_analysis.report.run_page import run_page

    return render("report/templates/run.html", figures=_pictures(figures(run)), **run_page(run))


def _of_sweep(sweep: "Sweep") -> str:
    from learnsim_analysis.plots.sweeps import figures
    from learnsim_analysis.report.sweep_page import sweep_page

    return render("report/templates/sweep.html", figures=_pictures(figures(sweep)), **sweep_page(sweep))


def _pictures(figures: Iterable[tuple[str, "Figure"]]) -> list[tuple[str, str]]:
    """Each one's title, and its pixels in Base64."""
    pictures = []
    for name, figure in figures:
        figure.savefig(image := BytesIO(), format="png")
        pictures.append((figure.get_suptitle() or name, b64encode(image.getvalue()).decode()))
    return pictures
