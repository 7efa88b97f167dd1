"""Comparing surprisal files on a table of reading times."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from synsurp.corpora.corpus_settings import ReadingCorpus
from synsurp.corpora.frequency import Rules, read_counts
from synsurp.corpora.reading_times import read_mapped
from synsurp.corpora.sources import data_folder, listing_of_sources, read_sources, retrieve
from synsurp.corpora.stimuli import KEY
from synsurp.errors import InputError
from synsurp.stats.power import analyse
from synsurp.stats.predictors import describe_times
from synsurp.stats.settings import PowerAnalysis
from synsurp.stats.surprisal_files import Run, check_words, read_surprisal
from synsurp.tables.writing import labelled


def compare(
    times: str | Path,
    surprisal: Mapping[str, str | Path | Sequence[str | Path]],
    *,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    frequency: str | Path | None = None,
    log_time: bool = True,
    rules: Rules = "default",
) -> dict[str, pd.DataFrame]:
    """Study 1's tables (ppp, nested, exclusions, heldout, heldout_pairs) for your own data.

    `surprisal` gives each model's file, or its files if it has several seeds. `columns` maps roles
    to the columns of `times`. Frequencies are WikiText-2's, unless a column or a file gives them.
    """
    corpus = ReadingCorpus.checked({"path": times, "columns": columns or {}}, "columns")
    analysis = PowerAnalysis.checked({"log_time": log_time, "rules": rules}, "compare")
    if not surprisal:
        raise InputError("give at least one surprisal file")
    words, rows = read_mapped(corpus)
    runs = {}
    for model, files in surprisal.items():
        for seed, path in enumerate([files] if isinstance(files, str | Path) else files):
            runs[Run(model, seed)] = read_surprisal(Path(path))
            check_words(words, runs[Run(model, seed)], path)
    # The scored text also has the words that nobody has a row for.
    scored = [each.loc[each["word"] != "", [*KEY, "word"]] for each in runs.values()]
    words = pd.concat([words, *scored]).drop_duplicates(KEY).sort_values(KEY, ignore_index=True)
    counts: Counter[str] = Counter()
    if "freq" not in rows:
        counts = read_counts([Path(frequency) if frequency else _wikitext()])
    tables = analyse(describe_times(words, rows, counts, rules), runs, analysis)
    return {name: labelled(table, dataset=corpus.path.stem) for name, table in tables.items()}


def _wikitext() -> Path:
    (source,) = read_sources(listing_of_sources(), ("frequency/",))
    return retrieve(source, data_folder())
