"""`advise`: replays a log through a plan's policy, and reads off what the policy is waiting for."""

from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from learnsim.entity.model import Entity
from learnsim.entity.process import Process
from learnsim.errors import InputError
from learnsim.scenario.document.cache import FileCache
from learnsim.scenario.document.overrides import named_tables
from learnsim.scenario.loading import read_draft
from learnsim.scenario.resolve.families import member_name
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.planning.advice.log import Member, read_log
from learnsim_analysis.planning.advice.playback import LoggedModel, LoggedRetrainings
from learnsim_analysis.planning.rows import on_rows, require_rows
from learnsim_analysis.planning.search.candidates import KINDS, today_of
from learnsim_analysis.text.wording import Moment, times_of

if TYPE_CHECKING:
    from pandas import DataFrame


def advise(
    plan: Scenario | str | Path, log: "str | Path | DataFrame", *, at: Moment | None = None
) -> dict[str, Any]:
    """As `learnsim advise --json`: the models to `retrain`, most urgent first, and the `corrections`.

    `plan` is a scenario, its file, or the folder of a plan. `at` is the present time or date: by default the
    last in the log. No model is fitted, and nothing is written.

    Examples:
        >>> from learnsim_analysis.planning import sample_fleet, simulated_log
        >>> weekly = sample_fleet(shops=2, days=60)
        >>> advice = advise(weekly, simulated_log(weekly, until="2023-02-19"), at="2023-02-19")
        >>> [own["model"] for own in advice["retrain"]]
        ['shop 1', 'shop 2']
    """
    plan = plan if isinstance(plan, Scenario) else _without_models(Path(expanduser(plan)))
    require_loggable(plan)
    policy = today_of(plan).policy
    ((source, planned),), (declared,) = plan.tables.items(), plan.declared.processes
    read = read_log(
        Path(expanduser(log)) if isinstance(log, str | Path) else log,
        plan,
        policy.get("every") or policy.get("cadence"),
    )
    shift = read.axis.read(planned.table.times[0])
    now = read.axis.read(read.table.times[-1]) if at is None else times_of(plan).read(at) + shift
    if not (parsed := read.parsed(planned, now)).members:
        raise InputError(f"The log has no answer up to {times_of(plan).moment(now - shift)}.")
    changes = {
        "policy": policy,
        "duration": now + 1,
        "entity": {"learners": len(parsed.members), "answering_load": None},
        "record": {"uses": None, "interval": None},
        "goals.*.deadline": None,
    }
    entity = Entity(on_rows(plan, plan.draft.with_(changes, None), {source: parsed}))
    members, names = dict[str, Member](), {member_name(declared, own): own for own in parsed.members}
    for name, process in entity.processes.items():
        members[name] = member = read.member(names[name], process.spec.outputs, now)
        _require_answers(member, names[name] or name, entity.spec)
        process.knowledge.model = LoggedModel(process, member.answers)  # type: ignore[assignment]
    LoggedRetrainings(entity, members)
    entity.advance(now)
    waiting = (job for desk in entity.scheduler.dispatcher.desks.values() for job in desk.waiting.values())
    return {
        "at": _stamp(entity.spec, now),
        "retrain": [
            {
                "model": names[job.process] or declared,
                "due_since": _stamp(entity.spec, job.requested),
                "rows": len(entity.processes[job.process].knowledge.records[-policy.get("records", 0) :]),
            }
            for job in sorted(waiting, key=lambda job: job.rank)
        ],
        "corrections": [
            {"model": names[name] or declared} | own
            for name, process in entity.processes.items()
            for own in _corrections(process)
        ],
    }


def _without_models(path: Path) -> Scenario:
    """The log has the answers, so the user's own code need not be there."""
    draft = read_draft(path / "plan.toml" if (path / "plan.toml").is_file() else path, ())[0]
    tables = named_tables(draft.document, "processes")
    named = (name for name, own in tables.items() if isinstance(own, dict) and own.get("model"))
    processes = {name: {"model": "ridge", "options": None, "retraining_takes": 1} for name in named}
    return Scenario.from_draft(draft.with_({"processes": processes} if processes else {}, None), FileCache())


def require_loggable(plan: Scenario) -> None:
    require_rows(plan)
    declared, policy, label = plan.declared, plan.policy, plan.draft.label
    if max(len(declared.sources), len(declared.processes), len(declared.goals)) > 1:
        raise InputError(f"{label}: a log is of one table, process and goal. Make a scenario for each.")
    steps = policy.kind == "value" and plan.processes[0].learning.can.refit_cheaply
    if policy.kind not in KINDS or steps:
        raise InputError(
            f"{label}: policy.kind: a log can drive never, periodic, threshold, and value on a `model`."
        )
    checks = policy.kind != "value" and getattr(policy, "check", False)
    if today_of(plan).policy.get("forget", policy.forget) or checks:
        raise InputError(
            f"{label}: policy: `forget` and `check` try a model on rows that it never answered, which a log "
            "cannot show. Set both to false."
        )


def _require_answers(member: Member, name: str, scenario: Scenario) -> None:
    """Only rows from before a model's first answer may lack one: they are its history."""
    empty = np.isnan(np.hstack(member.answers)).any(axis=1)
    if len(gaps := np.flatnonzero(empty & (np.cumsum(~empty) > 0))):
        when = times_of(scenario).moment(member.times[gaps[0]])
        raise InputError(f"The log has a row of {name!r} at {when} with neither an answer nor a retraining.")


def _stamp(scenario: Scenario, time: float) -> str | float:
    """As the log has it."""
    (parsed,) = scenario.tables.values()
    return times_of(scenario).moment(time) if scenario.origin else float(time + parsed.table.times[0])


def _corrections(process: Process) -> list[dict[str, Any]]:
    correction, found = process.knowledge.correction, []
    for output, (rate, offsets) in zip(
        process.spec.outputs, correction.present if correction else (), strict=False
    ):
        add = dict(zip(output.classes, offsets, strict=False)) if output.classes else offsets[0]
        found.append({"output": output.name, "add": add, "rate": rate})
    return found
