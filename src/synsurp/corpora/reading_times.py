"""Reading times from any table, through a mapping of its columns."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from synsurp.corpora.corpus_settings import ReadingCorpus, ReadySurprisal
from synsurp.corpora.stimuli import KEY, distinct_words, word_indices
from synsurp.tables.reading import Table, read_table
from synsurp.units import BITS_PER_NAT

# Predictors that a corpus may bring. The statistics compute those that it does not.
OPTIONAL = ("order", "freq", "prev_freq", "length", "prev_length", "is_last", "sentence_length")


class ReadingTimes(NamedTuple):
    words: pd.DataFrame  # KEY and word, in reading order
    times: pd.DataFrame  # reader, KEY, time (ms, or NaN), excluded, and any of OPTIONAL


def read_mapped(corpus: ReadingCorpus) -> ReadingTimes:
    columns = corpus.columns
    given = {role: name for role in OPTIONAL if (name := getattr(columns, role))}
    names = [columns.reader, columns.word, columns.time, *given.values(), *corpus.exclude]
    table, rows = _keyed(corpus, names)
    words = distinct_words(table, rows.assign(word=table.text(columns.word)))
    rows.insert(0, "reader", table.text(columns.reader))
    if (again := rows.duplicated()).any():
        table.fail(again, "reader {} already has a row for this word", rows["reader"])
    time = table.numbers(columns.time)
    rows["time"] = time.where((time > 0) & np.isfinite(time))
    rows["excluded"] = False
    for name, values in corpus.exclude.items():
        rows["excluded"] |= table.is_among(name, values)
    for role, name in given.items():
        rows[role] = table.numbers(name)
    return ReadingTimes(words.reset_index(drop=True), rows.reset_index(drop=True))


def read_ready_surprisal(corpus: ReadingCorpus, ready: ReadySurprisal, seed: int) -> pd.DataFrame:
    """KEY, word and surprisal_bits. A word that only `previous` tells of has no text."""
    lags = {
        lag: name.replace("{seed}", str(seed))
        for lag, name in enumerate([ready.column, ready.previous])
        if name
    }
    table, rows = _keyed(corpus, [corpus.columns.word, *lags.values()])
    scale = 1 if ready.unit == "bits" else BITS_PER_NAT
    found = []
    for lag, name in lags.items():
        values = rows.assign(
            word_index=rows["word_index"] - lag,
            word=None if lag else table.text(corpus.columns.word),
            surprisal_bits=table.numbers(name) * scale,
        ).dropna(subset="surprisal_bits")
        first = values.groupby(KEY)["surprisal_bits"].transform("first")
        if (differs := (values["surprisal_bits"] - first).abs() > 1e-4).any():
            table.fail(differs, f"{name} differs from an earlier row's for the same word")
        found.append(values[values["word_index"] >= 0])
    return pd.concat(found).drop_duplicates(KEY).sort_values(KEY, ignore_index=True)


def _keyed(corpus: ReadingCorpus, names: list[str]) -> tuple[Table, pd.DataFrame]:
    columns = corpus.columns
    ids = [columns.sentence_id] if isinstance(columns.sentence_id, str) else columns.sentence_id
    names = [*ids, columns.word_index, *names]
    table = read_table(corpus.path, names, only=names)
    sentence_id = reduce(lambda left, right: left + "-" + right, map(table.text, ids))
    index = word_indices(table, columns.word_index, corpus.first_index)
    return table, pd.DataFrame({"sentence_id": sentence_id, "word_index": index})
