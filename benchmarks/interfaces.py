"""Each command and function, on the least input and on ten times the usual, in a new process.

The sentences are a novel's, on which no setting was chosen. `compare` has simulated times.
This imports nothing large, since a child's peak starts at its parent's size.
"""

import argparse
import csv
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

WORK = Path("results/benchmarks/interfaces")
TABLE = Path("results/published/performance/interfaces.csv")
SIZES = {"least": 1, "large": 240}  # sentences; an experiment has about 24 items

# The clock starts after the imports, as in a notebook.
CALL = """
import time, synsurp
function = synsurp.{0}
started = time.perf_counter()
function({1})
print(time.perf_counter() - started)
"""


def runs(size: str, parser: str) -> Iterator[tuple[str, str, str]]:
    """A command, its arguments, and the Python call that does the same if there is one."""
    folder = WORK / size
    sentences, items, times, bits = (
        f"{folder}/{name}" for name in ("sentences.txt", "items.csv", "times.csv", "bits.csv")
    )
    output = f"--output {folder}/made-{time.time_ns()}"
    first = Path(sentences).read_text().splitlines()[0]
    for name, function, source, written in [
        ("score", "score", sentences, f"{output}.csv"),
        ("parse", "parse", sentences, ""),
        ("show", "rivals", first, f"{output}.png"),
        ("contrast", "contrast", items, f"{output}-contrast"),
    ]:
        options = f"{shlex.quote(source)} --model rnng-lc {written}"
        if name != "show" or size == "least":  # it takes one sentence
            yield name, options, f"{function} {source!r}, 'rnng-lc'"
    yield "compare", f"{times} {bits} {output}-compare", f"compare {times!r}, dict(model={bits!r})"
    yield "annotate", f"{folder}/text.txt --parser {parser} {output}.mrg", ""
    yield "train", f"{folder}/trees.mrg --model rnng-lc --epochs 1 {output}-model", ""


def measure(command: list[str]) -> tuple[float, float, bytes]:
    """Seconds, the peak in GB, and what it printed."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{shlex.join(command)} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6, printed


def main(parser: str) -> None:
    subprocess.run([sys.executable, Path(__file__).with_name("interface_inputs.py")], check=True)
    with TABLE.open("w", newline="", buffering=1) as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["command", "size", "seconds", "peak_gb", "python_seconds", "python_gb"])
        for size in SIZES:
            for name, arguments, call in runs(size, parser):
                figures = measure(["synsurp", name, *shlex.split(arguments)])[:2]
                if call:
                    code = CALL.format(*call.split(" ", 1))
                    _, peak, printed = measure([sys.executable, "-c", code])
                    figures += float(printed), peak
                row = [name, size, *(f"{figure:.2f}" for figure in figures), "", ""][:6]
                table.writerow(row)
                print(*row, flush=True)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--parser", default="results/open-medium/parser", help="for annotate")
    main(options.parse_args().parser)
