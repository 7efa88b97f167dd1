"""From the columns of a user's table with one word a row to a word table."""

from collections.abc import Sequence
from functools import reduce

import pandas as pd

from synsurp.corpora.words import KEY, MAX_WORDS
from synsurp.tables.table import Table
from synsurp.text.tokens import normalise, visible


def joined_ids(table: Table, names: str | Sequence[str]) -> pd.Series:
    """The cells of one or several columns, with a hyphen between them."""
    names = [names] if isinstance(names, str) else names
    ids = reduce(lambda left, right: left + "-" + right, map(table.text, names))
    parts = pd.DataFrame(dict(enumerate(map(table.text, names)))).drop_duplicates()
    if (clash := ids[parts.index].duplicated()).any():
        table.fail(clash, f"two combinations of {', '.join(names)} both give the id {{}}", ids)
    return ids


def word_indices(table: Table, column: str, first: int | None = None) -> pd.Series:
    """Positions from 0. Unless `first` says, a column without a 0 counts from 1."""
    positions = table.whole_numbers(column)
    first = min(1, max(0, positions.min())) if first is None else first
    if (faulty := (positions < first) | (positions >= first + MAX_WORDS)).any():
        table.fail(faulty, f"{column} {{}} is outside {first} to {MAX_WORDS:,}", positions)
    return positions - first


def distinct_words(table: Table, rows: pd.DataFrame, boundaries: str | None = None) -> pd.DataFrame:
    """One row for each KEY, in reading order, from rows that repeat it for every reader.

    A new sentence starts wherever the column `boundaries` changes.
    """
    words = rows.drop_duplicates([*KEY, "word"])
    if (spaced := words["word"].map(lambda word: len(word.split()) > 1)).any():
        table.fail(spaced, "the word {} holds a space; give one word a row", words["word"])
    if (unseen := words["word"].map(visible) == "").any():
        table.fail(unseen, "the word has only invisible characters")
    words = words[~words.assign(word=words["word"].map(normalise)).duplicated([*KEY, "word"])]
    if (clash := words.duplicated(KEY)).any():
        table.fail(clash, "an earlier row has another word than {} at this place", words["word"])
    order = pd.factorize(words["sentence_id"])[0]
    words = words.assign(order_=order).sort_values(["order_", "word_index"]).drop(columns="order_")
    if not boundaries:
        return words
    marks, passage = table.text(boundaries)[words.index], words["sentence_id"]
    starts = marks != marks.groupby(passage).shift()
    return words.assign(sentence_index=starts.groupby(passage).cumsum() - 1)
