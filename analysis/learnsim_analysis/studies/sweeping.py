"""`sweep` and `open_sweep`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from learnsim_analysis.studies.execution.session import Session, Where, check_where, open_session
from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.studies.spec.points import Plan, Progress
from learnsim_analysis.studies.spec.study import Source, read_study
from learnsim_analysis.studies.store.folder import read_header
from learnsim_analysis.studies.store.tables import run_and_export

if TYPE_CHECKING:
    from pandas import DataFrame

S = TypeVar("S", bound=Sweep)
REPLICATES = 5


def sweep(
    source: Source,
    vary: Mapping[str, Any] | None = None,
    *,
    cases: Mapping[str, Mapping[str, Any]] | None = None,
    replicates: int | None = None,
    design: str | None = None,
    samples: int | None = None,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    tables: Mapping[str, "DataFrame"] | None = None,
    plugins: Sequence[str | Path] = (),
    progress: Progress | None = None,
    **where: Unpack[Where],
) -> Sweep:
    """Run a scenario at many settings, each with the same seeds. With a folder, do only what it lacks.

    `source` is a study, a `Scenario`, or anything that `learnsim.load` takes. The arguments from `vary` to
    `seed` are a study file's keys, and go over the file's. The next three go to `load`. `where` may hold
    `jobs`, `cluster`, `out` and `under`.
    """
    check_where(where)
    keys = {"vary": vary, "cases": cases, "replicates": replicates, "design": design, "samples": samples}
    study = read_study(source, keys | {"seed": seed}, overrides, tables, plugins)
    count = study.settings.replicates or REPLICATES
    plan = Plan(study, count, progress)
    checked = (plan.checked({"case": case} | own, plan.changes(case, own)) for case, own in plan.settings())
    points = [own[0] for own in checked if own]
    plan.stop()
    with open_session(plan, "sweep", where) as session:
        run_and_export(session, points, study.seeds(count))
        return handed_over(Sweep(session.folder), session)


def handed_over(result: S, session: Session) -> S:
    result.simulated = session.simulated
    if not session.kept:
        result.detach()
    return result


def open_sweep(folder: str | Path) -> Sweep:
    """The sweep in a folder; a `Comparison` if `compare` made it."""
    folder = Path(folder)
    return (Comparison if read_header(folder)["kind"] == "comparison" else Sweep)(folder)
