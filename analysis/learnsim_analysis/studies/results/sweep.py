"""The result of a sweep: its runs, and their means and differences."""

import json
import math
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from learnsim.display import ERROR_UNITS, card
from learnsim.errors import InputError, nearest
from learnsim.learning.metrics import METRICS
from learnsim_analysis.studies.intervals import estimate
from learnsim_analysis.studies.results.blocks import SEEDS, in_words, over_blocks
from learnsim_analysis.studies.results.migration import with_scores
from learnsim_analysis.studies.results.sensitivity import first_order
from learnsim_analysis.studies.store.folder import read_header
from learnsim_analysis.studies.store.tables import COLUMNS, HISTORY, SCORES, STEPS, read_parquet
from learnsim_analysis.text.scores import ErrorUnit
from learnsim_analysis.text.wording import NO_UNIT, counted

OVER_TIME = {"weighted_error": (0, "error"), "score": (0, "score")}
OVER_TIME |= {f"levels.{level}.{own}": (level, own) for level in range(1, 6) for own in ("error", "score")}
"""The figures that a run on a table also records over time (level and column of `steps.parquet`)."""
SPENT = ("work", "retrainings", "learner_time", "cost")


def badness(table: pd.DataFrame, column: str = "score") -> "pd.Series[float]":
    """A column of scores or their differences, with its sign turned where the `metric` is best when high."""
    turned = table["metric"].isin([name for name, own in METRICS.items() if own.higher_is_better])
    return table[column].mask(turned, -table[column])


def verdicts(table: pd.DataFrame) -> "pd.Series[str]":
    """What each interval of a difference says. The table has `low`, `high`, `runs` and `metric`."""
    one, other = badness(table, "low"), badness(table, "high")
    words = [(table["runs"] == 0, "no result"), ((one < 0) & (other < 0), "better")]
    words += [((one > 0) & (other > 0), "worse"), ((one == 0) & (other == 0), "the same")]
    return pd.Series("unclear", table.index).case_when(list(words))


def jsonable(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: jsonable(own) for key, own in value.items()}
    if isinstance(value, list):
        return [jsonable(own) for own in value]
    if isinstance(value, float):
        return None if math.isnan(value) else str(value) if math.isinf(value) else float(value)
    return value


class Sweep:
    """`info` is what `sweep.json` holds. Tables are DataFrames, read when they are asked for.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> list(result.means("work"))
        ['case', 'entity.speed', 'mean', 'low', 'high', 'runs', 'covers']
        >>> result.differences(along="entity.speed")["mean"][0].item()
        0.0
    """

    def __init__(self, folder: Path) -> None:
        self.info, self._home = read_header(folder), folder.absolute()
        self.folder: Path | None = folder
        self.varied: list[str] = self.info["varied"]
        self.simulated = 0
        """The runs that were done just now, and not found in the folder."""
        if not (folder / "runs.parquet").is_file():
            raise InputError(f"{folder} has no runs.parquet yet. Give its command again to finish the sweep.")

    def __repr__(self) -> str:
        waiting = f", {len(self.unfinished)} unfinished" if len(self.unfinished) else ""
        return f"<{type(self).__name__} {self.info['name']!r}: {len(self.runs)} runs{waiting}>"

    def _repr_html_(self) -> str:
        runs = self.losses or f"{len(self.runs):,} runs."
        return card(
            f"{type(self).__name__} {self.info['name']}",
            self.info["description"],
            f"{runs} {ERROR_UNITS} low and high bound a 95% interval. {self.coverage}",
            points=({str(key): own for key, own in row.items()} for row in self.table.to_dict("records")),
        )

    def detach(self) -> None:
        """Read everything, so that the folder may go."""
        _ = self.runs, self.histories, self.cycles, self._steps
        self.folder = None

    @property
    def labels(self) -> list[str]:
        """The columns that tell the points apart."""
        return ["case", *self.varied]

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One row for each run."""
        old, file = self.info["format"] == 1, self._home / "runs.parquet"
        runs = read_parquet(file, [*self.labels, *COLUMNS, *(() if old else SCORES)])
        return with_scores(runs) if old else runs

    @cached_property
    def metrics(self) -> "pd.Series[str]":
        """Of each point. One without a finished run is taken to have that of its base scenario."""
        bases = {case: own["record"].get("metric", "spreads") for case, own in self.info["scenarios"].items()}
        known = self.runs.groupby("point")["metric"].max()
        return known.where(known != "", self.points["case"].map(bases)).astype(str)

    @cached_property
    def unit(self) -> ErrorUnit | None:
        """Of `score`; None if the points differ in their metric."""
        if self.metrics.nunique() > 1:
            return None
        if (metric := self.metrics.iloc[0]) != "spreads":
            return ErrorUnit(metric)
        return ErrorUnit.WRONG if self.info.get("only_classes") else ErrorUnit.MIXED

    @property
    def score_name(self) -> str:
        return self.unit.metric.words if self.unit else "score"

    @property
    def time_unit(self) -> str:
        units = set(self.info.get("time_units", {}).values())  # a folder of 0.1.0 has none
        return (units.pop() if len(units) == 1 and "time_unit" not in self.varied else None) or NO_UNIT

    @property
    def spending(self) -> dict[str, str]:
        """The columns of `table` that say what the runs spent, of those that apply, each with its heading."""
        time = "learner time" + f" ({self.time_unit}s)" * (self.time_unit != NO_UNIT)
        if self.effort == "work":
            return {"work": "work"}
        return {"retrainings": "retrainings", "learner_time": time} | (
            {"cost": "cost"} if self.effort == "cost" else {}
        )

    @property
    def effort(self) -> str:
        """What a score is weighed against: `cost` with a price, `retrainings` with a `model`, or `work`."""
        costs = self.runs.loc[self.runs["status"] == "ok", "cost"]
        if costs.notna().all() and costs.any():
            return "cost"
        return "retrainings" if self.info.get("own_models") else "work"

    @cached_property
    def histories(self) -> pd.DataFrame | None:
        """`point`, `time`, `measure`, `series`, `mean`, `low`, `high`; None for over 100 points."""
        file = self._home / "histories.parquet"
        return read_parquet(file, HISTORY) if file.exists() else None

    @cached_property
    def cycles(self) -> pd.DataFrame | None:
        """As `histories`, folded on the usage cycle; None also where there is no cycle."""
        file = self._home / "cycles.parquet"
        return read_parquet(file, HISTORY) if file.exists() else None

    @cached_property
    def _steps(self) -> pd.DataFrame | None:
        file = self._home / "steps.parquet"
        return read_parquet(file, STEPS) if file.exists() else None

    @property
    def moving(self) -> list[str]:
        """The labels that take more than one value."""
        return [label for label in self.labels if self.points[label].nunique() > 1]

    @property
    def moving_keys(self) -> list[str]:
        return [key for key in self.moving if key in self.varied]

    @property
    def unvaried(self) -> list[str]:
        """The labels that are no varied key."""
        return [label for label in self.labels if label not in self.varied]

    @property
    def levels(self) -> dict[int, str]:
        """The figure of the score of each level that has one."""
        scored = self.runs.filter(regex=r"^levels\.\d\.score$").dropna(axis=1, how="all")
        return {OVER_TIME[figure][0]: figure for figure in scored.columns}

    @property
    def failed(self) -> pd.DataFrame:
        return self.runs[self.runs["status"] == "failed"]

    @property
    def unfinished(self) -> pd.DataFrame:
        """The runs that an interrupted sweep has still to do."""
        return self.runs[self.runs["status"] == "unfinished"]

    @property
    def cpu_types(self) -> list[str]:
        """Of the machines that did the runs."""
        return sorted(set(self.runs.get("cpu", ())) - {""})

    @property
    def losses(self) -> str:
        """A sentence on the runs that have no result, if there are any."""
        counts = {"failed": len(self.failed), "did not finish": len(self.unfinished)}
        lost = " and ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return lost and f"Of the {counted(len(self.runs), 'run')}, {lost}, and the figures leave those out."

    @property
    def coverage(self) -> str:
        """What the intervals of `table` cover, in words."""
        replays = '"kind": "table"' in json.dumps(self.info["scenarios"])
        return in_words(set(self.table["covers"]), self.runs["seed"].nunique(), replays)

    def _lost(self) -> dict[str, Any]:
        """How many runs of each point have no result."""
        status = self.runs.set_index("point")["status"]
        return {own: (status == own).groupby("point").sum() for own in ("failed", "unfinished")}

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each point's labels, its mean `score` with `low` and `high`, and the means of what it spent.

        `covers` says what the interval covers. `failed` and `unfinished` count the runs that it lacks.
        """
        return self.means().rename(columns={"mean": "score"}).assign(**self._besides(), **self._lost())

    def _besides(self) -> dict[str, Any]:
        means = {figure: self.replicates(figure).mean(axis=1) for figure in ("weighted_error", *SPENT)}
        return {"metric": self.metrics, **means}

    @cached_property
    def points(self) -> pd.DataFrame:
        """The labels of each point, by its number."""
        return self.runs.drop_duplicates("point").set_index("point")[self.labels]

    def replicates(self, figure: str = "score") -> pd.DataFrame:
        """A figure, with a row for each point and a column for each seed."""
        figures = self.runs.columns[list(self.runs).index("message") + 1 :].drop("metric", errors="ignore")
        if figure not in figures:
            raise InputError(f"The runs have no figure {figure!r}. {nearest(figure, figures)}")
        return self.runs.pivot(index="point", columns="seed", values=figure).astype(float)

    def means(self, figure: str = "score") -> pd.DataFrame:
        """Each point's labels, and the `mean` of a figure over its `runs`, with `low` and `high` at 95%."""
        return self._estimated(figure)

    def differences(self, figure: str = "score", along: str = "case") -> pd.DataFrame:
        """As `means`, of the paired difference from the first case, or the first value of a varied key."""
        if along not in self.labels:
            raise InputError(f"The sweep does not vary {along!r}. {nearest(along, self.labels)}")
        points = self.points.assign(first=lambda own: own.index, all=0)
        others = [label for label in ("all", *self.labels) if label != along]
        return self._estimated(figure, points.groupby(others, dropna=False)["first"].transform("first"))

    def _estimated(self, figure: str, less: "pd.Series[int] | None" = None) -> pd.DataFrame:
        """`less` has for each point the one to subtract."""
        values = self.replicates(figure)
        if less is not None:
            values -= values.loc[less].to_numpy()
        runs, found = values.count(axis=1), estimate(values.to_numpy().T)
        table = self.points.assign(
            **found._asdict(), runs=runs, covers=(runs > 0).map({True: SEEDS, False: ""})
        )
        if figure not in OVER_TIME or self._steps is None:
            return table
        level, column = OVER_TIME[figure]
        steps = self._steps[self._steps["level"] == level]
        if column == "score":
            steps = steps.assign(error=steps["score"], scored=steps["counted"])
        return over_blocks(table, values, steps, less)

    def sensitivity(self, figure: str = "score") -> pd.DataFrame:
        """For each case and varied `key`, the share of a figure's variance that the key explains alone."""
        if not self.varied:
            raise InputError("Sensitivity indices need a sweep that varies something.")
        return first_order(self.points, self.varied, self.replicates(figure), self.info["design"])

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._counts() | {"points": jsonable(self.table.to_dict("records"))}

    def _counts(self) -> dict[str, Any]:
        folder = self.folder and str(self.folder)
        return {
            "folder": folder,
            "metric": self.metrics.iloc[0] if self.unit else None,
            "runs": len(self.runs),
            "simulated": self.simulated,
            "failed": len(self.failed),
            "intervals": self.coverage,
        }
