import gc
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from learnsim_analysis.cli.options import (
    Json,
    NoPlots,
    Out,
    Plugins,
    ScenarioArgument,
    Seed,
    Sets,
    load_scenario,
)
from learnsim_analysis.cli.terminal import progress_bar, say, show, show_json

if TYPE_CHECKING:
    from learnsim.results.run import Run

RUNS = Path("runs")


def run(
    source: ScenarioArgument,
    sets: Sets = None,
    seed: Seed = None,
    out: Out = None,
    as_json: Json = False,
    no_plots: NoPlots = False,
    plugins: Plugins = None,
) -> None:
    """Simulate a scenario, write a run folder, and print a summary."""
    from learnsim.results.folder import PARTIAL, check_free

    scenario = load_scenario(source, sets, plugins, seed)
    check_free(out or RUNS / PARTIAL)

    from learnsim.entity.simulate import simulate
    from learnsim_analysis.cli.compiling import compiling_announced
    from learnsim_analysis.text.summary import summary

    try:
        with compiling_announced(), progress_bar(f"Simulating {scenario.name}") as progress:
            result = simulate(scenario, progress=progress)
        gc.freeze()  # or drawing would have the collector search Numba's objects again and again
        folder, failure = _save(result, out, plots=not no_plots)
    except BaseException as error:
        error.add_note("No run folder was written.")
        raise
    if as_json:
        show_json(result.summary)
    else:
        show(summary(result))
    say(f"\nSaved in {folder}" + ("" if no_plots or failure else f", with figures in {folder / 'plots'}"))
    if failure:
        raise failure


def _save(result: "Run", out: Path | None, plots: bool) -> tuple[Path, Exception | None]:
    """The folder; and what went wrong in drawing, which must not cost the results."""
    from learnsim.results.folder import PARTIAL, file_name, rename_numbered, whole_folder

    failure = None

    def draw(folder: Path) -> None:
        nonlocal failure
        from learnsim_analysis.plots import figures, save_figures

        try:
            with whole_folder(folder / "plots") as partial:
                save_figures(figures(result), partial)
        except Exception as error:
            if isinstance(error, OSError):
                raise
            failure = error

    also = draw if plots else None
    if out:
        return result.save(out, also), failure
    RUNS.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=PARTIAL, dir=RUNS) as partial:
        saved = result.save(Path(partial, "run"), also)
        return rename_numbered(saved, RUNS / file_name(result.info["scenario"]["name"])), failure
