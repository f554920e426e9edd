"""`sweep`: one scenario at many settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from learnsim_analysis.studies.execution.session import Where, check_where, open_session
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.studies.spec.files import StudySource
from learnsim_analysis.studies.spec.points import PointMaker, Progress
from learnsim_analysis.studies.spec.study import read_study
from learnsim_analysis.studies.store.tables import Runs

if TYPE_CHECKING:
    from pandas import DataFrame

REPLICATES = 5


def sweep(
    source: StudySource,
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
    `jobs`, `cluster`, `out`, `under` and `on_failure`.

    Examples:
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> result.runs[["entity.speed", "seed"]].to_numpy().tolist()
        [[1000.0, 1.0], [1000.0, 2.0], [100000.0, 1.0], [100000.0, 2.0]]
    """
    check_where(where)
    keys = {"vary": vary, "cases": cases, "replicates": replicates, "design": design, "samples": samples}
    study = read_study(source, keys | {"seed": seed}, overrides, tables, plugins)
    count = study.settings.replicates or REPLICATES
    maker = PointMaker(study, count, progress)
    points = [point for point, _ in maker.checked()]
    with open_session(maker, "sweep", where) as session:
        return session.finish(Runs(points, study.seeds(count)))
