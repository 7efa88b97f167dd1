"""Sentences to score: lines of text, a table of sentences, or a table with one word a row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from synsurp.errors import InputError
from synsurp.files import read_text
from synsurp.tables.reading import HEADER_WITHIN, Table, from_frame, header_key, read_table

MAX_WORDS = 4000  # in one sentence or text
MAX_WORD_LENGTH = 1000  # characters
KEY = ["sentence_id", "word_index"]
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".parquet", ".gz", ".xz")

type Source = str | Path | Sequence[str] | pd.DataFrame


@dataclass(frozen=True)
class Stimuli:
    ids: list[object]
    sentences: list[list[str]]
    places: list[str]  # how a message names each sentence
    rows: pd.DataFrame  # the rows to return: KEY, and the user's own columns

    def __post_init__(self) -> None:
        for words, place in zip(self.sentences, self.places, strict=True):
            if len(words) > MAX_WORDS:
                raise InputError(f"{place}: {len(words):,} words; the limit is {MAX_WORDS:,}")
            if max(map(len, words)) > MAX_WORD_LENGTH:
                raise InputError(f"{place}: a word has over {MAX_WORD_LENGTH:,} characters")

    def words(self) -> pd.DataFrame:
        """KEY and `word`, sentence after sentence."""
        return word_rows(self.ids, self.sentences)

    def join(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Put the user's columns after `scores`. One whose name is taken gets `input_` in front."""
        taken = set(scores.columns) - set(KEY)
        own = self.rows.rename(columns=lambda name: f"input_{name}" if name in taken else name)
        joined = own.merge(scores, on=KEY, how="left")
        return joined[[*scores.columns, *own.columns.drop(KEY)]]


def word_rows(ids: Sequence[object], sentences: Sequence[Sequence[str]]) -> pd.DataFrame:
    rows = [
        (name, index, word)
        for name, words in zip(ids, sentences, strict=True)
        for index, word in enumerate(words)
    ]
    return pd.DataFrame(rows, columns=[*KEY, "word"])


def read_stimuli(source: Source) -> Stimuli:
    if isinstance(source, pd.DataFrame):
        table = from_frame(source, "the table")
    elif not isinstance(source, str | Path):
        return _from_lines(from_frame(pd.DataFrame({"sentence": list(source)}), "the sentences"))
    elif not (path := Path(source)).exists():
        hint = ". Sentences go in a list" if isinstance(source, str) and " " in source else ""
        raise InputError(f"{source}: no such file{hint}")
    elif path.suffix.lower() in _TABLES or _has_header(lines := read_text(path).split("\n")):
        table = read_table(path, ["sentence"], ["sentence_id", "word"])
    else:
        numbered = from_frame(pd.DataFrame({"sentence": lines}), path).frame
        return _from_lines(Table(numbered[[bool(line.split()) for line in lines]], path))
    if table.has(*KEY, "word") or (table.has("sentence_id", "word") and not table.has("sentence")):
        return _from_words(table)
    return _from_sentences(table)


def word_indices(table: Table, column: str, first: int | None = None) -> pd.Series:
    """Positions from 0. Unless `first` says, a column without a 0 counts from 1."""
    positions = table.whole_numbers(column)
    first = min(1, max(0, positions.min())) if first is None else first
    if (faulty := (positions < first) | (positions >= first + MAX_WORDS)).any():
        table.fail(faulty, f"{column} {{}} is outside {first} to {MAX_WORDS:,}", positions)
    return positions - first


def distinct_words(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each KEY, in reading order, from rows that repeat it for every reader."""
    if (spaced := rows["word"].str.contains(r"\s")).any():
        table.fail(spaced, "the word {} holds a space; give one word a row", rows["word"])
    words = rows.drop_duplicates([*KEY, "word"])
    if (clash := words.duplicated(KEY)).any():
        table.fail(clash, "an earlier row has another word than {} at this place", words["word"])
    order = pd.factorize(words["sentence_id"])[0]
    return words.assign(order_=order).sort_values(["order_", "word_index"]).drop(columns="order_")


def _has_header(lines: list[str]) -> bool:
    """Whether a text file is a table, as spreadsheets save one under the suffix .txt."""
    for line in lines[:HEADER_WITHIN]:
        cells = {header_key(cell.strip('" ')) for cell in re.split("[\t,;]", line)}
        is_prose = "\t" not in line and (" " in line.strip() or "." in line)
        if not is_prose and cells & {"sentence", header_key("sentence_id")}:
            return True
    return False


def _from_lines(table: Table) -> Stimuli:
    if table.frame.empty:
        raise InputError(f"{table.source}: there is no sentence")
    return _from_sentences(table, drop=["sentence"])


def _from_sentences(table: Table, drop: Sequence[str] = ()) -> Stimuli:
    text = table.text("sentence")
    sentences = [sentence.split() for sentence in text]
    if text.empty or text.str.fullmatch(r"\d+").all():
        raise InputError(
            f"{table.source}: the column `sentence` holds no text. "
            "In a table with one word a row, call the sentence's number `sentence_id`"
        )
    ids: list[object] = list(range(len(text)))
    if table.has("sentence_id"):
        ids = _ids(table).tolist()
        if (again := _ids(table).duplicated()).any():
            table.fail(again, "sentence_id {} is used twice", _ids(table))
    own = _own_columns(table, ["sentence_id", *drop]).rename(
        columns={"word_index": "input_word_index"}
    )
    own = own.loc[own.index.repeat([len(words) for words in sentences])].reset_index(drop=True)
    rows = pd.concat([word_rows(ids, sentences)[KEY], own], axis=1)
    return Stimuli(ids, sentences, [f"{table.source}, row {row}" for row in text.index], rows)


def _from_words(table: Table) -> Stimuli:
    ids = _ids(table)
    if table.has("word_index"):
        index = word_indices(table, "word_index")
    else:
        if (resumed := (ids != ids.shift()) & ids.duplicated()).any():
            table.fail(resumed, "sentence {} comes back after another; add a word_index", ids)
        index = ids.groupby(ids).cumcount()
    rows = pd.DataFrame({"sentence_id": ids, "word_index": index, "word": table.text("word")})
    words = distinct_words(table, rows)
    groups = words.groupby("sentence_id", sort=False)
    if (gap := words["word_index"] != groups.cumcount()).any():
        table.fail(gap, "the word before {} is in no row", words["word"])
    sentences = groups["word"].agg(list)
    places = [f"{table.source}, sentence {name}" for name in sentences.index]
    rows = pd.concat([rows[KEY], _own_columns(table, [*KEY, "word"])], axis=1)
    return Stimuli(sentences.index.tolist(), sentences.tolist(), places, rows)


def _ids(table: Table) -> pd.Series:
    text, column = table.text("sentence_id"), table.column("sentence_id")
    return column if column is not None and pd.api.types.is_integer_dtype(column) else text


def _own_columns(table: Table, used: Sequence[str]) -> pd.DataFrame:
    keys = set(map(header_key, used))
    own = table.frame.loc[:, [header_key(name) not in keys for name in table.frame.columns]]
    if own.columns.has_duplicates:
        name = own.columns[own.columns.duplicated()][0]
        raise InputError(f"{table.source}: two columns are called {name!r}")
    return own
