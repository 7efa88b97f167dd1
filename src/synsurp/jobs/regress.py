from pathlib import Path

import pandas as pd

from synsurp.corpora.corpus_settings import FrequencyColumns
from synsurp.corpora.frequency import read_counts
from synsurp.corpora.reading_times import ReadingTimes
from synsurp.errors import InputError
from synsurp.progress import log
from synsurp.stats.predictive_power import analyse
from synsurp.stats.published import NESTED_TESTS
from synsurp.stats.settings import Analysis
from synsurp.stats.surprisal_files import read_runs
from synsurp.tables.writing import labelled, write_table


def run(
    dataset: str,
    words: Path,
    times: Path,
    frequency: list[Path],
    frequency_columns: FrequencyColumns,
    surprisal: list[Path],
    name: str,
    analysis: Analysis,
    note: str,
    outputs: list[Path],
) -> None:
    """Study 1's tables for one corpus and analysis."""
    corpus = ReadingTimes(pd.read_parquet(words), pd.read_parquet(times))
    runs = {}
    for each, scored in read_runs(surprisal, corpus).items():
        if lacking := analysis.measures() - set(scored):
            log(f"{each.model} is left out, as it has no {min(lacking)}")
        else:
            runs[each] = scored
    if not runs:
        raise InputError(f"{name}: no model has all of {', '.join(sorted(analysis.measures()))}")
    tables = analyse(corpus, read_counts(frequency, frequency_columns), runs, analysis, True)
    tables["nested"] = tables["nested"].merge(NESTED_TESTS, how="left")
    for path in outputs:
        table = labelled(tables[path.stem], dataset=dataset, analysis=name)
        write_table(table.assign(note=note), path)
