"""`compare`: policies side by side, in the same worlds."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from pydantic import Field

from learnsim.errors import InputError, nearest
from learnsim.policies.settings import POLICIES, PolicySettings
from learnsim.scenario.faults import Faults
from learnsim.scenario.overrides import Document, plain
from learnsim.settings import Settings
from learnsim_analysis.studies.execution import tuning
from learnsim_analysis.studies.execution.session import Where, check_where, open_session
from learnsim_analysis.studies.results.comparison import Comparison, contrasts
from learnsim_analysis.studies.results.sweep import jsonable
from learnsim_analysis.studies.spec.design import spelt
from learnsim_analysis.studies.spec.points import Plan, Point, Progress
from learnsim_analysis.studies.spec.settings import MOST_RUNS, Count, flattened
from learnsim_analysis.studies.spec.study import Source, read_study
from learnsim_analysis.studies.store.folder import CONTRASTS, write_json
from learnsim_analysis.studies.store.tables import run_and_export
from learnsim_analysis.studies.sweeping import handed_over

if TYPE_CHECKING:
    from pandas import DataFrame

REPLICATES = 10
Contender = str | Mapping[str, Any]


class Budget(Settings):
    trials: Annotated[int, Field(ge=1, le=10_000)]
    trial_replicates: Count


def compare(
    source: Source,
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
    """
    check_where(where)
    keys = {"vary": vary, "cases": cases, "replicates": replicates, "seed": seed}
    study = read_study(source, keys, overrides, tables, plugins, hold_back="policy")
    faults = Faults("compare", [])
    faults.validate(Budget, plain({"trials": trials, "trial_replicates": trial_replicates}), ())
    contenders = _named(policies, faults)
    faults.stop()
    seeds = study.seeds(study.settings.replicates or REPLICATES)
    plan = Plan(study, len(contenders) * (len(seeds) + tune * trials * trial_replicates), progress)
    entries = _entries(plan, contenders)
    searches = [tuning.Search(plan, *entry, trials) for entry in entries] if tune else []
    with open_session(plan, "comparison", where) as session:
        if tune:
            # No study has so many replicates that its seeds reach these.
            tuning.tune(session, searches, trials, study.seeds(trial_replicates, skip=MOST_RUNS))
        else:
            for old in ("trials.csv", "trials.parquet"):
                (session.folder / old).unlink(missing_ok=True)
        chosen = [search.best() for search in searches] or [tuning.Choice(*entry, 0, {}) for entry in entries]
        run_and_export(session, [own.point for own in chosen], seeds)
        rows = contrasts(Comparison(session.folder), [own.record() for own in chosen])
        write_json(session.folder / CONTRASTS, jsonable({"policies": rows}))
        return handed_over(Comparison(session.folder), session)


def _named(policies: Sequence[Contender] | Mapping[str, Contender], faults: Faults) -> dict[str, Document]:
    """Each policy's table, under a name of its own."""
    given, named = plain([policies] if isinstance(policies, str) else policies), dict[str, Document]()
    if not given or not isinstance(given, list | dict):
        faults.add(("policies",), "expected one or more policies")
        return {}
    for name, own in given.items() if isinstance(given, dict) else ((None, own) for own in given):
        table = dict(own) if isinstance(own, dict) else {"kind": own}
        kind = str(table.pop("kind", "importance"))
        kind = kind if kind in POLICIES else kind.lower()
        if kind not in POLICIES:
            faults.unknown(("policies",), "policy", kind, POLICIES)
        name = name or " ".join([kind, *(f"{key}={spelt(value)}" for key, value in table.items())])
        names = (f"{name} ({number})" if number > 1 else name for number in count(1))
        named[next(free for free in names if free not in named)] = {"kind": kind} | table
    return named


def _entries(plan: Plan, contenders: Mapping[str, Document]) -> list[tuple[Point, PolicySettings]]:
    """Each policy at each point, with its settings filled in."""
    study, entries = plan.study, []
    fields = {
        name: POLICIES[own["kind"]].Settings.model_fields.keys() - {"kind"}
        for name, own in contenders.items()
    }
    known = set[str]().union(*fields.values())
    for key in (
        *study.held_back,
        *study.axes,
        *(key for case in study.cases.values() for key in case.changes),
    ):
        if (field := _policy_field(key)) is not None and field not in known:
            raise InputError(
                f"{study.label}: {key}: none of the policies can take this key. {nearest(field, known)}"
            )
    for case, values in plan.settings():
        changes = study.held_back | plan.changes(case, values)
        for name, table in contenders.items():
            own = {
                key: value for key, value in changes.items() if _policy_field(key) in (None, *fields[name])
            }
            own |= dict(flattened({"policy": table}))
            if made := plan.checked({"case": case} | values | {"policy": name}, own):
                entries.append((made[0], made[1].policy))
    plan.stop()
    return entries


def _policy_field(key: str) -> str | None:
    table, _, rest = key.partition(".")
    return rest.partition(".")[0] if table == "policy" else None
