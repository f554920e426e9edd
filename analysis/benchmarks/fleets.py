"""Four public fleets: learnsim beside backtest.py, and the retrainings that policies need.

python analysis/benchmarks/fleets.py backtest [--every-nth N] [--first K]
python analysis/benchmarks/fleets.py retrainings [--every-nth N] [--first K]

It takes every Nth group of each fleet, from the Kth on.
"""

import argparse
import time
from itertools import product
from tempfile import TemporaryDirectory

import backtest
import numpy as np
import pandas as pd
from public_data import FLEETS, SCENARIOS

import learnsim
from learnsim.learning.models.fit_cache import shared_fits

GROUPS = {"births": "state", "stations": "station", "employment": "sector", "flights": "dest"}
MODELS = ("ridge", "trees")


def part_of(fleet, every_nth, first):
    rows, group = FLEETS[fleet](), GROUPS[fleet]
    return rows[rows[group].isin(sorted(rows[group].unique())[first::every_nth])]


def scenario_of(fleet, model, rows, **models):
    overrides = {"processes.*.model": model}
    return learnsim.load(SCENARIOS / f"{fleet}.toml", overrides, tables={"data": rows}, models=models)


def timed(call, *arguments):
    start = time.process_time()
    return call(*arguments), time.process_time() - start


def beside_the_backtest(every_nth, first):
    """The built-in model, and the backtest's very pipeline as the user's own. Times are CPU times."""
    learnsim.simulate(
        scenario_of("employment", "ridge", part_of("employment", 999, 0))
    )  # imports and compiles
    results = {}
    for fleet, model in product(backtest.FLEETS, MODELS):
        rows, table = part_of(fleet, every_nth, first), backtest.table(fleet)
        table = table[table.group.isin(rows[GROUPS[fleet]])]
        own = backtest.pipeline(model, table.columns)
        scenarios = scenario_of(fleet, model, rows), scenario_of(fleet, "own", rows, own=own)
        every = int(scenarios[0].policy.every)
        (error, _), seconds = timed(backtest.backtest, table, model, every, *backtest.FLEETS[fleet][3:])
        results[fleet, model] = {"error": error, "seconds": seconds}
        for name, scenario in zip(("built in", "pipeline"), scenarios, strict=True):
            run, ours = timed(learnsim.simulate, scenario)
            results[fleet, model] |= {
                f"{name}: error − 1": run.summary["score"] / error - 1,
                f"{name}: time": ours / seconds,
            }
    return pd.DataFrame(results).T


def outcome(scenario, overrides):
    summary = learnsim.simulate(scenario.with_(overrides)).summary
    return summary["score"], summary["retrainings"]


def rivals(scenario, correct):
    """Each rival from its fewest retrainings up. `regret` has as much capacity as a schedule would use."""
    every, count, policy = scenario.policy.every, len(scenario.processes), {"correct": correct}
    periods = [every * factor for factor in (32, 16, 8, 4, 2, 1)]
    yield [{"policy": policy | {"kind": "periodic", "every": period}} for period in periods]
    yield [
        {"policy": policy | {"kind": "regret"}, "entity.retraining_takes": own / count}
        for own in periods[:-1]
    ]
    yield [{"policy": policy | {"kind": "drift", "sensitivity": own}} for own in (1, 16)]


def fewest(scenario, correct, score, most):
    """The retrainings of the best rival that reaches a score, tuned on the rows that it is judged on."""
    for trials in rivals(scenario, correct):
        for overrides in trials:
            reached, retrainings = outcome(scenario, overrides)
            if reached <= score:
                most = min(most, retrainings)
            if retrainings > most / 1.5:  # the next would take twice as many
                break
    return most


def retrainings(every_nth, first):
    """As shares of the schedule's, first fits counted."""
    results = {}
    for fleet, model in product(GROUPS, MODELS):
        scenario = scenario_of(fleet, model, part_of(fleet, every_nth, first))
        with TemporaryDirectory() as folder, shared_fits(folder):
            score, count = outcome(scenario, {})
            ours = outcome(scenario, {"policy.kind": "value"})
            results[fleet, model] = {
                "value: score": ours[0] / score,
                "value": ours[1] / count,
                "best rival": fewest(scenario, False, score, count) / count,
                "best correcting rival": fewest(scenario, True, score, count) / count,
            }
        print(fleet, model, results[fleet, model], flush=True)
    table = pd.DataFrame(results).T
    table.loc[("geometric mean", ""), :] = np.exp(np.log(table).mean())
    return table


if __name__ == "__main__":
    parts = {"backtest": beside_the_backtest, "retrainings": retrainings}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--every-nth", type=int, default=1)
    parser.add_argument("--first", type=int, default=0)
    options = parser.parse_args()
    print(parts[options.part](options.every_nth, options.first).to_string(float_format="{:.3g}".format))
