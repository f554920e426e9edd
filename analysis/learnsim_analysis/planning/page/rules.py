"""A policy as a rule that a person could follow, in the data's units."""

from learnsim.learning.metrics import METRICS
from learnsim.policies.refit_gains import AGEING
from learnsim.scenario.document.overrides import Document
from learnsim.scenario.scenario import Scenario
from learnsim.world.recorded import SECONDS
from learnsim_analysis.text.wording import counted, listed, number, times_of


def length(scenario: Scenario, time: float) -> str:
    """In the largest unit that it fills."""
    if not (own := scenario.named_time_unit):
        return times_of(scenario).length(time)
    seconds = time * SECONDS[own]
    unit = max(
        (name for name in SECONDS if SECONDS[name] <= seconds * 1.001),
        key=SECONDS.__getitem__,
        default="second",
    )
    size = number(seconds / SECONDS[unit])
    return f"{size} {unit}{'s' * (size != '1')}"


def _every(scenario: Scenario, time: float) -> str:
    return "every " + length(scenario, time).removeprefix("1 ")


def metric_words(scenario: Scenario, for_policies: bool = False) -> str:
    if (metric := scenario.record.metric) != "spreads":
        return METRICS["log_loss" if for_policies and metric == "auc" else metric].words
    classes = all(output.classes for own in scenario.processes for output in own.outputs)
    return "share of wrong answers" if classes else "mean error in standard deviations"


def score_words(metric: str, score: float) -> str:
    return f"{number(100 * score)}%" if metric == "mape" else number(score, 4)


def in_brief(scenario: Scenario, policy: Document) -> str:
    """A clause to follow "the plan is to"."""
    when = f", checked {_every(scenario, policy['cadence'])}" if policy.get("cadence") else ""
    clause: str
    match policy["kind"]:
        case "never":
            clause = "never retrain" + " once a model has its full history" * policy.get("until_full", False)
        case "periodic":
            clause = f"retrain all models {_every(scenario, policy['every'])}"
        case "threshold" if policy.get("above") is not None:
            above = score_words(scenario.record.metric, policy["above"])
            clause = f"retrain a model when its recent error is above {above}{when}"
        case "value" if policy.get("cadence"):
            clause = f"retrain a model when its age has cost enough error{when}"
        case kind:
            clause = f"retrain by the rule “{kind}”"
    if newest := policy.get("records"):
        clause += f", using only the newest {counted(newest, 'row')}"
    return clause + ", and correct answers by their recent misses" * bool(policy.get("correct"))


def in_full(scenario: Scenario, policy: Document, error: float) -> list[str]:
    """`error` is the fleet's under this policy, as the policy sees it."""
    processes, metric = scenario.declared.processes.values(), scenario.record.metric
    memories = sorted({min(own.memory, policy.get("records") or own.memory) for own in processes})
    warmups, kept = (
        [f"{own:,}" for own in sizes] for sizes in (sorted({own.warmup for own in processes}), memories)
    )
    steps = [
        f"Train a new model once it has {listed(warmups)} rows with known outcomes. "
        f"Always train on its newest {listed(kept)} rows."
    ]
    growing = "While its history is short, retrain it whenever that has tripled, and when it is complete."
    check = (
        _every(scenario, policy["cadence"]).capitalize() if policy.get("cadence") else "After each outcome"
    )
    steps += [growing] * policy.get("until_full", False)
    match policy["kind"]:
        case "never":
            steps.append("After that, never retrain it.")
        case "threshold" if policy.get("above") is not None:
            steps.append(
                f"{check}, retrain each model whose {metric_words(scenario, True)} over its latest 64 "
                f"answers is above {score_words(metric, policy['above'])}."
            )
        case "value" if policy.get("cadence"):
            loss = error**2 if metric == "rmse" else error
            rows = policy["refit_worth"] * max(own.memory for own in processes)
            what = {"rmse": "squared errors", "log_loss": "log losses", "auc": "log losses"}.get(
                metric, "errors"
            )
            answers = counted(max(1, round(rows)), "average answer")
            steps += [
                growing,
                f"{check}, add up what age has cost each model since its last retraining: its {what} beyond "
                f"those that it made when fresh, plus {AGEING:.0%} of all its {what}.",
                f"Retrain those whose sum has passed that of {answers} "
                f"of the fleet, lately about {score_words(metric, rows * loss)}. The largest sum goes first.",
            ]
        case _:
            steps.append(in_brief(scenario, policy | {"correct": False, "records": 0}).capitalize() + ".")
    if policy.get("correct"):
        classes = any(output.classes for own in scenario.processes for output in own.outputs)
        steps.append(
            f"Between retrainings, add to {'the log odds of ' * classes}each answer a running average of "
            "that model's misses, renewed with every outcome. It starts from 0 after each retraining."
        )
    return steps
