"""What happened in a run, in a few sentences."""

from learnsim.results.run import Run
from learnsim_analysis.explain.jobs import all_waits
from learnsim_analysis.queries.scenario import by_time
from learnsim_analysis.queries.tables import waited_by_reason
from learnsim_analysis.text.forks import changes, learners_of
from learnsim_analysis.text.pursuits import competition
from learnsim_analysis.text.scores import level_scores, score_units, spending, worst_first
from learnsim_analysis.text.wording import Times, because, counted, listed, percent


def story(run: Run) -> list[str]:
    parts = _answers, _competing, _learning, _waiting, _changes, _worst
    return [told for part in parts if (told := part(run))]


def _competing(run: Run) -> str:
    return " ".join([*changes(run), *competition(run)])


def _answers(run: Run) -> str:
    summary, times = run.summary, Times.of(run.info)
    told = (
        f"In {times.whole}, {counted(len(run.processes), 'process', 'processes')} "
        f"{'took in' if summary['missed'] else 'answered'} "
        f"{counted(summary['uses'], 'row')} for {counted(len(summary['goals']), 'goal')}."
    )
    unit = score_units(run).overall
    if summary["score"] is None:
        return f"{told} No use counts towards the {unit.metric.words}."
    told += f" The {unit.metric.words} was {unit.of(summary['score'])}."
    scores = {level: own["score"] for level, own in summary["levels"].items() if own["score"] is not None}
    if len(set(scores.values())) < 2:
        return told
    low, high, said = (
        min(scores, key=scores.__getitem__),
        max(scores, key=scores.__getitem__),
        level_scores(run),
    )
    least = f"Level {low} had the least {unit.short}, {said[low]}"
    return f"{told} {least}, and level {high} the most, {said[high]}."


def _worst(run: Run) -> str:
    scored, units, told = run.processes.dropna(subset="score"), score_units(run), []
    if len(scored) > 1:
        name, score = worst_first(scored, units.overall).iloc[0][["process", "score"]]
        waits = waited_by_reason(run.postponements[run.postponements["process"] == name])
        told.append(f"The process that erred most was {name}, with {units.process(name).of(score)}.")
        told.append(all_waits(waits, Times.of(run.info)))
    for column, what in (
        ("last_value_error", "last known truth"),
        ("seasonal_error", "truth of a season before"),
    ):
        if beaten := scored["process"][scored[column] < scored["raw_error"]].tolist():
            told.append(f"Repeating the {what} would have done better for {listed(beaten, 3)}.")
    return " ".join(told)


def _learning(run: Run) -> str:
    started = run.jobs.loc[run.jobs["started"].notna(), ["type", "work", "outcome"]]
    if started.empty:
        return "No job was started, so nothing was learned."
    work = started.groupby("type")["work"].sum()
    told = (
        f"{learners_of(run)} ran {counted(len(started), 'job')}, "
        f"which took {percent(run.summary['busy'])} of the time."
    )
    if by_time(run):
        told += f" That came to {spending(run.summary, Times.of(run.info))}."
    elif len(work) > 1 and work.sum():
        told += f" The type with most work was {work.idxmax()}, with {percent(work.max() / work.sum())}."
    useful = started["outcome"].isin(["met", "improved"]).mean()
    return f"{told} Of the jobs, {percent(useful)} met their target or came nearer to it."


def _waiting(run: Run) -> str:
    lengths = waited_by_reason(run.postponements)
    if not (whole := sum(lengths.values())):
        return "No job had to wait." if len(run.jobs) else ""
    shares = (
        f"{percent(length / whole)} because {because(reason)}" for reason, length in list(lengths.items())[:2]
    )
    mean = Times.of(run.info).length(whole / len(run.jobs))
    return f"In the run as a whole, a job waited for {mean} on average: {', and '.join(shares)}."


def _changes(run: Run) -> str:
    """Jumps are counted for each process that they touch, as breaks are."""
    counts = run.events["event"].value_counts()
    jumps, breaks, undone = (int(counts.get(event, 0)) for event in ("jump", "break", "false_break"))
    if not jumps + breaks:
        return ""
    met = f"met {counted(jumps, 'jump')} of the world and " if jumps else ""
    rest = f", {undone:,} of which proved false" if undone else ""
    return f"The processes {met}noticed {counted(breaks, 'break')} in their error{rest}."
