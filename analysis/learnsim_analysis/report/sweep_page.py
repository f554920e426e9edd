"""What the report of a sweep or a comparison holds, beside its figures."""

import shlex
from typing import Any

from learnsim_analysis.report.scenario_file import scenario_file
from learnsim_analysis.report.tables import MOST_ROWS, table
from learnsim_analysis.report.verdict import verdict
from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.results.findings import scored
from learnsim_analysis.studies.results.sweep import SPENT, Sweep
from learnsim_analysis.studies.spec.design import described
from learnsim_analysis.text.wording import listed


def sweep_page(sweep: Sweep) -> dict[str, Any]:
    info, points = sweep.info, sweep.table
    if isinstance(sweep, Comparison) and sweep.trials is not None:
        points = points.assign(tuned=[described(own["tuned"]) or "as given" for own in sweep.choices])
    points = points.drop(columns=["case"] if len(info["scenarios"]) == 1 else [])
    points = points.drop(columns=[own for own in ("failed", "unfinished") if not points[own].any()])
    idle = [
        "weighted_error",
        *["metric"] * bool(sweep.unit),
        *(own for own in SPENT if own not in sweep.spending),
    ]
    points = points.drop(columns=idle)
    texts = {sweep.score_name: [scored(sweep, row) for _, row in sweep.table.head(MOST_ROWS).iterrows()]}
    if sweep.unit and sweep.unit.is_share:
        ends = points.head(MOST_ROWS).filter(["difference", "low", "high"])
        texts |= {str(name): list(map(sweep.unit.amount, own)) for name, own in ends.items()}
    failures = sweep.failed[[*sweep.moving, "seed", "message"]].astype({"seed": str})
    cases: dict[str, tuple[list[str], Any]] = {}
    for case, document in info["scenarios"].items():
        file = scenario_file(document)
        cases.setdefault(file.text, ([], file))[0].append(case)
    return {
        "title": info["name"],
        "description": info["description"],
        "compared": isinstance(sweep, Comparison),
        "design": info["design"],
        "story": verdict(sweep),
        "points": table(
            points.rename(columns={"score": sweep.score_name} | sweep.spending), sweep.moving, texts
        ),
        "score": sweep.score_name,
        "failures": table(failures, sweep.moving),
        "command": "command" in info and shlex.join(["learnsim", *info["command"]]),
        "scenarios": list(cases.values()),
        "versions": {name: own for name, own in info["software"].items() if name != "source"}
        | ({"on": listed(sweep.cpu_types)} if sweep.cpu_types else {}),
    }
