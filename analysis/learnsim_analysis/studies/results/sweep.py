"""A finished sweep."""

import math
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from learnsim.display import card
from learnsim.errors import InputError, nearest
from learnsim_analysis.studies.intervals import estimate
from learnsim_analysis.studies.store.folder import read_header
from learnsim_analysis.studies.store.tables import COLUMNS, HISTORY, read_parquet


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
    """`info` is what `sweep.json` holds. Tables are DataFrames, read when they are asked for."""

    def __init__(self, folder: Path) -> None:
        self.info, self._home = read_header(folder), folder.absolute()
        self.folder: Path | None = folder
        self.varied: list[str] = self.info["varied"]
        self.simulated = 0
        """The runs that were done just now, and not found in the folder."""
        if not (folder / "runs.parquet").is_file():
            raise InputError(f"{folder} has no runs.parquet yet. Give its command again to finish the sweep.")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.info['name']!r}: {len(self.runs)} runs>"

    def _repr_html_(self) -> str:
        failed = f", of which {len(self.failed):,} failed" if len(self.failed) else ""
        return card(
            f"{type(self).__name__} {self.info['name']}",
            self.info["description"],
            f"{len(self.runs):,} runs{failed}. low and high bound a 95% interval.",
            points=({str(key): own for key, own in row.items()} for row in self.table.to_dict("records")),
        )

    def detach(self) -> None:
        """Read everything, so that the folder may go."""
        _ = self.runs, self.histories
        self.folder = None

    @property
    def labels(self) -> list[str]:
        """The columns that tell the points apart."""
        return ["case", *self.varied]

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One row for each run."""
        return read_parquet(self._home / "runs.parquet", [*self.labels, *COLUMNS])

    @cached_property
    def histories(self) -> pd.DataFrame | None:
        """`point`, `time`, `measure`, `series`, `mean`, `low`, `high`; None for over 100 points."""
        file = self._home / "histories.parquet"
        return read_parquet(file, HISTORY) if file.exists() else None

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
        """The figure of error of each level that was scored."""
        figures = {level: f"levels.{level}.error" for level in range(1, 6)}
        return {level: own for level, own in figures.items() if own in self.runs and self.runs[own].count()}

    @property
    def failed(self) -> pd.DataFrame:
        return self.runs[self.runs["status"] != "ok"]

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each point's labels, its mean `weighted_error` with `low` and `high`, and its mean `work`."""
        table = self.means().rename(columns={"mean": "weighted_error"})
        return table.assign(work=self.means("work")["mean"])

    @cached_property
    def points(self) -> pd.DataFrame:
        """The labels of each point, by its number."""
        return self.runs.drop_duplicates("point").set_index("point")[self.labels]

    def replicates(self, figure: str = "weighted_error") -> pd.DataFrame:
        """A figure, with a row for each point and a column for each seed."""
        figures = self.runs.columns[list(self.runs).index("message") + 1 :]
        if figure not in figures:
            raise InputError(f"The runs have no figure {figure!r}. {nearest(figure, figures)}")
        return self.runs.pivot(index="point", columns="seed", values=figure).astype(float)

    def means(self, figure: str = "weighted_error") -> pd.DataFrame:
        """Each point's labels, and the `mean` of a figure over its `runs`, with `low` and `high` at 95%."""
        return self._estimated(self.replicates(figure))

    def differences(self, figure: str = "weighted_error", along: str = "case") -> pd.DataFrame:
        """As `means`, of the paired difference from the first case, or the first value of a varied key."""
        if along not in self.labels:
            raise InputError(f"The sweep does not vary {along!r}. {nearest(along, self.labels)}")
        values, points = self.replicates(figure), self.points.assign(first=lambda own: own.index, all=0)
        others = [label for label in ("all", *self.labels) if label != along]
        first = points.groupby(others, dropna=False)["first"].transform("first")
        return self._estimated(values - values.loc[first].to_numpy())

    def _estimated(self, values: pd.DataFrame) -> pd.DataFrame:
        return self.points.assign(**estimate(values.to_numpy().T)._asdict(), runs=values.count(axis=1))

    def sensitivity(self, figure: str = "weighted_error") -> pd.DataFrame:
        """For each case and varied `key`, the share of a figure's variance that the key explains alone."""
        from learnsim_analysis.studies.results.sensitivity import first_order

        return first_order(self, figure)

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._counts() | {"points": jsonable(self.table.to_dict("records"))}

    def _counts(self) -> dict[str, Any]:
        folder = self.folder and str(self.folder)
        return {
            "folder": folder,
            "runs": len(self.runs),
            "simulated": self.simulated,
            "failed": len(self.failed),
        }
