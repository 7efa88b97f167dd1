from pathlib import Path

import pandas as pd

from synsurp.corpora.corpus_settings import FrequencyColumns
from synsurp.corpora.frequency import read_counts
from synsurp.progress import progress
from synsurp.stats.fillers import Fillers, predicted_times
from synsurp.stats.garden_paths import at_regions, sweep_tables
from synsurp.stats.predictors import describe_times, describe_words
from synsurp.stats.settings import FillerAnalysis
from synsurp.stats.surprisal_files import read_runs
from synsurp.tables.writing import write_table


def run(
    words: Path,
    times: Path,
    items: Path,
    item_words: Path,
    frequency: list[Path],
    frequency_columns: FrequencyColumns,
    fillers: list[Path],
    free: list[Path],
    forced: list[Path],
    regression: FillerAnalysis,
    note: str,
    outputs: list[Path],
) -> None:
    """Fit the filler models of a sweep, and predict garden-path effects on reading times."""
    counts, pairs, runs = (
        read_counts(frequency, frequency_columns),
        pd.read_parquet(items),
        read_runs(fillers),
    )
    # Items have no frequency column of their own, so fillers may not use theirs either.
    measured = pd.read_parquet(times).drop(columns=["freq", "prev_freq"], errors="ignore")
    rows = describe_times(pd.read_parquet(words), measured, counts, "default")
    targets = describe_words(pd.read_parquet(item_words), counts, "default")
    sweep = Fillers(rows, runs.values(), regression)
    observations = [
        (
            ("no-surprisal", 0, False),
            at_regions(pairs, predicted_times(sweep.baseline, targets), "time"),
        )
    ]
    conditions, fits = {False: read_runs(free), True: read_runs(forced)}, []
    with progress("fitting", len(runs)) as advance:
        for run, surprisal in runs.items():
            model = sweep.fit(surprisal)
            fits.append(run._asdict() | sweep.summary(model))
            for is_forced, scored in conditions.items():
                if run in scored:
                    predicted = at_regions(
                        pairs, predicted_times(model, targets, scored[run]), "time"
                    )
                    observations.append(((run.model, run.beam, is_forced), predicted))
            advance(1)
    tables = *sweep_tables(observations, "ms"), pd.DataFrame(fits)
    for table, path in zip(tables, outputs, strict=True):
        write_table(table.assign(note=note), path)
