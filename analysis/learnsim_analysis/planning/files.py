"""What a plan leaves in its folder."""

from collections.abc import Iterable
from math import isnan
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from learnsim.learning.metrics import METRICS
from learnsim.results.folder import whole_file
from learnsim.results.json_files import write_json
from learnsim.scenario.document.overrides import plain
from learnsim_analysis.planning.page.manager import manager_page
from learnsim_analysis.planning.search.confirming import Confirmation
from learnsim_analysis.planning.search.trials import Trial
from learnsim_analysis.preflight.starter import path_from

SCENARIO, PAGE, SUMMARY, RUNS = "plan.toml", "report.html", "plan.json", "runs.csv"
HEADING = "# A plan, scored on the held-out rows. `learnsim run` replays it; `learnsim advise` applies it.\n"


def _known(value: float) -> float | None:
    return None if isnan(value) else value


def _figures(trial: Trial, found: Confirmation) -> dict[str, Any]:
    return {
        "policy": trial.candidate.policy,
        "learners": trial.candidate.learners,
        "score": _known(trial.score),
        "retrainings": trial.retrainings,
        "learner_time": trial.learner_time,
        "cost": found.cost(trial),
    }


def summary(found: Confirmation) -> dict[str, Any]:
    metric, (mean, low, high, _) = found.scenario.record.metric, found.plan.worse_than(found.today)
    ends = (0 - mean, 0 - high, 0 - low) if METRICS[metric].higher_is_better else (mean, low, high)
    sides = {"today": found.today, "plan": found.plan}
    return {
        "held_out_from": found.held_out_from,
        **{name: _figures(own, found) | {"whole_run": own.whole_run} for name, own in sides.items()},
        "difference": dict(zip(("mean", "low", "high"), map(_known, ends), strict=True)),
        "holds": found.verdict == "holds",
        "verdict": found.verdict,
        "metric": metric,
        "candidates": found.choice.tried,
    }


def runs_table(trials: Iterable[Trial], found: Confirmation) -> pd.DataFrame:
    rows = []
    for trial in trials:
        figures = _figures(trial, found)
        policy = {f"policy.{key}": own for key, own in figures.pop("policy").items()}
        rows.append({"stage": trial.stage.name, "models": len(trial.models)} | figures | policy)
    return pd.DataFrame(rows)


def write(folder: Path, found: Confirmation, runs: pd.DataFrame) -> None:
    draft = found.scenario.draft
    document = plain(draft.document)
    for name, source in document["sources"].items():
        if name in draft.frames:
            source.pop("file", None)
        elif "file" in source:
            source["file"] = path_from(folder / SCENARIO, Path(source["file"]))
    texts = {
        SCENARIO: HEADING + tomli_w.dumps(document),
        PAGE: manager_page(found),
        RUNS: runs.to_csv(index=False, lineterminator="\n"),
    }
    for name, text in texts.items():
        with whole_file(folder / name) as file:
            file.write_text(text, encoding="utf-8", errors="replace")
    write_json(folder / SUMMARY, summary(found))
