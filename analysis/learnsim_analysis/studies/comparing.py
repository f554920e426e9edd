"""`compare`: policies side by side, in the same worlds."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack, cast

from pydantic import Field

from learnsim.policies.settings import POLICIES
from learnsim.scenario.document.overrides import Document, plain
from learnsim.scenario.faults import Faults
from learnsim.settings import Settings
from learnsim_analysis.studies.execution import tuning
from learnsim_analysis.studies.execution.session import Where, check_where, open_session
from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.spec.design import spelt
from learnsim_analysis.studies.spec.files import StudySource
from learnsim_analysis.studies.spec.points import PointMaker, Progress
from learnsim_analysis.studies.spec.settings import MOST_RUNS, Count
from learnsim_analysis.studies.spec.study import read_study
from learnsim_analysis.studies.store.tables import Runs

if TYPE_CHECKING:
    from pandas import DataFrame

REPLICATES = 10
Contender = str | Mapping[str, Any]


class Budget(Settings):
    trials: Annotated[int, Field(ge=1, le=10_000)]
    trial_replicates: Count


def compare(
    source: StudySource,
    policies: Sequence[Contender] | Mapping[str, Contender],
    vary: Mapping[str, Any] | None = None,
    *,
    tune: bool = False,
    trials: int = 16,
    trial_replicates: int = 3,
    cases: Mapping[str, Mapping[str, Any]] | None = None,
    replicates: int | None = None,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    tables: Mapping[str, "DataFrame"] | None = None,
    plugins: Sequence[str | Path] = (),
    progress: Progress | None = None,
    **where: Unpack[Where],
) -> Comparison:
    """Run each policy at each point of a study, and pair it with the first policy.

    A policy is a kind or a `[policy]` table; a mapping gives them names. A `policy.` key in `overrides` or
    `vary` goes to the policies that have it. With `tune`, each policy first gets `trials` settings at each
    point, on `trial_replicates` seeds that are not reported. The other arguments are those of `sweep`.

    Examples:
        >>> result = compare("xor", ["never", {"kind": "periodic", "every": 20}], replicates=3, jobs=0)
        >>> result.table[["policy", "runs"]].to_numpy().tolist()
        [['never', 3], ['periodic every=20', 3]]
    """
    check_where(where)
    keys = {"vary": vary, "cases": cases, "replicates": replicates, "seed": seed}
    faults = Faults("compare", [])
    faults.validate(Budget, plain({"trials": trials, "trial_replicates": trial_replicates}), ())
    contenders = _named(policies, faults)
    faults.stop()
    study = read_study(source, keys, overrides, tables, plugins, list(contenders.values()))
    seeds = study.seeds(study.settings.replicates or REPLICATES)
    maker = PointMaker(study, len(contenders) * (len(seeds) + tune * trials * trial_replicates), progress)
    chosen = [tuning.Choice(point, scenario.policy, 0, {}) for point, scenario in maker.checked(contenders)]
    with open_session(maker, "comparison", where) as session:
        tried = None
        if tune:
            searches = [tuning.Search(maker, own.point, own.settings, trials) for own in chosen]
            # No study has so many replicates that its seeds reach these.
            tried = tuning.tune(session, searches, trials, study.seeds(trial_replicates, skip=MOST_RUNS))
            chosen = [search.best() for search in searches]
        runs = Runs([own.point for own in chosen], seeds)
        return cast(Comparison, session.finish(runs, tried, [own.record() for own in chosen]))


def _named(policies: Sequence[Contender] | Mapping[str, Contender], faults: Faults) -> dict[str, Document]:
    """Each policy's table, under a name of its own."""
    given, named = plain([policies] if isinstance(policies, str) else policies), dict[str, Document]()
    if not given or not isinstance(given, list | dict):
        faults.add(("policies",), "expected one or more policies")
        return {}
    for name, own in given.items() if isinstance(given, dict) else ((None, own) for own in given):
        table = dict(own) if isinstance(own, dict) else {"kind": own}
        kind = str(table.pop("kind", "importance"))
        kind = kind.lower() if kind not in POLICIES and kind.lower() in POLICIES else kind
        name = name or " ".join([kind, *(f"{key}={spelt(value)}" for key, value in table.items())])
        names = (f"{name} ({number})" if number > 1 else name for number in count(1))
        named[next(free for free in names if free not in named)] = {"kind": kind} | table
    return named
