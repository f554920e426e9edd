"""Questions about the pursuits of a run in which answering took time."""

from pandas import DataFrame

from learnsim.results.run import Run
from learnsim_analysis.queries.scenario import settings_of


def goals_using(run: Run, process: str) -> list[str]:
    return [goal for goal, processes in run.info["queued"].items() if process in processes]


def with_fates(run: Run) -> DataFrame:
    """The table `pursuits`, with the `uses` of each and its `fate`. A late one was answered after a wait."""
    pursuits, queued = run.pursuits, run.info["queued"]
    uses = {goal: settings_of(run, "goals", goal)["uses"] * len(own) for goal, own in queued.items()}
    late = (pursuits["outcome"] == "answered") & (pursuits["start"] > pursuits["arrived"])
    return pursuits.assign(uses=pursuits["goal"].map(uses), fate=pursuits["outcome"].mask(late, "late"))
