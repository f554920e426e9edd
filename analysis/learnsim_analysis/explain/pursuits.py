"""How the pursuits that needed a process fared, and who had the learners while the missed ones waited."""

from math import inf

import numpy as np
from pandas import DataFrame, concat

from learnsim.results.intervals import coverage
from learnsim.results.run import Run
from learnsim_analysis.queries.pursuits import goals_using
from learnsim_analysis.text.pursuits import fates
from learnsim_analysis.text.wording import Times, counted, listed, percent

RECENT_PURSUITS = 20


def explain_pursuits(run: Run, process: str, at: float = inf) -> str:
    """Over the whole run, or the latest that had been answered or missed at a time."""
    if run.pursuits.empty:
        return ""
    own = run.pursuits[run.pursuits["goal"].isin(goals_using(run, process))]
    waiting = ((own["arrived"] <= at) & (at < own["start"])).sum()
    if at < inf:
        own = own[(own["start"] <= at) & (own["outcome"] != "waiting")].tail(RECENT_PURSUITS)
    told = (
        f"It had {counted(waiting, 'pursuit')} waiting for an answer." if waiting else "",
        fates(own, Times.of(run.info), "its latest" if at < inf else "its"),
        _blame(run, own[own["outcome"] == "missed"]),
    )
    return " ".join(filter(None, told))


def _blame(run: Run, missed: DataFrame) -> str:
    """The learners' time by what it went to, counted once for each missed pursuit that waited through it."""
    if not (missed["start"] > missed["arrived"]).any():
        return ""
    edges = np.unique(missed[["arrived", "start"]])
    waited = np.append(0, (coverage(edges, missed["arrived"], missed["start"]) * np.diff(edges)).cumsum())
    front = run.stints[run.stints["ground"] == "foreground"]
    held = concat(
        [run.pursuits.assign(by="other answers"), front.assign(by="foreground jobs of " + front["process"])]
    )
    held["time"] = np.interp(held["end"], edges, waited) - np.interp(held["start"], edges, waited)
    shares = (held.groupby("by")["time"].sum() / held["time"].sum()).nlargest(3)
    named = (f"{name} ({percent(share)})" for name, share in shares[shares > 0.005].items())
    return f"The missed ones waited behind {listed(named)}."
