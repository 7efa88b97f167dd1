"""Time a commit beside the working tree, on the same weights and inputs, through public calls.

Each piece of work runs in a process of its own, on all cores. What the commit cannot do is timed
for the working tree alone.
"""

import io
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import typer
from workloads import GPT2, PUBLISHED, SCRATCH, inputs, reading_times

from synsurp.contrasts.designs import read_suites
from synsurp.contrasts.settings import ItemLayout
from synsurp.corpora.sources import data_folder
from synsurp.corpora.treebanks import TreeReader
from synsurp.tables.writing import write_table
from synsurp.text.spacing import as_shown

WORK = SCRATCH / "against"
SYNTACTIC = ["rnng", "rnng-nocomp", "rnng-lc", "cag", "cag-nocomp"]
# Compiled code and weights are loaded once before the clock starts.
SCORE = """
import sys, time, synsurp
source, model, output = sys.argv[1:]
synsurp.score(["Dogs bark."], model, word_beam=1)
started = time.perf_counter()
table = synsurp.score(source, model)
print(time.perf_counter() - started)
table.to_parquet(output)
"""
Row = dict[str, Any]


def environment(source: Path) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": str(source.resolve())}


def checked_out(commit: str) -> Path:
    archive = subprocess.check_output(["git", "archive", commit, "src"])
    if not (folder := WORK / commit).exists():
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return folder / "src"


def scoring(work: str, stimuli: Path, model: str, sources: dict[str, Path]) -> Row:
    row, bits = {"work": work}, []
    for side, source in sources.items():
        command = [sys.executable, "-c", SCORE, stimuli, model, WORK / "scored.parquet"]
        row[side] = float(subprocess.check_output(command, env=environment(source)))
        bits.append(pd.read_parquet(WORK / "scored.parquet")["surprisal_bits"])
    difference = (bits[0] - bits[-1]).abs().max() if len(bits) > 1 else None
    if difference and not difference < 0.001:
        raise SystemExit(f"{work}: the surprisals differ by {difference} bits")
    return row | {"words": len(bits[0]), "largest_difference_bits": difference}


def training(name: str, trees: Path, sources: dict[str, Path]) -> Row:
    """The second of two epochs, since the first pays once for each shape of matrix product."""
    row: Row = {"work": f"train {name}"}
    for side, source in sources.items():
        output = WORK / f"{name}-{side}-{time.time_ns()}"
        options = f"train {trees} --model {name} --epochs 2 --dropout 0 --output {output}"
        command = [sys.executable, "-m", "synsurp", *options.split()]
        with subprocess.Popen(command, env=environment(source), stderr=subprocess.PIPE) as run:
            marks = (time.perf_counter() for line in run.stderr if b"development loss" in line)
            started, ended = marks
        row[side] = ended - started
    return row


def comparing(words: pd.DataFrame) -> Row:
    """Three made-up models, since a fit costs the same whatever its predictor means."""
    times = reading_times("zuco").times.merge(words).query("not excluded")
    times.to_parquet(WORK / "times.parquet")
    files = [WORK / f"model{seed}.parquet" for seed in range(3)]
    for seed, path in enumerate(files):
        noise = pd.Series(range(len(words))).sample(frac=1, random_state=seed).to_numpy() % 7
        words.assign(surprisal_bits=words["word"].str.len() + noise).to_parquet(path)
    options = ["compare", WORK / "times.parquet", *files, "--output", WORK / "compared"]
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "synsurp", *options], check=True, capture_output=True)
    return {"work": "compare three models on ZuCo", "now": time.perf_counter() - started}


def rows(commit: str, sentences: int, trees: int, only: str) -> Iterator[Row]:
    WORK.mkdir(parents=True, exist_ok=True)
    both = {"before": checked_out(commit), "now": Path("src")}
    words = reading_times("zuco").words
    names = words["sentence_id"].unique()
    chosen = names[np.linspace(0, len(names) - 1, sentences).astype(int)]
    words[words["sentence_id"].isin(chosen)].to_parquet(zuco := WORK / "sample.parquet")
    if only in "search":
        for name in ("rnng", "rnng-lc", "cag"):
            yield scoring(
                f"search {name}", zuco, str(both["before"] / "synsurp/shipped" / name), both
            )
    if only in "train":
        tagged = TreeReader(inputs().treebank(), tagged=True).splits()["train"]
        step = max(1, 29_000 // trees)
        (WORK / "trees.mrg").write_text("".join(f"{t}\n" for t in islice(tagged, 0, None, step)))
        yield from (training(name, WORK / "trees.mrg", both) for name in SYNTACTIC)
    if only in "backbone":
        words.to_parquet(whole := WORK / "whole.parquet")
        yield scoring("search rnng-gpt2", whole, "rnng-gpt2", {"now": both["now"]})
    if only in "syntaxgym":
        suites = read_suites([data_folder() / "syntaxgym"], ItemLayout())
        texts = [as_shown(each.words).text for suite in suites for each in suite.sentences]
        pd.DataFrame({"sentence": texts}).to_parquet(WORK / "syntaxgym.parquet")
        yield scoring("GPT-2 on SyntaxGym", WORK / "syntaxgym.parquet", GPT2, both)
    if only in "compare":
        yield comparing(words)


def main(
    commit: str = "9bc1ee0",
    sentences: int = typer.Option(200, help="Of ZuCo, evenly spaced."),
    trees: int = typer.Option(3000, help="Of the open treebank, evenly spaced."),
    only: str = typer.Option("", help="search, train, backbone, syntaxgym or compare."),
) -> None:
    """Times are in seconds. Rows that are not run again stay in the table."""
    path = PUBLISHED.parent / "performance" / "against_commit.csv"
    table = pd.read_csv(path).to_dict("records") if path.exists() else []
    for row in rows(commit, sentences, trees, only):
        if "before" in row:
            row |= {"commit": commit, "ratio": row["before"] / row["now"]}
        print(row, flush=True)
        table = [each for each in table if each["work"] != row["work"]] + [row]
        write_table(pd.DataFrame(table).round(5), path)


if __name__ == "__main__":
    typer.run(main)
