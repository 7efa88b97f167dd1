"""Reading times, or any other measure of words, from a table through a mapping of its columns."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from synsurp.corpora.corpus_settings import Columns, ReadingCorpus, ReadySurprisal
from synsurp.corpora.word_columns import distinct_words, joined_ids, word_indices
from synsurp.corpora.words import KEY
from synsurp.errors import InputError
from synsurp.tables.reading import read_table
from synsurp.tables.table import Table
from synsurp.units import BITS_PER_NAT

# Predictors that a corpus may bring. The statistics compute those that it does not.
OPTIONAL = ("order", "freq", "prev_freq", "length", "prev_length", "is_last", "sentence_length")
_LOOKED_FOR = ("sentence_index", "order", "freq")
_OURS = {*Columns.model_fields, "excluded", "position", "response", "surp"}
_LARGEST_LOG_FREQUENCY = 60
_ADVICE = "Say which column has each role, as in `--column time=RT` or a corpus's `columns`"


class ReadingTimes(NamedTuple):
    words: pd.DataFrame  # a word table; only a corpus that marks them has `sentence_index`
    # KEY, time (or NaN) and excluded; reader, unless each time is a mean; any of OPTIONAL; and the
    # table's own columns, with `input_` before a name that is taken.
    times: pd.DataFrame


def read_mapped(corpus: ReadingCorpus, own: Collection[str] | None = None) -> ReadingTimes:
    """`own` names the further columns to keep if they are there. By default, all."""
    columns = corpus.columns
    optional = ("reader", "sentence_index", *OPTIONAL)
    mapped = {role: name for role in optional if (name := getattr(columns, role))}
    needed = [columns.word, columns.time, *corpus.exclude]
    needed += [name for role, name in mapped.items() if (role, name) != ("reader", "reader")]
    mapped |= {role: role for role in _LOOKED_FOR if getattr(columns, role) is None}
    table, rows = _keyed(corpus, needed, None if own is None else [*mapped.values(), *own])
    mapped = {role: name for role, name in mapped.items() if table.has(name)}
    roles = {**columns.model_dump(), **mapped}
    shown = rows.assign(word=table.shown(columns.word))
    words = distinct_words(table, shown, mapped.pop("sentence_index", None))
    if "reader" in mapped:
        rows.insert(0, "reader", table.text(mapped.pop("reader")))
    excluded = pd.Series(False, rows.index)
    for name, values in corpus.exclude.items():
        excluded |= table.is_among(name, values)
    if (again := rows[~excluded].duplicated()).any():
        if "reader" in rows:
            table.fail(again, "reader {} already has a row for this word", rows["reader"])
        table.fail(again, "this word has a row already. Name who read it: `--column reader=NAME`")
    rows = rows.assign(time=measured(table.numbers(columns.time), corpus.signed), excluded=excluded)
    for role, name in mapped.items():
        rows[role] = table.numbers(name)
    if "freq" in rows and (counts := rows["freq"] > _LARGEST_LOG_FREQUENCY).any():
        cause = f"{roles['freq']} {{}} is too large for a log frequency. Take its logarithm"
        table.fail(counts, f"{cause}, or leave it out with `--column freq=`", rows["freq"])
    for name in map(str, table.others().columns):
        if name not in _OURS or roles.get(name) != name:
            rows[f"input_{name}" if name in _OURS else name] = own_column(table, name)
    return ReadingTimes(words.reset_index(drop=True), rows.reset_index(drop=True))


def measured(values: pd.Series, signed: bool | None) -> pd.Series:
    """NaN where there is no measure. In durations, zero and negative values mean that.

    Unless `signed` says, one negative code such as -99, or a few slips of a clock, make no signed
    measure.
    """
    values = values.where(np.isfinite(values))
    if signed is None:
        negative = values[values < 0]
        signed = negative.nunique() > 1 and len(negative) >= 0.01 * values.count()
    return values if signed else values.where(values > 0)


def own_column(table: Table, name: str) -> pd.Series:
    """Numbers, or else text. A slip among numbers is reported only if a formula uses them."""
    alone = Table(table.frame[[name]], table.source, table.separator)
    try:
        return alone.numbers(name)
    except InputError:
        text = alone.text(name, may_be_empty=True)
        return text.mask(text.isin(["", "NA"]))


def read_ready_surprisal(corpus: ReadingCorpus, ready: ReadySurprisal, seed: int) -> pd.DataFrame:
    """KEY, word and surprisal_bits. A word that only `previous` tells of has no text."""
    lags = {
        lag: name.replace("{seed}", str(seed))
        for lag, name in enumerate([ready.column, ready.previous])
        if name
    }
    table, rows = _keyed(corpus, [corpus.columns.word, *lags.values()], ())
    scale = 1 if ready.unit == "bits" else BITS_PER_NAT
    found = []
    for lag, name in lags.items():
        values = rows.assign(
            word_index=rows["word_index"] - lag,
            word=None if lag else table.shown(corpus.columns.word),
            surprisal_bits=table.numbers(name) * scale,
        )
        first = values.groupby(KEY)["surprisal_bits"].transform("first")
        if (differs := (values["surprisal_bits"] - first).abs() > 1e-4).any():
            table.fail(differs, f"{name} differs from an earlier row's for the same word")
        found.append(values[values["word_index"] >= 0])
    return pd.concat(found).groupby(KEY, as_index=False).first()


def _keyed(
    corpus: ReadingCorpus, needed: list[str], optional: Collection[str] | None
) -> tuple[Table, pd.DataFrame]:
    columns = corpus.columns
    ids = [columns.sentence_id] if isinstance(columns.sentence_id, str) else columns.sentence_id
    needed = [*ids, columns.word_index, *needed]
    only = () if optional is None else [*needed, *optional]
    table = read_table(corpus.path, needed, only=only, advice=_ADVICE)
    index = word_indices(table, columns.word_index, corpus.first_index)
    return table, pd.DataFrame({"sentence_id": joined_ids(table, ids), "word_index": index})
