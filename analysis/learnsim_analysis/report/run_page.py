"""What the report of a run holds, beside its figures."""

import shlex
from typing import Any

from pandas import DataFrame

from learnsim.results.run import Run
from learnsim_analysis.queries.scenario import by_time, model_of, policy_of, with_models
from learnsim_analysis.report.scenario_file import scenario_file
from learnsim_analysis.report.story import story
from learnsim_analysis.report.tables import MOST_ROWS, Table, table
from learnsim_analysis.report.timeline import timeline
from learnsim_analysis.text.forks import changes
from learnsim_analysis.text.scores import ErrorUnits, score_units
from learnsim_analysis.text.wording import WAIT_PLACES, Times, percent

_COLUMNS = (
    "process level uses score raw_error last_value_error seasonal_error jobs work retrainings learner_time"
    " cost mean_wait staleness neurons dendrites"
)


def run_page(run: Run) -> dict[str, Any]:
    scenario, summary = run.info["scenario"], run.summary
    jobs = run.jobs.groupby("process").agg(jobs=("started", "count"), mean_wait=("waited", "mean"))
    processes = (
        run.processes.join(jobs.round(WAIT_PLACES), on="process").fillna({"jobs": 0}).astype({"jobs": int})
    )
    processes = processes.sort_values(["level", "work"], ascending=[True, False], kind="stable")
    names, units = processes["process"].head(MOST_ROWS).tolist(), ErrorUnits(run.info)
    file = scenario_file(scenario)
    plugins = (word for name in run.info["plugins"] for word in ("--plugin", name))
    return {
        "title": scenario["name"],
        "description": scenario["description"],
        "policy": policy_of(run),
        "seed": scenario["seed"],
        "summary": summary,
        "unit": score_units(run).overall,
        "learner_time": by_time(run) and Times.of(run.info).spent(summary["learner_time"]),
        "busy": percent(summary["busy"]),
        "missed": percent(summary["missed"]) if run.info["queued"] else None,
        "story": story(run),
        "timeline": timeline(run, names, units),
        "processes": _table(run, processes),
        "file": file,
        "beside": [*file.data, *run.info["plugins"]],
        "command": shlex.join(["learnsim", "run", file.name, *plugins]),
        "forked": " ".join(changes(run)),
        "from_python": _from_python(run.info),
        "versions": run.info["versions"],
    }


def _table(run: Run, processes: DataFrame) -> Table:
    times, scores, units = Times.of(run.info), score_units(run), ErrorUnits(run.info)
    idle = {"work"} if by_time(run) else {"retrainings", "learner_time"}
    idle |= {"neurons", "dendrites"} if all(with_models(run)) else set()
    idle |= {own for own in ("seasonal_error", "cost") if processes[own].isna().all()}
    heads = {name: name.replace("_", " ") for name in _COLUMNS.split() if name not in idle}
    heads |= {name: f"{heads[name]} ({times.unit}s)" for name in ("mean_wait", "staleness")}
    heads["score"] = scores.overall.short
    shown = processes.head(MOST_ROWS)
    texts = {
        head: [
            (scores if column == "score" else units).process(name).of(own)
            for name, own in shown[["process", column]].values
        ]
        for column, head in heads.items()
        if column.endswith(("score", "error"))
    }
    texts["learner time"] = list(map(times.spent, shown["learner_time"]))
    for column in "neurons", "dendrites":
        texts[column] = [
            "–" if model_of(run, name) else f"{own:,}" for name, own in shown[["process", column]].values
        ]
    return table(processes[list(heads)].rename(columns=heads), texts=texts)


def _from_python(info: dict[str, Any]) -> list[str]:
    """What the run was given that no file holds."""
    frames = [f"the {name}" for name in info["data"] if name.startswith("DataFrame ")]
    return frames + ([f"a policy of the class {info['policy_object']}"] if "policy_object" in info else [])
