"""How well the scheme's own rules work: breaks, utilisation, widening, and each switched off in turn.

python analysis/benchmarks/scheme.py [breaks] [second_jumps] [utilisation] [widening] [ablation]
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from public_data import SCENARIOS

from learnsim import load, simulate
from learnsim_analysis.studies.intervals import estimate

ONE = {
    "duration": 5000,
    "sources": {"s": {}},
    "processes": {"p": {"source": "s"}},
    "goals": {"g": {"importance": 3, "processes": ["p"], "usage": {"mean": 1}}},
}
SWITCHES = {
    "postponement": "policy.postponement",
    "utilisation": "policy.utilisation",
    "history": "policy.history",
    "forgetting": "entity.forget_on_break",
    "widening": "policy.widening",
}


def runs(source, overrides, seeds):
    scenario = load(source, overrides)
    return [simulate(scenario, seed) for seed in range(1, seeds + 1)]


def times(run, *events):
    return run.events.time[run.events.event.isin(events)].to_numpy()


def change(own, reference):
    """The paired difference as a share of the reference's mean, with its 95% interval."""
    mean, low, high = estimate(np.subtract(own, reference) / np.mean(reference))
    return f"{mean:+.0%} ± {100 * (high - low) / 2:.0f}"


def errors(own):
    return [run.summary["weighted_error"] for run in own]


def uses_until_noticed(run):
    used, breaks = run.uses.time.to_numpy(), np.append(times(run, "break"), np.inf)
    jumps = times(run, "jump")
    return used.searchsorted(breaks[breaks.searchsorted(jumps)], "right") - used.searchsorted(jumps)


def breaks(seeds):
    rows = {}
    for noise in 0.05, 0.15, 0.3:
        steady = {"sources.s.noise": noise}
        jumping = steady | {"sources.s.jump_at": [1000, 2000, 3000, 4000], "record.uses": True}
        calm, changing = (runs(ONE, own, seeds) for own in (steady, jumping))
        keeping = [runs(ONE, own | {"entity.forget_on_break": False}, seeds) for own in (steady, jumping)]
        rows[noise] = {
            "false breaks per 5,000 uses": np.mean([len(times(run, "break")) for run in calm]),
            "not undone": np.mean(
                [len(times(run, "break")) - len(times(run, "false_break")) for run in calm]
            ),
            "jumps caught in 16 uses": np.mean(
                np.hstack([uses_until_noticed(run) for run in changing]) <= 16
            ),
            "error from forgetting, steady": change(errors(calm), errors(keeping[0])),
            "with jumps": change(errors(changing), errors(keeping[1])),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("noise")


def second_jumps(seeds):
    """Four pairs of jumps, 30 uses apart. A pair is caught if two breaks follow within 100 uses."""
    firsts, rows = np.array([400, 800, 1200, 1600]), {}
    for noise in 0.05, 0.15, 0.3:
        pairs = {"duration": 2000, "sources.s": {"noise": noise, "jump_at": [*firsts, *firsts + 30]}}
        found = [times(run, "break") for run in runs(ONE, pairs, seeds)]
        counts = np.array([own.searchsorted(firsts + 100) - own.searchsorted(firsts) for own in found])
        extra = sum(map(len, found)) - counts.clip(max=2).sum()
        rows[noise] = {"both caught": np.mean(counts >= 2), "further breaks a run": extra / seeds}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("noise")


def utilisation(seeds, periods=20, uses=4, window=125):
    """Usage swings by four fifths of its mean. The shock comes at another phase for each seed."""
    rows = {}
    for pursuits, windows in product((2, 6, 20), (8, 16)):
        period = windows * window
        shocked_at = 5 * period
        usage = {"mean": pursuits / window, "amplitude": 0.8 * pursuits / window, "period": period}
        wave = {
            "duration": periods * period,
            "goals.g": {"uses": uses, "usage": usage | {"phase": "random"}},
            "policy": {"window": window, "levels": {"3": {"foreground": "none", "background": []}}},
        }
        shock = {"duration": 6 * period, "goals.g.shocks": [{"at": shocked_at, "lasts": period, "factor": 5}]}
        calm = runs(ONE, wave, seeds)
        turns = [run.events.query("event in ('peak', 'trough')") for run in calm]
        rows[pursuits, windows] = {
            "swing / true": np.mean([own.value.diff().abs().mean() for own in turns])
            / (1.6 * pursuits * uses),
            "period / true": np.mean([2 * own.time.diff().mean() for own in turns]) / period,
            "false surges per 100 windows": np.mean([len(times(run, "surge")) for run in calm])
            * 100
            / (windows * periods),
            "fivefold shocks caught": np.mean(
                [np.any(times(run, "surge") > shocked_at) for run in runs(ONE, wave | shock, seeds)]
            ),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["pursuits a window", "windows a period"])


def widening(seeds):
    file, late = SCENARIOS / "hidden-cause.toml", {"record.score_from": 10_000}
    off, unseen = {"policy.widening": False}, {"sources.world.context_visible": False}
    wide, narrow, blind, relearning = (
        runs(file, late | own, seeds) for own in ({}, off, unseen, unseen | off)
    )
    wired = [run.processes.inputs[0] for run in wide]
    found = np.array(["context" in own and len(own) <= 5 for own in wired])
    choices = pd.concat(run.jobs.query("started > 10000 and technique == 'context'") for run in blind)
    switches = sum(np.sum(times(run, "context") > 10_000) for run in blind)

    def late_work(own):
        return sum(run.jobs.query("started > 10000").work.sum() for run in own) / switches

    figures = {
        "seeds that wire in context and at most one decoy": found.sum(),
        "of those, error a third lower": np.sum(
            found & np.less(errors(wide), np.multiply(errors(narrow), 2 / 3))
        ),
        "error from widening": change(errors(wide), errors(narrow)),
        "unseen: seeds with a context neuron": sum(len(times(run, "context_neuron")) > 0 for run in blind),
        "unseen: error from widening": change(errors(blind), errors(relearning)),
        "unseen: work of choosing the value, per switch": round(choices.work.sum() / switches),
        "unseen: all work per switch": round(late_work(blind)),
        "unseen: all work per switch without widening": round(late_work(relearning)),
    }
    return pd.Series(figures, dtype=object)


def ablation(seeds):
    def figures(source, overrides):
        return pd.DataFrame(
            {"weighted error": own["weighted_error"]}
            | {f"level {level}": part["error"] for level, part in own["levels"].items()}
            | {"work": own["work"]}
            for own in (run.summary for run in runs(source, overrides, seeds))
        )

    rows = {}
    for source in SCENARIOS / "levels.toml", "forager", "overload":
        whole, name = figures(source, {}), Path(source).stem
        rows[name, "nothing"] = whole.mean().map("{:.3g}".format)
        for rule, key in SWITCHES.items():
            rows[name, rule] = {
                at: change(own, whole[at]) for at, own in figures(source, {key: False}).items()
            }
    return pd.DataFrame.from_dict({at: dict(own) for at, own in rows.items()}, orient="index")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (breaks, second_jumps, utilisation, widening, ablation)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    for name in options.parts:
        table = parts[name](options.seeds)
        print(name, table.to_string(float_format="{:.2f}".format), "", sep="\n", flush=True)
