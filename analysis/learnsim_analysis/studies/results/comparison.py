"""The result of a comparison: paired differences, the best policy, and error against work."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from learnsim.errors import InputError
from learnsim.results.json_files import read_json
from learnsim.scenario.document.overrides import Document
from learnsim_analysis.studies.results.sweep import Sweep, jsonable
from learnsim_analysis.studies.store.folder import CONTRASTS
from learnsim_analysis.studies.store.tables import COLUMNS, read_parquet


def undominated(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that no other beats in both `work` and `weighted_error`, by rising work."""
    if "standing" in table:  # A mean that lacks the runs that crashed may flatter.
        table = table[table["standing"] != "unranked"]
    rows = table.dropna(subset=["work", "weighted_error"]).sort_values(
        ["work", "weighted_error"], kind="stable"
    )
    best = rows[rows["weighted_error"] < rows["weighted_error"].cummin().shift(fill_value=np.inf)]
    return rows[rows["weighted_error"] == rows["work"].map(best.set_index("work")["weighted_error"])]


def work_to_reach(frontier: pd.DataFrame, error: float) -> float:
    """Straight between neighbours on a log-log plot. Nothing is extrapolated.

    An error below the frontier's takes `inf`; one above it takes the least work measured, an upper bound.
    """
    reached = frontier[frontier["weighted_error"] <= error].head(1)
    missed = frontier[(frontier["weighted_error"] > error) & (frontier["work"] > 0)].tail(1)
    if reached.empty or missed.empty:
        return float(reached["work"].min()) if len(reached) else np.inf
    ends = pd.concat([reached, missed])[["weighted_error", "work"]].to_numpy()
    errors, works = np.log(ends.clip(min=1e-300)).T
    return float(np.exp(np.interp(np.log(max(error, 1e-300)), errors, works)))


class Comparison(Sweep):
    """A sweep whose points are also told apart by `policy`.

    Examples:
        >>> from learnsim_analysis.studies import compare
        >>> result = compare("xor", ["never", "periodic"], replicates=3, jobs=0)
        >>> result.table.sort_values("weighted_error")["standing"].iloc[0]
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
            table = difference.assign(error=self.means(figure)["mean"])
            return table[["error", "difference", "low", "high", "covers"]].to_dict("records")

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
        return read_parquet(self._home / "trials.parquet", COLUMNS) if self.choices[0]["trials"] else None

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each point's labels, `weighted_error` and `work`, and its `difference` from the first policy.

        Among the policies at one setting, its `standing` is "best", "close" if it cannot be told from the
        best, or "worse". One that lacks a run's error is "unranked".
        """
        difference = self.differences(along="policy").rename(columns={"mean": "difference"})
        means = {figure: self.means(figure)["mean"] for figure in ("weighted_error", "work")}
        table = difference.assign(**means)[
            [*self.labels, *means, "difference", "low", "high", "runs", "covers"]
        ]
        return table.assign(**self._lost(), standing=self.from_best["standing"])

    @cached_property
    def from_best(self) -> pd.DataFrame:
        """As `differences`, from the policy of least weighted error at each setting, and with `standing`."""
        errors = self.replicates().mean(axis=1, skipna=False).fillna(np.inf)
        best = errors.groupby([self.points[label] for label in super().labels], dropna=False).transform(
            "idxmin"
        )
        table = self._estimated("weighted_error", best)
        cases = [np.isinf(errors), table.index == best, table["low"] > 0]
        return table.assign(standing=np.select(cases, ["unranked", "best", "worse"], "close"))

    def frontier(self, by_policy: bool = True) -> pd.DataFrame:
        """The rows of `table` that no other of their case, and policy, beats in both error and work."""
        groups = self.table.groupby(["case", "policy"] if by_policy else ["case"], sort=False)
        return pd.concat(undominated(rows) for _, rows in groups)

    def work_to_reach(self, error: float, policy: str, case: str | None = None) -> float:
        """The work at which a policy's frontier comes down to an error; `inf` if it never does."""
        rows = self.table[self.table["policy"] == policy]
        rows = rows if case is None else rows[rows["case"] == case]
        if rows["case"].nunique() != 1:
            raise InputError(
                f"Expected one of the policies and one of the cases, not {policy!r} and {case!r}."
            )
        return work_to_reach(undominated(rows), error)

    @property
    def summary(self) -> dict[str, Any]:
        frontier = self.frontier(by_policy=False)[[*self.labels, "weighted_error", "work"]]
        return self._counts() | {"policies": self.policies, "frontier": jsonable(frontier.to_dict("records"))}
