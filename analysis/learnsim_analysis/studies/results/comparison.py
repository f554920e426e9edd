"""The result of a comparison: paired differences, the best policy, and score against effort."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from learnsim.errors import InputError, nearest
from learnsim.results.json_files import read_json
from learnsim.scenario.document.overrides import Document
from learnsim_analysis.studies.results.migration import with_scores
from learnsim_analysis.studies.results.sweep import SPENT, Sweep, badness, jsonable, verdicts
from learnsim_analysis.studies.store.folder import CONTRASTS
from learnsim_analysis.studies.store.tables import COLUMNS, read_parquet


def undominated(table: pd.DataFrame, effort: str = "work") -> pd.DataFrame:
    """The rows that no other beats in both `score` and the column `effort`, by rising effort."""
    if "standing" in table:  # A mean that lacks the runs that crashed may flatter.
        table = table[table["standing"] != "unranked"]
    rows = table.assign(bad=badness(table)).dropna(subset=[effort, "bad"])
    rows = rows.sort_values([effort, "bad"], kind="stable")
    best = rows[rows["bad"] < rows["bad"].cummin().shift(fill_value=np.inf)]
    return rows[rows["bad"] == rows[effort].map(best.set_index(effort)["bad"])].drop(columns="bad")


def work_to_reach(frontier: pd.DataFrame, score: float, effort: str = "work") -> float:
    """Straight between neighbours on a log-log plot. Nothing is extrapolated.

    A score beyond the frontier's takes `inf`; one short of it the least effort measured, an upper bound.
    """
    short = badness(frontier) > badness(frontier.assign(score=score))
    reached, missed = frontier[~short].head(1), frontier[short & (frontier[effort] > 0)].tail(1)
    if reached.empty or missed.empty:
        return float(reached[effort].min()) if len(reached) else np.inf
    ends = pd.concat([reached, missed]).sort_values("score")[["score", effort]].to_numpy()
    scores, efforts = np.log(ends.clip(min=1e-300)).T
    return float(np.exp(np.interp(np.log(max(score, 1e-300)), scores, efforts)))


class Comparison(Sweep):
    """A sweep whose points are also told apart by `policy`.

    Examples:
        >>> from learnsim_analysis.studies import compare
        >>> result = compare("xor", ["never", "periodic"], replicates=3, jobs=0)
        >>> result.table.sort_values("score")["standing"].iloc[0]
        'best'
    """

    @property
    def labels(self) -> list[str]:
        return [*super().labels, "policy"]

    def detach(self) -> None:
        _ = self.choices, self.trials
        super().detach()

    @cached_property
    def choices(self) -> list[Document]:
        """For each point: its policy's `settings`, the number of `trials`, and the keys that were `tuned`."""
        shape = {"settings": dict, "trials": int, "tuned": dict}
        entries = read_json(self._home / CONTRASTS, {"policies": [shape]})["policies"]
        if len(entries) != len(self.points):
            raise InputError(f"{self._home / CONTRASTS} is damaged: it does not fit runs.parquet.")
        return [{key: own[key] for key in shape} for own in entries]

    @cached_property
    def policies(self) -> list[Document]:
        """An entry for each policy at each point, as `--json` prints them."""

        def by_level(figure: str) -> Any:
            difference = self.differences(figure, "policy").rename(columns={"mean": "difference"})
            errors = self.replicates(figure.replace("score", "error")).mean(axis=1)
            table = difference.assign(error=errors, score=self.replicates(figure).mean(axis=1))
            return table[["error", "score", "difference", "low", "high", "covers"]].to_dict("records")

        levels = {str(level): by_level(figure) for level, figure in self.levels.items()}
        entries = []
        for place, row in enumerate(self.table.to_dict("records")):
            at = {key: row.pop(key) for key in self.varied}
            entry = {"policy": row.pop("policy"), "case": row.pop("case"), "at": at} | self.choices[place]
            entries.append(
                jsonable(entry | row | {"levels": {level: rows[place] for level, rows in levels.items()}})
            )
        return entries

    @cached_property
    def trials(self) -> pd.DataFrame | None:
        """As `runs`, for the runs of the tuning, with the `settings` tried; None without tuning."""
        if not self.choices[0]["trials"]:
            return None
        trials = read_parquet(self._home / "trials.parquet", COLUMNS)
        return with_scores(trials) if self.info["format"] == 1 else trials

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each point's labels, its `score` and `difference` from the first policy, and what it spent.

        Among the policies at one setting, its `standing` is "best", "close" if it cannot be told from the
        best, or "worse". One that lacks a run's score is "unranked".
        """
        difference = self.differences(along="policy").rename(columns={"mean": "difference"})
        table = difference.assign(score=self.replicates().mean(axis=1))
        table = table[[*self.labels, "score", "difference", "low", "high", "runs", "covers"]]
        return table.assign(**self._besides(), **self._lost(), standing=self.from_best["standing"])

    @cached_property
    def from_best(self) -> pd.DataFrame:
        """As `differences`, from the policy with the best score at each setting, and with `standing`."""
        points = self.points.assign(score=self.replicates().mean(axis=1, skipna=False), metric=self.metrics)
        errors = badness(points).fillna(np.inf)
        best = errors.groupby([points[label] for label in super().labels], dropna=False).transform("idxmin")
        table = self._estimated("score", best)
        cases: list[Any] = [
            np.isinf(errors),
            table.index == best,
            verdicts(table.assign(metric=self.metrics)) == "worse",
        ]
        return table.assign(standing=np.select(cases, ["unranked", "best", "worse"], "close"))

    def frontier(self, by_policy: bool = True, effort: str | None = None) -> pd.DataFrame:
        """The rows of `table` that no other of their case, and policy, beats in both score and effort.

        `effort` is "work", "retrainings", "learner_time" or "cost". Default: the comparison's own `effort`.
        """
        groups = self.table.groupby(["case", "metric", *["policy"] * by_policy], sort=False)
        return pd.concat(undominated(rows, self.spent(effort)) for _, rows in groups)

    def spent(self, effort: str | None) -> str:
        """The column of `table` that a choice of effort stands for."""
        if effort not in (None, *SPENT):
            raise InputError(f"There is no effort {effort!r}. {nearest(str(effort), SPENT)}")
        if effort and self.table[effort].isna().all():
            raise InputError(f"These runs have no {effort}." + " Set entity.price." * (effort == "cost"))
        return effort or self.effort

    def work_to_reach(
        self, error: float, policy: str, case: str | None = None, effort: str = "work"
    ) -> float:
        """The effort at which a policy's frontier reaches the score `error`; `inf` if it never does."""
        rows = self.table[self.table["policy"] == policy]
        rows = rows if case is None else rows[rows["case"] == case]
        if rows["case"].nunique() != 1:
            raise InputError(
                f"Expected one of the policies and one of the cases, not {policy!r} and {case!r}."
            )
        return work_to_reach(undominated(rows, self.spent(effort)), error, effort)

    @property
    def summary(self) -> dict[str, Any]:
        frontier = self.frontier(by_policy=False)[[*self.labels, "score", "weighted_error", *SPENT]]
        return self._counts() | {"policies": self.policies, "frontier": jsonable(frontier.to_dict("records"))}
