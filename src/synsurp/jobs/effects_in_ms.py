from collections import defaultdict
from pathlib import Path

import pandas as pd

from synsurp.contrasts.effects import Scorer
from synsurp.contrasts.garden_paths import effect_tables, write_effects
from synsurp.contrasts.milliseconds import NO_SURPRISAL, Conversion
from synsurp.corpora.corpus_settings import FrequencyColumns
from synsurp.corpora.frequency import read_counts
from synsurp.corpora.reading_times import ReadingTimes
from synsurp.progress import progress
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
    corpus = ReadingTimes(pd.read_parquet(words), pd.read_parquet(times))
    counts, runs = read_counts(frequency, frequency_columns), read_runs(fillers, corpus)
    conversion = Conversion(corpus, runs, pd.read_parquet(item_words), counts, regression)
    predicted = defaultdict(list, {Scorer(NO_SURPRISAL): [conversion.without_surprisal()]})
    scorings = {False: read_runs(free), True: read_runs(forced)}
    with progress("fitting", len(runs)) as advance:
        for each in runs:
            own = {is_forced: found[each] for is_forced, found in scorings.items() if each in found}
            for is_forced, table in zip(
                own, conversion.predict(each, list(own.values())), strict=True
            ):
                predicted[Scorer(each.model, each.beam, is_forced)].append(table)
            advance(1)
    tables = effect_tables(items, predicted, "time", "ms", free, conversion.fillers.shifts)
    write_effects(tables, note, outputs[:-1])
    fits = pd.DataFrame(each._asdict() | conversion.fits[each] for each in runs)
    write_table(fits.assign(note=note), outputs[-1])
