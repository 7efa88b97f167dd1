from pathlib import Path

import pandas as pd

from synsurp.corpora.frequency import read_counts
from synsurp.stats.power import analyse
from synsurp.stats.predictors import describe_times
from synsurp.stats.published import NESTED_TESTS
from synsurp.stats.settings import PowerAnalysis
from synsurp.stats.surprisal_files import read_runs
from synsurp.tables.writing import labelled, write_table


def run(
    dataset: str,
    words: Path,
    times: Path,
    frequency: list[Path],
    surprisal: list[Path],
    regression: PowerAnalysis,
    note: str,
    outputs: list[Path],
) -> None:
    """Study 1's tables for one corpus."""
    counts = read_counts(frequency)
    rows = describe_times(pd.read_parquet(words), pd.read_parquet(times), counts, regression.rules)
    tables = analyse(rows, read_runs(surprisal), regression)
    tables["nested"] = tables["nested"].merge(NESTED_TESTS, how="left")
    for path in outputs:
        write_table(labelled(tables[path.stem], dataset=dataset).assign(note=note), path)
