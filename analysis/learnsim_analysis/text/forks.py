"""What was changed in a fork, and what came of it."""

from collections.abc import Iterator

from rich.console import RenderableType

from learnsim.results.run import Run
from learnsim.results.summary import ratio
from learnsim_analysis.queries.forks import fork_time, weighted
from learnsim_analysis.text.layout import table
from learnsim_analysis.text.scores import ErrorUnits
from learnsim_analysis.text.wording import Times, counted, listed, number, percent


def changes(run: Run) -> Iterator[str]:
    """A sentence for each time that it was forked."""
    for fork in run.info["forks"]:
        what = listed(fork["set"], 10) or "no change"
        yield f"It was forked at {Times.of(run.info).moment(fork['at'])}, with {what}."


def learners_of(run: Run) -> str:
    """Such as "1 learner", or in a fork "1, then 2 learners"."""
    *earlier, last = (count for _, count in run.info["learners"])
    return ", then ".join([*map("{:,}".format, earlier), counted(last, "learner")])


def two_futures(original: Run, fork: Run) -> RenderableType:
    time, times, unit = fork_time(original, fork), Times.of(fork.info), ErrorUnits(fork.info).overall
    edges = fork.capacity["time"]
    since = edges[edges <= time].iloc[-1]

    def figures(run: Run) -> dict[str, str]:
        summary, later = run.summary, weighted(run).loc[run.goals["time"] >= since]
        error = ratio((later["error"] * later["scored"]).sum(), later["scored"].sum())
        found = {
            f"weighted error from {times.moment(since)}": unit.of(error),
            "weighted error in all": unit.of(summary["weighted_error"]),
        }
        if summary["metric"] != "spreads":
            found[f"{summary['metric']} in all"] = number(summary["score"])
        if original.info["queued"] or fork.info["queued"]:
            found["missed in all"] = percent(summary["missed"] or 0)
        return found | {"learning in all": times.length(summary["learner_time"])}

    one, other = figures(original), figures(fork)
    return table("Two futures", ["", "original", "fork"], [[name, one[name], other[name]] for name in one])
