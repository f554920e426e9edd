"""The story of one job."""

from collections.abc import Iterator, Mapping
from math import isnan
from typing import Any

from learnsim.learning.why import Why
from learnsim_analysis.text.scores import ErrorUnit
from learnsim_analysis.text.wording import WAIT_PLACES, Times, because, counted, listed, number, percent

_MEASURES = {
    "adjust": "the error on the newest mismatch",
    "historical_adjust": "the number of mismatching records",
    "learn": "the error on the new records",
    "historical_learn": "the error on its memory",
    "incremental_adjust": "the error on held-out records",
    "certainty": "the error on its memory",
    "rewire": "the number of dendrites",
    "probe": "the error of a trial copy",
}
_OUTCOMES = {
    "met": "It met its target at {}",
    "improved": "It ended at {}, short of its target but with a gain",
    "failed": "It failed at {}",
    "superseded": "It ended at {}, but its result was dropped, as the model had changed meanwhile",
}


def explain_job(
    job: Any, waits: Mapping[str, float], times: Times, unit: ErrorUnit, of_model: bool = False
) -> list[str]:
    """Sentences on what it was, why it had that type, what it waited for and what came of it.

    `job` is a row of `run.jobs.itertuples()`, and `waits` its whole time of waiting for each reason.
    `of_model` says that its process has a `model`, and no network.
    """
    return [
        request(job, times),
        *Why.of(job.why).sentences(),
        *waiting(job, waits, times),
        *result(job, times, unit, of_model),
    ]


def title(job: Any) -> str:
    return f"job {job.job} ({job.type}, {job.ground}, level {job.level})"


def request(job: Any, times: Times) -> str:
    if isnan(job.started):
        start = "never started"
    else:
        start = (
            "started at once" if job.started == job.requested else f"started at {times.moment(job.started)}"
        )
    return f"J{title(job)[1:]} was requested at {times.moment(job.requested)} and {start}."


def waiting(job: Any, waits: Mapping[str, float], times: Times) -> Iterator[str]:
    longest = sorted((own for own in waits.items() if own[1] > 0), key=lambda own: -own[1])
    total = times.length(sum(waits.values()))
    if len(longest) == 1:
        yield f"It waited {total} because {because(longest[0][0])}."
    elif longest:
        parts = (f"{times.length(length)} because {because(reason)}" for reason, length in longest)
        yield f"It waited {total} in all: {listed(parts, len(longest))}."
    if job.preemptions:
        often = {1: "once", 2: "twice"}.get(job.preemptions, f"{job.preemptions:,} times")
        yield f"Something more urgent interrupted it {often}."


def all_waits(waits: Mapping[str, float], times: Times) -> str:
    """Why the jobs of one process waited. `waits` has their time for each reason, the longest first."""
    if not (total := sum(waits.values())):
        return "None of its jobs had to wait."
    parts = (f"{percent(own / total)} because {because(reason)}" for reason, own in waits.items() if own)
    return f"Its jobs waited {times.length(total)} in all: {listed(parts, len(waits))}."


def result(job: Any, times: Times, unit: ErrorUnit, of_model: bool) -> Iterator[str]:
    if job.outcome == "unfinished":
        yield "The run ended before it could finish."
    elif isnan(job.started):
        yield f"The policy withdrew it at {times.moment(job.finished)}."
    elif job.outcome == "superseded" and isnan(job.before):
        yield f"A break or a change of structure cut it short at {times.moment(job.finished)}."
    else:
        yield f"{_OUTCOMES[job.outcome].format(times.moment(job.finished))}{_change(job, unit)}."
        yield _fitting(job, times) if of_model else _effort(job)


def _change(job: Any, unit: ErrorUnit) -> str:
    if isnan(job.before) or isnan(job.after):
        return ""
    # Small steps and the choice of a context are recorded as `adjust`, but have measures of their own.
    own_measure = job.type == "adjust" and not job.why.startswith("level")
    measure = "its error" if own_measure else _MEASURES.get(job.type, "its measure")
    worded = unit.of if "error" in measure else number
    before, after = (worded(value if abs(value) > 1e-6 else 0) for value in (job.before, job.after))
    if before == after:
        return f": {measure} {'was already' if job.outcome == 'met' else 'stayed at'} {before}"
    return f": {measure} went from {before} to {after}"


def _fitting(job: Any, times: Times) -> str:
    took = times.spent(round(max(0, job.finished - job.requested - job.waited), WAIT_PLACES))
    did = "refitted the model" if job.retraining else "taught the model its newest records"
    kept = job.tried and job.outcome in ("met", "improved")
    return f"It took {took} and {did if kept else 'left the model as it was'}."


def _effort(job: Any) -> str:
    tried = job.tried.split()
    most = f", of which {job.technique} did most" if len(tried) > 1 else ""
    used = f"used {listed(tried, len(tried))}{most}, " if tried else ""
    kept = job.weights_changed and job.outcome != "superseded" and job.type != "probe"
    changed = f"changed {counted(job.weights_changed, 'weight')}" if kept else "left the network as it was"
    return f"It {used}took {number(job.work)} units of work and {changed}."
