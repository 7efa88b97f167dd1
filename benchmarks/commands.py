"""How long users wait for whole commands, and the most memory that any one process takes.

It imports nothing large, because a child's peak starts at its parent's size.
"""

import csv
import os
import subprocess
import time
from pathlib import Path

TABLE = Path("results/published/performance/commands.csv")
_SCORE = "synsurp score --output results/benchmarks/scored.parquet"
COMMANDS = [
    "synsurp --help",
    "snakemake --dry-run --configfile workflow/studies/open.yaml",
    "make ARGS=--forceall",
    f"{_SCORE} resources/sap/items/ClassicGP.csv --model rnng-lc --word-beam 1000",
]


def main() -> None:
    """Each command runs once, on all cores. The demo's results are made afresh."""
    rows = [["command", "seconds", "peak_gb"]]
    for command in COMMANDS:
        started = time.perf_counter()
        process = subprocess.Popen(command.split(), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{command} failed")
        took = time.perf_counter() - started
        rows.append([command, f"{took:.2f}", f"{usage.ru_maxrss / 1e6:.2f}"])
        print("{}: {} s, {} GB".format(*rows[-1]), flush=True)
    with TABLE.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
