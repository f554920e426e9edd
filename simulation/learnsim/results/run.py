"""A finished run, in memory or in its folder."""

import platform
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib.metadata import version
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnsim.display import ERROR_UNITS, card
from learnsim.errors import InputError
from learnsim.results.folder import system_errors, whole_folder
from learnsim.results.json_files import write_json
from learnsim.results.tables import Parts, connect, write_table
from learnsim.scenario.document.files import FORMAT

if TYPE_CHECKING:
    from pandas import DataFrame

    from learnsim.scenario.scenario import Scenario


class _Table:
    """An attribute of a run that is read when it is first asked for."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, run: "Run", owner: type) -> "DataFrame":
        import pandas as pd

        if run is None:
            return self
        if not run.has(self._name):
            raise InputError("This run did not keep its single uses. Run it again with record.uses = true.")
        frame = vars(run)[self._name] = pd.concat(run.parts[self._name](), ignore_index=True)
        return frame


class Run:
    """`info` is what `run.json` holds, and `summary` what `summary.json` does. Tables are DataFrames.

    Examples:
        >>> from learnsim import load, simulate
        >>> run = simulate(load("xor", {"policy.kind": "periodic"}))
        >>> set(run.jobs["type"])
        {'historical_learn'}
        >>> run.save("my-run").joinpath("jobs.parquet").exists()
        True
    """

    processes, usage, goals, capacity, jobs = _Table(), _Table(), _Table(), _Table(), _Table()
    stints, postponements, events, dendrites, uses = _Table(), _Table(), _Table(), _Table(), _Table()
    pursuits = _Table()

    def __init__(
        self,
        info: dict[str, Any],
        summary: dict[str, Any],
        parts: Mapping[str, Parts],
        folder: Path | None = None,
    ) -> None:
        self.info, self.summary, self.parts, self.folder = info, summary, parts, folder

    def __repr__(self) -> str:
        scenario = self.info["scenario"]
        return f"<Run of {scenario['name']!r} with seed {scenario['seed']}>"

    def _repr_html_(self) -> str:
        scenario, summary = self.info["scenario"], self.summary
        policy = self.info.get("policy_object", scenario["policy"]["kind"])
        return card(
            f"Run of {scenario['name']}",
            f"Policy {policy}, seed {scenario['seed']}. Tables: {', '.join(self.parts)}.",
            f"{ERROR_UNITS} busy is a share of time. Waits are in {scenario['time_unit'] or 'time unit'}s.",
            summary=[
                {
                    key: summary[key]
                    for key in ("metric", "score", "uses", "retrainings", "learner_time", "cost")
                }
            ],
            levels=({"level": level, **own} for level, own in summary["levels"].items() if own["uses"]),
            goals=({"goal": goal, **own} for goal, own in summary["goals"].items()),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (
            self.info,
            self.summary,
            {name: partial(list, [getattr(self, name)]) for name in self.parts},
        )

    def has(self, table: str) -> bool:
        return table in self.parts

    def save(self, folder: str | Path, also: Callable[[Path], object] | None = None) -> Path:
        """Write a run folder, whole or not at all. `also` may add files before it takes its name."""
        folder = Path(expanduser(folder))
        with whole_folder(folder) as draft, system_errors(folder), connect() as database:
            write_json(draft / "run.json", self.info)
            write_json(draft / "summary.json", self.summary)
            for name, parts in self.parts.items():
                write_table(database, name, parts, draft / f"{name}.parquet")
            if also:
                also(draft)
        self.folder = folder
        return folder


@cache
def versions() -> dict[str, str]:
    return {package: version(package) for package in ("learnsim", "mesa", "simpy", "numpy", "numba")}


@cache
def cpu_type() -> str:
    """The type that kernels are compiled for. Another type may round differently."""
    from llvmlite.binding import get_host_cpu_name
    from numba import config

    return f"{platform.machine()} {config.CPU_NAME or get_host_cpu_name()}"


def describe(scenario: "Scenario", seed: int) -> dict[str, Any]:
    """What `run.json` holds. Its `time_unit` is null unless a file has dates or the scenario names one."""
    outputs = {
        spec.name: {column.name: list(column.classes) for column in spec.outputs if column.classes}
        for spec in scenario.processes
    }
    return {
        "format": FORMAT,
        "scenario": scenario.document() | {"seed": seed, "time_unit": scenario.named_time_unit},
        "origin": scenario.origin.isoformat() if scenario.origin else None,
        "cycle": scenario.cycle,
        "classes": {name: classes for name, classes in outputs.items() if classes},
        "data": scenario.data_hashes,
        "plugins": scenario.plugin_hashes,
        "versions": versions(),
        "cpu": cpu_type(),
    }
