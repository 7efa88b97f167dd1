from pathlib import Path

import pandas as pd

from synsurp.corpora.frequency import read_counts
from synsurp.corpora.reading_times import ReadingTimes
from synsurp.progress import log
from synsurp.simulation.recovery import COLUMNS, filler_checks, gaze_checks
from synsurp.simulation.settings import SimulatedReaders
from synsurp.tables.writing import write_table


def run(
    gaze: list[Path],
    fillers: list[Path],
    items: list[Path],
    frequency: Path,
    ppp: Path,
    planted: SimulatedReaders,
    output: Path,
) -> None:
    """Compare what the analyses find with what was planted."""
    counts = read_counts([frequency])
    corpus = ReadingTimes(*map(pd.read_parquet, gaze))
    checks = gaze_checks(corpus, counts, planted, pd.read_csv(ppp))
    if fillers:
        pairs, words = map(pd.read_parquet, items)
        corpus = ReadingTimes(*map(pd.read_parquet, fillers))
        checks += filler_checks(corpus, pairs, words, counts, planted)
    table = pd.DataFrame(checks, columns=COLUMNS).assign(note="simulated")
    log(table.to_string(index=False, na_rep="", float_format="{:.4g}".format))
    write_table(table, output)
