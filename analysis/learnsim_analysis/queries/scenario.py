"""What the scenario of a run says of its processes and goals. It needs none of the scenario's files."""

from collections.abc import Container
from typing import Any

from learnsim.errors import InputError, nearest
from learnsim.results.run import Run


def declared(name: str, names: Container[str]) -> str:
    """The name in the scenario file: `price` for the member `price[MSFT]`."""
    while name not in names and "[" in name:
        name = name.rpartition("[")[0]
    return name


def settings_of(run: Run, section: str, name: str) -> dict[str, Any]:
    tables: dict[str, dict[str, Any]] = run.info["scenario"][section]
    return tables[declared(name, tables)]


def policy_of(run: Run) -> str:
    return str(run.info.get("policy_object", run.info["scenario"]["policy"]["kind"]))


def process_row(run: Run, name: str) -> Any:
    """A process's row of `processes`."""
    processes = run.processes
    for row in processes[processes["process"] == name].itertuples():
        return row
    raise InputError(f"This run has no process {name!r}. {nearest(name, processes['process'])}")


def on_table(run: Run, process: str) -> bool:
    source = settings_of(run, "processes", process)["source"]
    return bool(run.info["scenario"]["sources"][source]["kind"] == "table")


def model_of(run: Run, process: str) -> str | None:
    """The name of its `model`; None if it has a network."""
    return settings_of(run, "processes", process).get("model")


def with_models(run: Run) -> list[bool]:
    """For each declared process, whether it has a `model`."""
    return ["model" in own for own in run.info["scenario"]["processes"].values()]


def by_time(run: Run) -> bool:
    """Whether learning is told in retrainings, time and money. Work is a measure of networks."""
    return any(with_models(run)) or run.summary["cost"] is not None


def outputs_of(run: Run, process: str) -> list[str]:
    return list(settings_of(run, "processes", process)["outputs"])
