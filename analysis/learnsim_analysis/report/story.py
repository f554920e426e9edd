"""What happened in a run, in a few sentences."""

from learnsim.results.run import Run
from learnsim_analysis.queries.tables import waited_by_reason
from learnsim_analysis.text.wording import Times, because, counted, listed, number, percent


def story(run: Run) -> list[str]:
    return [told for part in (_answers, _worst, _learning, _waiting, _changes) if (told := part(run))]


def _answers(run: Run) -> str:
    summary, times = run.summary, Times.of(run.info)
    told = (
        f"In {times.length(times.duration)}, {counted(len(run.processes), 'process', 'processes')} "
        f"answered {counted(summary['uses'], 'row')} for {counted(len(summary['goals']), 'goal')}."
    )
    if summary["weighted_error"] is None:
        return f"{told} No use counts towards the weighted error."
    told += f" The weighted error was {number(summary['weighted_error'])}."
    errors = {level: own["error"] for level, own in summary["levels"].items() if own["error"] is not None}
    best, worst = min(errors, key=errors.__getitem__), max(errors, key=errors.__getitem__)
    if best == worst:
        return told
    return (
        f"{told} Level {best} was served best, with an error of {number(errors[best])}, "
        f"and level {worst} worst, with {number(errors[worst])}."
    )


def _worst(run: Run) -> str:
    scored, told = run.processes.dropna(subset="error"), []
    if len(scored) > 1:
        worst = scored.nlargest(1, "error").iloc[0]
        told.append(f"The process that erred most was {worst['process']}, with {number(worst['error'])}.")
    if beaten := scored["process"][scored["last_value_error"] < scored["raw_error"]].tolist():
        told.append(f"Repeating the last known truth would have done better for {listed(beaten, 3)}.")
    return " ".join(told)


def _learning(run: Run) -> str:
    started = run.jobs.loc[run.jobs["started"].notna(), ["type", "work", "outcome"]]
    if started.empty:
        return "No job was started, so nothing was learned."
    learners, work = run.info["scenario"]["entity"]["learners"], started.groupby("type")["work"].sum()
    told = (
        f"{counted(learners, 'learner')} ran {counted(len(started), 'job')}, "
        f"which took {percent(run.summary['busy'])} of the time."
    )
    if len(work) > 1 and work.sum():
        told += f" The type with most work was {work.idxmax()}, with {percent(work.max() / work.sum())}."
    useful = started["outcome"].isin(["met", "improved"]).mean()
    return f"{told} Of the jobs, {percent(useful)} met their target or came nearer to it."


def _waiting(run: Run) -> str:
    lengths = waited_by_reason(run.postponements)
    if not (whole := lengths.sum()):
        return "No job had to wait." if len(run.jobs) else ""
    shares = (
        f"{percent(length / whole)} because {because(str(reason))}"
        for reason, length in lengths.head(2).items()
    )
    mean = Times.of(run.info).length(whole / len(run.jobs))
    return f"A job waited for {mean} on average: {', and '.join(shares)}."


def _changes(run: Run) -> str:
    """Jumps are counted for each process that they touch, as breaks are."""
    counts = run.events["event"].value_counts()
    jumps, breaks, undone = (int(counts.get(event, 0)) for event in ("jump", "break", "false_break"))
    if not jumps + breaks:
        return ""
    met = f"met {counted(jumps, 'jump')} of the world and " if jumps else ""
    rest = f", {undone:,} of which proved false" if undone else ""
    return f"The processes {met}noticed {counted(breaks, 'break')} in their error{rest}."
