"""How pursuits fared where answering takes time, in words."""

from collections.abc import Iterator

from pandas import DataFrame

from learnsim.results.run import Run
from learnsim_analysis.text.wording import WAIT_PLACES, Times, counted, percent


def fates(pursuits: DataFrame, times: Times, whose: str = "the") -> str:
    """Of some rows of the table `pursuits`; nothing if there are none."""
    if pursuits.empty:
        return ""
    counts, answered = pursuits["outcome"].value_counts(), pursuits[pursuits["outcome"] == "answered"]
    missed = counts.get("missed", 0)
    share = f"{missed:,} ({percent(missed / len(pursuits))})" if missed else "none"
    told = [f"Of {whose} {counted(len(pursuits), 'pursuit')}, {share} missed the deadline."]
    if len(answered):
        wait = round((answered["start"] - answered["arrived"]).mean(), WAIT_PLACES)
        told.append(f"Those that were answered waited {times.length(wait)} on average.")
    if waiting := counts.get("waiting", 0):
        told.append(f"The run ended with {waiting:,} still waiting, and unscored.")
    return " ".join(told)


def competition(run: Run) -> Iterator[str]:
    """Sentences on the whole run; none if answering was free."""
    if len(run.pursuits):
        yield f"Answering took {percent(run.summary['answering'])} of the learners' time."
        yield fates(run.pursuits, Times.of(run.info))
