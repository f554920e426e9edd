import gc
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from learnsim.errors import InputError
from learnsim_analysis.cli.options import (
    Json,
    NoPlots,
    Out,
    Plugins,
    ScenarioArgument,
    Seed,
    Sets,
    load_scenario,
    overrides,
)
from learnsim_analysis.cli.terminal import progress_bar, say, show, show_json

if TYPE_CHECKING:
    from learnsim.results.run import Run
    from learnsim.scenario.scenario import Scenario

RUNS = Path("runs")


def run(
    source: ScenarioArgument,
    sets: Sets = None,
    seed: Seed = None,
    out: Out = None,
    as_json: Json = False,
    no_plots: NoPlots = False,
    plugins: Plugins = None,
    at: Annotated[
        str | None, typer.Option(metavar="T", help="Apply --set only from this time or date on, in a fork.")
    ] = None,
) -> None:
    """Simulate a scenario, write a run folder, and print a summary."""
    from learnsim.results.folder import PARTIAL, check_free

    scenario = load_scenario(source, sets if at is None else None, plugins, seed)
    time = None if at is None else _fork_time(scenario, at, overrides(sets))
    check_free(out or RUNS / PARTIAL)

    from learnsim.entity.simulate import simulate
    from learnsim_analysis.cli.compiling import compiling_announced
    from learnsim_analysis.text.forks import two_futures
    from learnsim_analysis.text.summary import summary

    try:
        with compiling_announced(), progress_bar(f"Simulating {scenario.name}") as progress:
            if time is None:
                original, result = None, simulate(scenario, progress=progress)
            else:
                original, result = _both_futures(scenario, time, overrides(sets), progress)
        gc.freeze()  # or drawing would have the collector search Numba's objects again and again
        folder, failure = _save(result, original, out, plots=not no_plots)
    except BaseException as error:
        error.add_note("No run folder was written.")
        raise
    if as_json:
        show_json(result.summary)
    else:
        show(summary(result))
        if original:
            show("")
            show(two_futures(original, result))
    say(f"\nSaved in {folder}" + ("" if no_plots or failure else f", with figures in {folder / 'plots'}"))
    if failure:
        raise failure


def _fork_time(scenario: "Scenario", at: str, changes: dict[str, Any]) -> float:
    """It also refuses, before anything is simulated, changes that a fork cannot take."""
    from learnsim_analysis.text.wording import times_of

    scenario.midway(changes)
    times = times_of(scenario)
    if not 0 <= (time := times.read(at)) < scenario.duration:
        raise InputError(f"--at {at}: a fork must start within the run. {times.extent}")
    return time


def _both_futures(
    scenario: "Scenario", time: float, changes: dict[str, Any], progress: Callable[[float], object]
) -> tuple["Run", "Run"]:
    from learnsim.entity.model import Entity
    from learnsim.entity.simulate import advance_telling

    entity, past = Entity(scenario), time / (2 * scenario.duration - time)
    each = (1 - past) / 2
    advance_telling(entity, time, lambda done: progress(done * past))
    fork = entity.fork(changes)
    advance_telling(entity, scenario.duration, lambda done: progress(past + done * each))
    advance_telling(fork, scenario.duration, lambda done: progress(1 - (1 - done) * each))
    return entity.result(), fork.result()


def _save(
    result: "Run", original: "Run | None", out: Path | None, plots: bool
) -> tuple[Path, Exception | None]:
    """The folder; and what went wrong in drawing, which must not cost the results."""
    from learnsim.results.folder import PARTIAL, file_name, rename_numbered, whole_folder
    from learnsim_analysis.queries.forks import ORIGINAL

    failure = None

    def draw(folder: Path) -> None:
        nonlocal failure
        from learnsim_analysis.plots import figures, futures, save_figures

        try:
            with whole_folder(folder / "plots") as partial:
                save_figures(figures(result), partial)
                if original:
                    save_figures([("futures", futures(original, result))], partial)
        except Exception as error:
            if isinstance(error, OSError):
                raise
            failure = error

    def also(folder: Path) -> None:
        if original:
            original.save(folder / ORIGINAL)
        if plots:
            draw(folder)

    if out:
        return result.save(out, also), failure
    RUNS.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=PARTIAL, dir=RUNS) as partial:
        saved = result.save(Path(partial, "run"), also)
        return rename_numbered(saved, RUNS / file_name(result.info["scenario"]["name"])), failure
