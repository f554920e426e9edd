"""What `learnsim plan` finds on public and generated fleets, and how long it takes.

python analysis/benchmarks/plans.py fleets [--every-nth N] [--fleets A B] [--models A B] [--backtest]
python analysis/benchmarks/plans.py known [--tables N]
python analysis/benchmarks/plans.py growth [--shops N]

`fleets` takes every Nth group of each fleet. All runs are in this process, and times are CPU times.
"""

import argparse
import json
import resource
from functools import cache
from itertools import product

import backtest
import numpy as np
import pandas as pd
from fleets import MODELS, scenario_of, timed
from public_data import FLEETS

import learnsim
from learnsim_analysis.planning import plan, sample_fleet

PERIODS = (28, 91, 182, 364)
SHOPS = 20
WORLDS = {"nothing changes": {}, "one jumps": {"jumping": 1}, "all drift": {"drifting": SHOPS}}


def planned(scenario, **aim):
    return timed(lambda: plan(scenario, jobs=0, **aim))


def backtest_seconds(fleet, model, groups):
    table = backtest.table(fleet)
    table, rest = table[table.group.isin(groups)], backtest.FLEETS[fleet][3:]
    return sum(timed(backtest.backtest, table, model, every, *rest)[1] for every in PERIODS)


def fleets(options):
    results = []
    for fleet, model in product(options.fleets, options.models):
        rows = FLEETS[fleet]()
        groups = sorted(rows.iloc[:, 0].unique())[:: options.every_nth]
        result, seconds = planned(scenario_of(fleet, model, rows[rows.iloc[:, 0].isin(groups)]))
        today, chosen = result.summary["today"], result.summary["plan"]
        row = {
            "fleet": fleet,
            "model": model,
            "groups": len(groups),
            "candidates": result.summary["candidates"],
            "score": chosen["score"] / today["score"],
            "retrainings": chosen["whole_run"]["retrainings"] / today["whole_run"]["retrainings"],
            "verdict": result.summary["verdict"],
            "seconds": seconds,
        }
        if options.backtest and fleet in backtest.FLEETS:
            row["of the backtest's"] = seconds / backtest_seconds(fleet, model, groups)
        print(row, result.summary["difference"], chosen["policy"], flush=True)
        results.append(row)
    print((table := pd.DataFrame(results)).round(3).to_string())
    mean = np.exp(np.log(table.retrainings).mean())
    print(f"Retrainings, with the first fits, as a geometric mean: {mean:.3f}")


class LeastSquares:
    """Several times as quick as scikit-learn's, for the many tables of `known`."""

    def fit(self, frame, target):
        self.weights = np.linalg.lstsq(np.c_[frame.to_numpy(), np.ones(len(frame))], target.to_numpy())[0]
        return self

    def predict(self, frame):
        return frame.to_numpy() @ self.weights[:-1] + self.weights[-1]


def fortnightly(world, seed):
    draft = sample_fleet(shops=SHOPS, seed=seed, **WORLDS[world]).draft
    changes = {"processes.sales.model": "own", "policy.every": 14}
    return learnsim.load(draft.document, changes, tables=draft.frames, models={"own": LeastSquares()})


@cache
def lasting_score(world, side):
    """On the held-out time of four other tables of the same kind."""
    policy, learners, start = json.loads(side)
    changes = {"policy": policy, "entity.learners": learners, "record.score_from": start}
    bare = (fortnightly(world, seed).with_({"policy": None}) for seed in range(1000, 1004))
    return np.mean([learnsim.simulate(own.with_(changes)).summary["score"] for own in bare])


def known(options):
    """A claim is false if the plan holds, and yet misses the margin of 1% on other tables."""
    results = []
    for seed, world in product(range(options.tables), WORLDS):
        result = planned(fortnightly(world, seed))[0]
        today, chosen, start, holds = map(result.summary.get, ("today", "plan", "held_out_from", "holds"))
        sides = (json.dumps([own["policy"], own["learners"], start]) for own in (chosen, today))
        retrained = learnsim.simulate(result.scenario).jobs.query("retraining and started >= @start").process
        row = {
            "world": world,
            "kind": chosen["policy"]["kind"],
            "score": chosen["score"] / today["score"],
            "retrainings": chosen["retrainings"] / today["retrainings"],
            "models retrained": retrained.nunique(),
            "of the first shop": (retrained == "sales[shop 1]").mean(),
            "holds": holds,
            "false claim": holds and np.divide(*(lasting_score(world, own) for own in sides)) > 1.01,
        }
        print(row, result.summary["verdict"], flush=True)
        results.append(row)
    table = pd.DataFrame(results).groupby("world", sort=False)
    print(table.mean(numeric_only=True).round(3).to_string(), table.kind.value_counts(), sep="\n")


def growth(options):
    for shops in (options.shops, 10 * options.shops):
        seconds = planned(sample_fleet(shops=shops, days=365, jumping=shops // 10))[1]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{shops} shops: {seconds:.1f} s, and {peak:.2f} GB at the peak", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["fleets", "known", "growth"])
    parser.add_argument("--every-nth", type=int, default=1)
    parser.add_argument("--fleets", nargs="+", default=["births", "stations", "employment", "flights"])
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--backtest", action="store_true")
    parser.add_argument("--tables", type=int, default=20)
    parser.add_argument("--shops", type=int, default=20)
    options = parser.parse_args()
    planned(sample_fleet(shops=1, days=50))  # imports and compiles
    {"fleets": fleets, "known": known, "growth": growth}[options.what](options)
