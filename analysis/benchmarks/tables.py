"""Errors on three public tables, and the time and memory of a long replay.

python analysis/benchmarks/tables.py errors DATA
python analysis/benchmarks/tables.py scale --rows 5000000
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
from public_data import SCENARIOS, data_override

import learnsim

TABLES = ("bikes", "electricity", "air")
REPLAY = """
[sources.shops]
kind = "table"
file = "shops.csv"
time = "time"
group_by = "shop"
outputs = ["sales"]

[processes.forecast]
source = "shops"
inputs = ["price", "weather", "visits"]
lags = { sales = [1] }

[goals.stock]
importance = 3
processes = ["forecast"]
usage = "rows"
"""


def errors(data: Path, seeds: int) -> pd.DataFrame:
    """Each process's error in the data's own units."""
    runs = []
    for name in TABLES:
        scenario = learnsim.load(SCENARIOS / f"{name}.toml", data_override(name, data))
        runs += [
            learnsim.simulate(scenario, seed=seed).processes.assign(table=name)
            for seed in range(1, seeds + 1)
        ]
    by_process = pd.concat(runs).groupby(["table", "process"], sort=False)
    return by_process.agg(
        error=("raw_error", "mean"),
        standard_error=("raw_error", "sem"),
        last_value=("last_value_error", "mean"),
    )


def write_shops(folder: Path, rows: int, groups: int) -> Path:
    """Hourly sales that fall with the price, by a slope that drifts at a pace of each shop's own."""
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute("SET enable_progress_bar = false; SELECT setseed(0)").fetchall()
        database.sql(
            f"""SELECT TIMESTAMP '2020-01-01' + to_hours(i // {groups}) AS time,
                'shop ' || i % {groups} AS shop, price, weather, visits,
                round(visits * weather + 50 * (2 + sin(i / 1e6 * (1 + i % 5))) * (1 - price)
                    + 5 * random(), 2) AS sales
            FROM (SELECT range AS i, round(random(), 4) AS price, round(random(), 4) AS weather,
                round(100 * random()) AS visits FROM range({rows}))"""
        ).write_csv(str(folder / "shops.csv"))
    (folder / "shops.toml").write_text(REPLAY)
    return folder / "shops.toml"


def replay(file: Path) -> dict[str, float]:
    started = time.process_time()
    scenario = learnsim.load(file)
    read = time.process_time()
    run = learnsim.simulate(scenario)
    seconds, uses = time.process_time() - started, run.summary["uses"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "uses": uses,
        "jobs": sum(run.summary["jobs"].values()),
        "reading, CPU s": read - started,
        "all, CPU s": seconds,
        "µs per row": 1e6 * seconds / uses,
        "peak MB": peak / 1e6,
    }


def scale(rows: int, groups: int) -> pd.DataFrame:
    """A quarter, a half and all of the rows, each in a fresh process so that its peak is its own."""
    results = {}
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        for size in rows // 4, rows // 2, rows:
            file = pool.submit(write_shops, Path(folder), size, groups).result()
            results[size] = pool.submit(replay, file).result()
    return pd.DataFrame.from_dict(results, orient="index").rename_axis("rows")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("errors")
    command.add_argument("data", type=Path)
    command.add_argument("--seeds", type=int, default=10)
    command.set_defaults(measure=errors)
    command = commands.add_parser("scale")
    command.add_argument("--rows", type=int, default=400_000)
    command.add_argument("--groups", type=int, default=1000)
    command.set_defaults(measure=scale)
    options = vars(parser.parse_args())
    print(options.pop("measure")(**options).round(4).to_string())


if __name__ == "__main__":
    main()
