"""All the timings of docs/performance.md, one benchmark after another. Leave the machine alone meanwhile.

pip install jax optax torch minisom
python analysis/benchmarks/speed.py [--data DATA]

DATA is a folder with elec.csv, for one contest of peers.py.
"""

import argparse
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data")
    parser.parse_args()
    for script, *words in (
        ("peers.py", *sys.argv[1:]),
        ("features.py",),
        ("networks_speed.py",),
        ("arena.py", "speed"),
        ("sweeps.py", "workers"),
        ("sweeps.py", "overhead"),
        ("report.py",),
        ("scaling.py", "--largest"),
        ("tables.py", "scale", "--rows", "5000000"),
    ):
        print(f"\n# {script}", *words, flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(script), *words], check=True)
