"""A scenario that runs in milliseconds, and a policy that misbehaves on request."""

from learnsim_analysis.studies import open_sweep

SCENARIO = """
duration = 60
entity.speed = 2e4
record.interval = 10
sources.s = {}
processes.p = { source = "s", warmup = 4, memory = 32 }
goals.g = { importance = 2, processes = ["p"], usage = { mean = 0.5 } }
goals.h = { importance = 4, processes = ["p"], usage = { mean = 0.5 } }
"""
FROM_A_TABLE = """
duration = 60
policy = { kind = "moody", every = 5 }
sources.s = { kind = "table", file = "rows.csv", outputs = ["y"], at_end = "repeat" }
processes.p = { source = "s", inputs = ["x"], warmup = 4, memory = 32 }
goals.g = { importance = 2, processes = ["p"], usage = { mean = 1 } }
"""
ROWS = "x,y\n" + "".join(f"{row % 7},{row % 7 * 3 + row % 2}\n" for row in range(100))
PLUGIN = """
import os
import time
from pathlib import Path

from learnsim.plugins import POLICIES

Periodic = POLICIES["periodic"]


class Moody(Periodic):
    class Settings(Periodic.Settings):
        mood: str = "calm"

    def on_start(self):
        super().on_start()
        if self.settings.mood == "raises":
            raise RuntimeError("=1+1 went wrong")
        if self.settings.mood == "dies":
            os._exit(9)
        # Under this variable, the fourth run never ends. The file then names its process.
        if log := os.environ.get("MOODY_LOG"):
            with open(log, "a") as file:
                print(os.getpid(), file=file)
            if len(Path(log).read_text().split()) > 3:
                time.sleep(600)
            time.sleep(0.4)


POLICIES.add("moody", Moody)
"""


def write_files(folder):
    files = {"tiny.toml": SCENARIO, "table.toml": FROM_A_TABLE, "rows.csv": ROWS, "moody.py": PLUGIN}
    for name, text in files.items():
        (folder / name).write_text(text)


def untimed(sweep):
    """The tables of a sweep or of a folder as exact text, less the timings."""
    sweep = sweep if hasattr(sweep, "runs") else open_sweep(sweep)
    return [table.to_csv() for table in (sweep.runs.drop(columns="seconds.simulate"), sweep.histories)]
