"""`value` and the scheme against the tuned rivals: in an arena, on public tables, and in running time.

python analysis/benchmarks/arena.py arena [--study arena] [--figure FILE]
python analysis/benchmarks/arena.py tables DATA
python analysis/benchmarks/arena.py speed
"""

import argparse
import time
import tomllib
from pathlib import Path

import pandas as pd
from arena_figures import Jackknife, best, draw, error_ratios, means, work_ratios
from arena_runs import Field
from public_data import SCENARIOS, data_override

import learnsim
from learnsim.scenario.document.files import shipped_studies

RETRAINERS = ["periodic", "round_robin", "random", "threshold", "drift", "regret", "thief"]
PUBLISHED = [*RETRAINERS, "online"]
WITH_FILTER = {
    f"{kind}, block_kalman": {"kind": kind, "rule": "block_kalman"} for kind in ("regret", "round_robin")
}
"""A search among all rules seldom finds the few epochs that suit a filter, so two rivals get a second."""
RIVALS = [*PUBLISHED, *WITH_FILTER]
RETRAIN_ONLY, FILTERING = "value, retrain_only", "online, filtering"
CAPACITIES = ["starved", "middling", "ample"]
TABLES = ["bikes", "electricity", "air"]
FLEET = {
    "processes": {"unit": {"source": "world"}},
    "goals": {
        "serve": {
            "importance": 3,
            "processes": ["unit"],
            "uses": 8,
            "usage": {"mean": 0.05, "amplitude": 0.04, "period": 1000},
        }
    },
}


def show(title: str, table: pd.DataFrame | pd.Series) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def by_capacity(ratios: pd.Series) -> pd.DataFrame:
    return ratios.unstack(sort=False).set_axis(CAPACITIES, axis=1)


def overall(found: Jackknife) -> pd.Series:
    speeds = found.ratios.index.get_level_values("speed")
    parts = (found.mean(found.ratios.index[speeds == speed]) for speed in speeds.unique())
    return pd.Series([found.mean(), *parts], ["all", *CAPACITIES])


def arena(study: str, figure: Path | None, **effort) -> None:
    path = shipped_studies()[study]
    written = tomllib.loads(path.read_text())
    cases = {name: {"scenario": str(path.parent / own["scenario"])} for name, own in written["cases"].items()}
    speeds = written["vary"]["entity.speed"]
    effort["folder"] /= study
    frontier, meetings = (Field(cases, dict.fromkeys(cases, own), **effort) for own in (speeds, speeds[2::2]))
    runs = pd.concat(
        [
            frontier.runs("value", {"kind": "value"}, tune=False),
            *(meetings.runs(kind, {"kind": kind}) for kind in PUBLISHED),
            *(meetings.runs(name, policy) for name, policy in WITH_FILTER.items()),
            meetings.runs("importance", {"kind": "importance"}),
            meetings.runs(RETRAIN_ONLY, {"kind": "value", "retrain_only": True}),
            meetings.runs(FILTERING, {"kind": "online", "filtering": True}),
        ],
        ignore_index=True,
    )
    show("The best rival", by_capacity(best(means(runs), RIVALS)["policy"]))
    for title, policy, rivals in [
        ("value against the rivals", "value", RIVALS),
        ("value against the rivals, and online with value's filters", "value", [*RIVALS, FILTERING]),
        ("value with retrain_only against the rivals", RETRAIN_ONLY, RIVALS),
        ("value with retrain_only against the rivals that retrain", RETRAIN_ONLY, RETRAINERS),
    ]:
        work, error = (Jackknife(ratios(policy, rivals), runs) for ratios in (work_ratios, error_ratios))
        tables = {"work for equal error": work, "error at equal capacity": error}
        show(title, pd.concat({name: by_capacity(own.ratios) for name, own in tables.items()}, axis=1))
        show("Geometric means", pd.DataFrame({name: overall(own) for name, own in tables.items()}))
        print("Worst error:", error.ratios.idxmax(), error.mean(pd.Index([error.ratios.idxmax()])))
    errors = {policy: Jackknife(error_ratios(policy, RIVALS), runs) for policy in runs["policy"].unique()}
    show("Error over the best rival's", pd.DataFrame({name: overall(own) for name, own in errors.items()}).T)
    show("The same for importance, at each point", by_capacity(errors["importance"].ratios))
    if figure:
        draw(runs, RIVALS, ["value", RETRAIN_ONLY, "importance"], figure)


def tables(data: Path, passes: list[float], **effort) -> None:
    """The scenarios' default speed is 1,000 passes for each use."""
    files = {name: SCENARIOS / f"{name}.toml" for name in TABLES}
    usual = {
        name: learnsim.load(file, data_override(name, data)).entity.speed for name, file in files.items()
    }
    speeds = {name: [round(usual[name] * own / 1000) for own in passes] for name in files}
    effort["folder"] /= "tables"
    cases = {name: {"scenario": str(file)} | data_override(name, data) for name, file in files.items()}
    field = Field(cases, speeds, **effort)
    rivals = ["online", "regret"]
    runs = pd.concat(
        [field.runs(kind, {"kind": kind}, tune=kind in rivals) for kind in ("value", *rivals)],
        ignore_index=True,
    )
    table = means(runs).pivot_table("weighted_error", ["case", "speed"], "policy", sort=False)
    found = Jackknife(error_ratios("value", rivals), runs)
    table["value over the best rival"] = [found.mean(pd.Index([point])) for point in table.index]
    show("Weighted error", table)


def timed(scenario: learnsim.Scenario) -> tuple[float, float, float]:
    """CPU seconds, work and weighted error."""
    entity, start = learnsim.Entity(scenario), time.process_time()
    entity.advance(scenario.duration)
    return time.process_time() - start, entity.work, entity.weighted_error


def speed() -> None:
    """`periodic` is given the period at which it does as much work as `value` chose to."""
    rows = {}
    for count, duration, repeats in ((20, 20_000, 3), (2000, 4000, 1)):
        for world, changes in {"steady": {}, "jumping": {"jump_every": 2500}}.items():
            sizes = {"sources.world": {"count": count} | changes, "entity.speed": 5e4 * count}
            value = learnsim.load(FLEET, sizes | {"duration": duration, "policy.kind": "value"})
            own = min(timed(value) for _ in range(repeats))
            periodic, every = value.with_({"policy.kind": "periodic"}), 500.0
            for _ in range(repeats):
                every *= timed(periodic.with_({"policy.every": every}))[1] / own[1]
            theirs = min(timed(periodic.with_({"policy.every": every})) for _ in range(repeats))
            rows[count, world] = own[0], theirs[0], *(a / b for a, b in zip(own, theirs, strict=True))
    columns = ["value, s", "periodic, s", "time ratio", "work ratio", "error ratio"]
    show("Running time", pd.DataFrame.from_dict(rows, orient="index", columns=columns))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    parsers = {measure: commands.add_parser(measure.__name__) for measure in (arena, tables, speed)}
    for measure, command in parsers.items():
        command.set_defaults(measure=measure)
    for measure, trials, trial_seeds in ((arena, 16, 2), (tables, 16, 1)):
        add = parsers[measure].add_argument
        add("--folder", type=Path, default=Path("runs/arena"), help="what is there is not measured again")
        add("--seeds", type=int, default=20)
        add("--trials", type=int, default=trials)
        add("--trial-seeds", type=int, default=trial_seeds)
        add("--jobs", type=int, default=0, help="worker processes")
    parsers[arena].add_argument("--study", default="arena-second")
    parsers[arena].add_argument("--figure", type=Path)
    parsers[tables].add_argument("data", type=Path)
    parsers[tables].add_argument(
        "--passes", type=float, nargs="+", default=[30], help="capacity for each use"
    )
    options = vars(parser.parse_args())
    options.pop("measure")(**options)


if __name__ == "__main__":
    main()
