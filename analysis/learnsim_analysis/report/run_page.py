"""What the report of a run holds, beside its figures."""

import shlex
from typing import Any

from learnsim.results.run import Run
from learnsim_analysis.queries.scenario import policy_of
from learnsim_analysis.report.scenario_file import scenario_file
from learnsim_analysis.report.story import story
from learnsim_analysis.report.tables import MOST_ROWS, table
from learnsim_analysis.report.timeline import timeline
from learnsim_analysis.text.wording import WAIT_PLACES, percent

_COLUMNS = (
    "process level uses error raw_error last_value_error jobs work mean_wait staleness neurons dendrites"
)


def run_page(run: Run) -> dict[str, Any]:
    scenario, summary = run.info["scenario"], run.summary
    jobs = run.jobs.groupby("process").agg(jobs=("started", "count"), mean_wait=("waited", "mean"))
    processes = (
        run.processes.join(jobs.round(WAIT_PLACES), on="process").fillna({"jobs": 0}).astype({"jobs": int})
    )
    processes = processes.sort_values(["level", "work"], ascending=[True, False], kind="stable")
    file = scenario_file(scenario)
    plugins = (word for name in run.info["plugins"] for word in ("--plugin", name))
    return {
        "title": scenario["name"],
        "description": scenario["description"],
        "policy": policy_of(run),
        "seed": scenario["seed"],
        "summary": summary,
        "busy": percent(summary["busy"]),
        "story": story(run),
        "timeline": timeline(run, processes["process"].head(MOST_ROWS).tolist()),
        "processes": table(processes[_COLUMNS.split()].rename(columns=lambda name: name.replace("_", " "))),
        "file": file,
        "beside": [*file.data, *run.info["plugins"]],
        "command": shlex.join(["learnsim", "run", file.name, *plugins]),
        "from_python": _from_python(run.info),
        "versions": run.info["versions"],
    }


def _from_python(info: dict[str, Any]) -> list[str]:
    """What the run was given that no file holds."""
    frames = [f"the {name}" for name in info["data"] if name.startswith("DataFrame ")]
    return frames + ([f"a policy of the class {info['policy_object']}"] if "policy_object" in info else [])
