"""The classic networks against figures from the literature, each over many seeds.

python analysis/benchmarks/networks_figures.py DATA [--seeds N] [--only WORD]

DATA is a folder with cancer1.dt, glass1.dt, monks-1.train, monks-1.test and iris.data.
"""

import argparse
from pathlib import Path

import numpy as np
from statsmodels.datasets import sunspots as sunspot_table

from learnsim.networks import LVQ, MLP, SOM, TDNN, Cascade, GProp, Hopfield

SIGMOIDS = {"activation": "sigmoid", "output": "sigmoid", "scale": False}


def spread(values, digits=1):
    return f"{np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"


def encoder(data, seeds):
    rules = {
        "126 ± 37": {"rule": "backprop", "rate": 1.7, "momentum": 0, "initial": 1},
        "16.6 ± 2.7": {"rule": "quickprop", "rate": 1.5, "decay": 1e-4, "lift": 0.1, "initial": 2},
        "24.8 ± 4.3": {"rule": "rprop", "decay": 0, "initial": 1},
    }
    for reference, rule in rules.items():
        nets = [MLP(5, within=0.4, epochs=5000, seed=seed, **SIGMOIDS, **rule) for seed in seeds]
        epochs = [net.fit(np.eye(10), np.eye(10)).epochs_ for net in nets]
        yield f"10-5-10 encoder, {rule['rule']}: epochs", reference, spread(epochs)


def xor(data, seeds):
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], np.array([0.0, 1.0, 1.0, 0.0])
    for escape, reference in (False, "167"), (True, "200"):
        rule = {"rule": "backprop", "rate": 0.5, "initial": 1, "within": 0.1, "epochs": 20_000}
        nets = [MLP(2, escape=escape, seed=seed, **SIGMOIDS, **rule) for seed in range(200)]
        solved = sum(np.abs(net.fit(x, y).predict(x) - y).max() <= 0.1 for net in nets)
        yield f"XOR 2-2-1, escape={escape}: solved of 200", reference, str(solved)


def proben(file):
    """The training, validation and test records."""
    lines = file.read_text().splitlines()
    header = {key: int(value) for key, value in (line.split("=") for line in lines[:7])}
    table, inputs = np.loadtxt(lines[7:]), header["real_in"]
    parts = np.split(table, np.cumsum([header["training_examples"], header["validation_examples"]]))
    return [(part[:, :inputs], part[:, inputs:].argmax(axis=1)) for part in parts]


def early_stopping(data, seeds):
    cases = [
        ("cancer1", [], "2.93 ± 0.18"),
        ("cancer1", [4, 2], "1.38 ± 0.49"),
        ("glass1", [], "46.0 ± 2.2"),
        ("glass1", [16, 8], "32.7 ± 5.3"),
    ]
    for name, hidden, reference in cases:
        train, validation, test = proben(data / f"{name}.dt")
        start = {"initial": 0.5} if hidden else {"initial": 0.01, "rate": 0.01}
        nets = [MLP(hidden, classify=True, scale=False, decay=0, epochs=3000, seed=s, **start) for s in seeds]
        errors = [100 - 100 * net.fit(*train, validation=validation).score(*test) for net in nets]
        yield f"{name}, hidden {hidden}: % wrong", reference, spread(errors, 2)


def spirals(data, seeds):
    angle, radius = np.arange(97) * np.pi / 16, 6.5 * (104 - np.arange(97)) / 104
    arm = np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])
    x, y = np.vstack([arm, -arm]), np.repeat([1.0, 0.0], 97)
    nets = [Cascade(40, scale=False, seed=seed).fit(x, y) for seed in seeds]
    solved = sum(np.abs(net.predict(x) - y).max() <= 0.4 for net in nets)
    yield "two spirals: solved", "all", f"{solved} of {len(nets)}"
    yield "two spirals: hidden neurons", "15.2; 14.8", spread([net.graph_.hidden for net in nets])
    yield "two spirals: epochs", "1700; 1667", spread([net.epochs_ for net in nets], 0)


def monks(file):
    rows = np.array([line.split(",") for line in file.read_text().splitlines() if line[:1].isdigit()], int)
    signals = [rows[:, [1 + at]] == 1 + np.arange(size) for at, size in enumerate([3, 3, 2, 3, 4, 2])]
    return np.hstack(signals), rows[:, 0]


def brain_damage(data, seeds):
    train, (x, y) = monks(data / "monks-1.train"), monks(data / "monks-1.test")
    nets = [MLP(3, escape=True, epochs=1000, seed=seed, **SIGMOIDS) for seed in seeds]
    nets = [net.fit(*train).prune(*train) for net in nets]
    perfect = sum(np.array_equal(net.predict(x), y) for net in nets)
    left = [np.count_nonzero(net.weights_) for net in nets]
    yield "MONK-1, pruned: weights of 58", "median 14", f"median {np.median(left):g}; {spread(left)}"
    yield "MONK-1, pruned: no test error", "", f"{perfect} of {len(nets)}"


def gprop(data, seeds):
    train, validation, test = proben(data / "cancer1.dt")
    for scale, inputs in (False, "as published"), (True, "standardised"):
        nets = [GProp(20, 10, classify=True, scale=scale, seed=seed) for seed in seeds]
        errors = [100 - 100 * net.fit(*train, validation=validation).score(*test) for net in nets]
        yield f"G-Prop, cancer1 {inputs}: % wrong", "1.0 ± 0.5", spread(errors, 2)
        yield f"G-Prop, cancer1 {inputs}: hidden neurons", "3.2", spread([net.graph_.hidden for net in nets])


def sunspots(data, seeds):
    years, spots = sunspot_table.load_pandas().data.to_numpy().T
    past, tested = spots[years <= 1920], spots[(years > 1920 - 12) & (years <= 1955)]
    for hidden, reference, options in ([8], "0.106 ± 0.011", {}), ([], "0.126", {"decay": 0}):
        nets = [TDNN(hidden, lags=12, seed=seed, **options).fit(past) for seed in seeds]
        errors = [np.mean((net.predict(tested[:-1]) - tested[12:]) ** 2) / 1535 for net in nets]
        yield f"sunspots, hidden {hidden}: squared error / 1535", reference, spread(errors, 3)


def iris(data):
    rows = np.genfromtxt(data / "iris.data", str, skip_header=2)
    return rows[:, :4].astype(float), rows[:, 4]


def kohonen(data, seeds):
    x = iris(data)[0]
    maps = [SOM((11, 6), seed=seed).fit(x) for seed in seeds]
    yield "map of Iris: quantisation error", "0.311", spread([som.quantisation_error(x) for som in maps], 3)
    yield "map of Iris: topographic error", "0.023", spread([som.topographic_error(x) for som in maps], 3)


def lvq(data, seeds):
    (x, y), right = iris(data), []
    for seed in seeds:
        test = np.random.default_rng(seed).permutation(len(x)) % 3 == 0
        right.append(100 * LVQ(9, scale=False, seed=seed).fit(x[~test], y[~test]).score(x[test], y[test]))
    yield "LVQ, Iris: % right of a held-out third", "95.1 ± 2.5", spread(right)


def hopfield(data, seeds):
    for count, reference in (105, "0.0010"), (138, "0.0036"), (185, "0.010"):
        stored = [np.random.default_rng(seed).choice([-1, 1], (count, 1000)) for seed in seeds]
        wrong = [np.mean(Hopfield().fit(x).recall(x, steps=1, together=True) != x) for x in stored]
        yield f"Hopfield, {count} patterns in 1000 neurons: bits wrong", reference, spread(wrong, 4)


CASES = encoder, xor, early_stopping, spirals, brain_damage, gprop, sunspots, kohonen, lvq, hopfield


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--only", default="", help=", ".join(case.__name__ for case in CASES))
    arguments = parser.parse_args()
    print("| case | reference | ours |\n|---|---|---|")
    for case in CASES:
        if arguments.only in case.__name__:
            for row in case(arguments.data, range(arguments.seeds)):
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
