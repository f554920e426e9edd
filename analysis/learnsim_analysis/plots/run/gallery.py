"""All the figures of a run."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from learnsim.results.folder import file_name
from learnsim.results.run import Run
from learnsim_analysis.plots.run.answers import answers
from learnsim_analysis.plots.run.capacity import capacity
from learnsim_analysis.plots.run.errors import errors
from learnsim_analysis.plots.run.groups import By
from learnsim_analysis.plots.run.last_value import last_value
from learnsim_analysis.plots.run.learning_types import learning_types
from learnsim_analysis.plots.run.postponements import postponements
from learnsim_analysis.plots.run.process import process as life
from learnsim_analysis.plots.run.techniques import techniques
from learnsim_analysis.plots.run.timeline import timeline
from learnsim_analysis.plots.run.utilisation import utilisation
from learnsim_analysis.queries.scenario import with_models
from learnsim_analysis.queries.tables import on_tables
from learnsim_analysis.text.wording import Moment


def figures(
    run: Run,
    *,
    process: str | None = None,
    by: By = "level",
    start: Moment | None = None,
    end: Moment | None = None,
) -> Iterator[tuple[str, Figure]]:
    """Each figure that the run has the records for, or those of one process, with a name fit for a file.

    Examples:
        >>> import learnsim
        >>> list(dict(figures(learnsim.simulate("xor"), process="parity")))
        ['process-parity']
    """
    if process is not None:
        yield f"process-{file_name(process)}", life(run, process, start=start, end=end)
        if run.has("uses"):
            yield f"answers-{file_name(process)}", answers(run, process, start=start, end=end)
        return
    yield "timeline", timeline(run, start=start, end=end)
    yield "utilisation", utilisation(run, by=by, start=start, end=end)
    yield "errors", errors(run, by=by, start=start, end=end)
    yield "learning-types", learning_types(run, start=start, end=end)
    yield "postponements", postponements(run, start=start, end=end)
    yield "capacity", capacity(run, start=start, end=end)
    if not all(with_models(run)):  # a `model` has the one technique
        yield "techniques", techniques(run, start=start, end=end)
    if on_tables(run)["ratio"].notna().any():
        yield "last-value", last_value(run)
    if run.has("uses"):
        yield "answers", answers(run, start=start, end=end)
