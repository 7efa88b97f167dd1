from pathlib import Path

import pandas as pd

from synsurp.stats.garden_paths import at_regions, sweep_tables
from synsurp.stats.surprisal_files import read_runs
from synsurp.tables.writing import write_table


def run(items: Path, free: list[Path], forced: list[Path], note: str, outputs: list[Path]) -> None:
    """Garden-path effects on surprisal."""
    pairs = pd.read_parquet(items)
    observations = [
        ((run.model, run.beam, is_forced), at_regions(pairs, surprisal, "surprisal_bits"))
        for is_forced, paths in ((False, free), (True, forced))
        for run, surprisal in read_runs(paths).items()
    ]
    for table, path in zip(sweep_tables(observations, "bits"), outputs, strict=True):
        write_table(table.assign(note=note), path)
