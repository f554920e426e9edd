"""The one page for a manager."""

from math import isnan
from typing import Any

from learnsim_analysis.planning.page import rules
from learnsim_analysis.planning.page.chart import Axis, label_heights
from learnsim_analysis.planning.page.words import Words
from learnsim_analysis.planning.search.confirming import Confirmation
from learnsim_analysis.planning.search.trials import Trial
from learnsim_analysis.report.templating import render
from learnsim_analysis.text.wording import listed, number, settings

MOST_MODELS, MOST_NAMED = 12, 30
OFF_THE_CHART = 0.5
"""Another plan that is worse than all the marked ones by this share would squeeze them into a line."""


def manager_page(found: Confirmation) -> str:
    words = Words(found)
    marked = {"plan": found.plan, "today": found.today, "unlimited": found.unlimited}
    names = {"plan": "The plan", "today": "Today", "unlimited": "Unlimited machines"}
    ways = [(names[mark], own) for mark, own in marked.items()] + [("", own) for own in found.others]
    slower = zip(("Today", "The plan", "The plan, on twice the machines"), found.slower, strict=False)
    return render(
        "planning/page/plan.html",
        title=found.scenario.name,
        found=found,
        words=words,
        chart=_chart(words, marked, names),
        ways=[
            _row(words, name, own, rules.in_brief(found.scenario, own.candidate.policy)) for name, own in ways
        ],
        slower=[_row(words, name, own, "") for name, own in slower],
        **_models(found),
    )


def _row(words: Words, name: str, trial: Trial, rule: str) -> dict[str, Any]:
    today = words.found.today
    return {
        "name": name,
        "rule": rule[:1].upper() + rule[1:],
        "machines": trial.candidate.learners,
        "spent": number(words.spent(trial)),
        "score": words.score(trial),
        "change": "" if trial is today else words.change(trial.worse_than(today).mean, today),
    }


def _chart(words: Words, marked: dict[str, Trial], names: dict[str, str]) -> dict[str, Any] | None:
    if any(isnan(own.score) for own in marked.values()):
        return None
    worst = max(own.badness for own in marked.values())
    others = [own for own in words.found.others if own.badness <= worst + OFF_THE_CHART * abs(worst)]
    trials = [*marked.values(), *others]
    scores = [own.score for own in trials]
    # At least 2% either way, so that a trifle does not look like a gulf.
    room = max(0.02 * abs(words.found.today.score), 0.25 * (max(scores) - min(scores)))
    across = Axis.over(0, max(map(words.spent, trials)))
    up = Axis.over(max(0, min(scores) - room), max(scores) + room)
    places = [(across.place(words.spent(own)), up.place(own.score)) for own in trials]
    percent = 100 if words.found.plan.metric == "mape" else 1
    return {
        "across": zip(map(across.place, across.ticks), settings(across.ticks), strict=True),
        "up": zip(map(up.place, up.ticks), settings(percent * own for own in up.ticks), strict=True),
        "others": places[len(marked) :],
        "marked": list(
            zip(marked, names.values(), places, label_heights(places[: len(marked)]), strict=False)
        ),
    }


def _models(found: Confirmation) -> dict[str, Any]:
    alone = len(found.scenario.declared.processes) == 1
    rows: list[tuple[Any, ...]] = []
    for process in found.scenario.processes:
        if own := found.plan.models.get(process.name):
            member = process.name.removeprefix(process.declared)[1:-1]
            old = found.today.models[process.name]
            scores = (
                rules.score_words(found.plan.metric, each) if each is not None else "–"
                for each in (own.score, old.score)
            )
            rows.append(
                ((member if alone else "") or process.name, own.retrainings, old.retrainings, *scores)
            )
    rows.sort(key=lambda row: -row[1])
    busy, idle = [row for row in rows if row[1]], [row[0] for row in rows if not row[1]]
    return {
        "busy": busy[:MOST_MODELS],
        "less_busy": busy[MOST_MODELS:],
        "idle": len(idle),
        "idle_names": listed(idle, MOST_NAMED),
        "models": len(rows),
    }
