"""Whole runs beside the same work written by hand, timed in turn.

python analysis/benchmarks/peers.py [--data DATA]

A figure is the median of the rounds, in uses per second. The contest with River needs DATA/elec.csv.
"kernels" is the share of our time that is spent in compiled code.
"""

import argparse
import json
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import simpy
from kernel_time import kernel_seconds, timing_process
from public_data import SCENARIOS, data_override

import learnsim

SHAPES = [(20000, 4, 8, 8), (8000, 2, 4, 1), (8000, 6, 12, 3), (8000, 8, 16, 32), (4000, 16, 32, 8)]
"""The duration, signals, hidden neurons and uses of a pursuit. The first is periodic.toml as it stands."""


def ours(scenario):
    """The uses and seconds of making the entity, the run with all its recording, and its summary."""
    start = time.perf_counter()
    return learnsim.simulate(scenario).summary["uses"], time.perf_counter() - start


def baseline(shape):
    command = [sys.executable, Path(__file__).with_name("baseline.py"), *map(str, shape)]
    printed = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return printed["uses"] / printed["seconds"]


def with_scikit_learn(duration=20000):
    """periodic.toml with an MLPRegressor for each process. It has no RProp, so its epochs are Adam's."""
    from sklearn.neural_network import MLPRegressor

    env, served = simpy.Environment(), []
    epochs = {"batch_size": 256, "max_iter": 30, "n_iter_no_change": 30, "warm_start": True}

    def serve(model, rng, rows):
        mixing = rng.normal(size=(4, 4))
        while True:
            yield env.timeout(rng.exponential(1 / 0.09))
            if 0.09 * rng.random() < 0.05 + 0.04 * np.sin(2 * np.pi * env.now / 1000):
                x = rng.normal(size=(8, 4))
                rows.append(np.column_stack([x, np.tanh(x @ mixing).sum(axis=1)]))
                served.append(model.predict(x) if hasattr(model, "coefs_") else np.zeros(8))

    def retrain(model, rows):
        while True:
            yield env.timeout(200)
            if rows:
                records = np.vstack(rows[-32:])
                model.fit(records[:, :-1], records[:, -1])

    start = time.perf_counter()
    for seed in range(20):
        model, rows = MLPRegressor(hidden_layer_sizes=8, activation="tanh", **epochs), []
        env.process(serve(model, np.random.default_rng(seed), rows))
        env.process(retrain(model, rows))
    with warnings.catch_warnings(action="ignore"):
        env.run(duration)
    return 8 * len(served) / (time.perf_counter() - start)


def with_hoeffding_tree(data, delay=48):
    """The rows of electricity.toml, already in memory, each learned when its truth is due."""
    from river.tree import HoeffdingTreeClassifier

    table = pd.read_csv(data / "elec.csv")
    truths, rows, tree = table.pop("class").tolist(), table.to_dict("records"), HoeffdingTreeClassifier()
    start = time.perf_counter()
    for number, row in enumerate(rows):
        tree.predict_one(row)
        if number >= delay:
            tree.learn_one(rows[number - delay], truths[number - delay])
    return len(rows) / (time.perf_counter() - start)


def contests(data):
    """Each one's name, our scenario's file and overrides, the peer's name, and a call that times the peer."""
    periodic, levels, electricity = (
        SCENARIOS / f"{name}.toml" for name in ("periodic", "levels", "electricity")
    )
    for shape in SHAPES:
        keys = "duration", "sources.world.signals", "processes.unit.hidden", "goals.serve.uses"
        overrides = dict(zip(keys, (*shape[:2], [shape[2]], shape[3]), strict=True))
        name = "periodic, {1}-{2}-1, {3} uses a pursuit".format(*shape)
        yield name, (periodic, overrides), "baseline.py", partial(baseline, shape)
    yield "periodic", (periodic, {}), "SimPy and scikit-learn", with_scikit_learn
    yield "levels", (levels, {}), "baseline.py", partial(baseline, SHAPES[0])
    if data:
        online = electricity, {"policy.kind": "online"} | data_override("electricity", data)
        yield "electricity, online", online, "River's Hoeffding tree", partial(with_hoeffding_tree, data)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with timing_process() as pool:
        for name, source, peer, theirs in contests(options.data):
            scenario = learnsim.load(*source)
            ours(scenario)  # compiles, or loads the cache
            rounds = [(*ours(scenario), theirs()) for _ in range(options.rounds)]
            uses, seconds, other = np.median(rounds, axis=0)
            own, share = uses / seconds, pool.submit(kernel_seconds, *source).result() / seconds
            print(
                f"{name:38} {own:9,.0f}   {peer:23} {other:8,.0f} {own / other:7.3g} ×   kernels {share:.0%}"
            )


if __name__ == "__main__":
    main()
