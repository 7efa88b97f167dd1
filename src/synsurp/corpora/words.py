"""The word table that every stage passes on: one row a word, in reading order.

`sentence_id` names an input row, which may be a passage of several sentences. `word_index` counts
its words from 0, and `sentence_index` its sentences.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from synsurp.errors import InputError
from synsurp.text.sentences import split_sentences
from synsurp.text.tokens import normalise, visible

MAX_WORDS = 4000  # in one passage
MAX_WORD_LENGTH = 1000  # characters
KEY = ["sentence_id", "word_index"]
SENTENCE = ["sentence_id", "sentence_index"]


def word_rows(ids: Sequence[object], sentences: Sequence[Sequence[str]]) -> pd.DataFrame:
    rows = [
        (name, index, word)
        for name, words in zip(ids, sentences, strict=True)
        for index, word in enumerate(words)
    ]
    return pd.DataFrame(rows, columns=[*KEY, "word"])


def with_sentences(words: pd.DataFrame, split: bool) -> pd.DataFrame:
    """Add `sentence_index`, unless the words have one. Without `split`, it is 0 throughout."""
    if "sentence_index" in words:
        return words
    if not split:
        return words.assign(sentence_index=0)
    indices = [
        index
        for passage in _grouped(words, ["sentence_id"])
        for index, sentence in enumerate(split_sentences(list(map(visible, passage))))
        for _ in sentence
    ]
    return words.assign(sentence_index=indices)


def check_same_words(read: pd.DataFrame, scored: pd.DataFrame, source: object) -> None:
    """Refuse a table that `source` gives for other words than the ones that were read."""
    ends = read["sentence_id"].map(scored.groupby("sentence_id")["word_index"].max())
    if len(unscored := read.loc[ends.isna(), "sentence_id"].unique()):
        shown = [
            ", ".join(map(repr, ids[:5])) for ids in (unscored, scored["sentence_id"].unique())
        ]
        raise InputError(
            f"{source}: it lacks {len(unscored)} of the {read['sentence_id'].nunique()} "
            f"sentence_ids that have reading times, such as {shown[0]}. Its own start with "
            f"{shown[1]}. Make the ids agree, score those sentences too, or exclude them"
        )
    both = read.merge(scored.loc[scored["word"] != "", [*KEY, "word"]], on=KEY, suffixes=("", "2"))
    if len(differs := both[both["word"].map(normalise) != both["word2"].map(normalise)]):
        sentence, index, ours, theirs = differs.iloc[0][[*KEY, "word", "word2"]]
        raise InputError(
            f"{source}: word {index} of sentence {sentence} is {theirs!r}, "
            f"but the reading times have {ours!r}"
        )
    if len(beyond := read[read["word_index"] > ends]):
        sentence, word = beyond.iloc[0][["sentence_id", "word"]]
        raise InputError(
            f"{source}: sentence {sentence} ends before the word {word!r}, which was read"
        )


@dataclass(frozen=True)
class Stimuli:
    """What is to be scored."""

    table: pd.DataFrame  # a word table
    passage_places: list[str]  # how a message names each passage
    rows: pd.DataFrame  # the rows to return: KEY, and the user's own columns

    def __post_init__(self) -> None:
        for words, place in zip(self.passages, self.passage_places, strict=True):
            if len(words) > MAX_WORDS:
                raise InputError(f"{place}: {len(words):,} words; the limit is {MAX_WORDS:,}")
            if max(map(len, words)) > MAX_WORD_LENGTH:
                raise InputError(f"{place}: a word has over {MAX_WORD_LENGTH:,} characters")

    @classmethod
    def of(cls, words: pd.DataFrame, source: object) -> "Stimuli":
        """From one of our own word tables, about which nothing is guessed."""
        gaps = words[words["word_index"] != words.groupby("sentence_id").cumcount()]
        if len(gaps):
            sentence, word = gaps.iloc[0][["sentence_id", "word"]]
            raise InputError(
                f"{source}, sentence {sentence}: the word before {word!r} is in no row. A model "
                "has to read every word, so give each a row, even if its time is missing"
            )
        places = [f"{source}, sentence {name}" for name in words["sentence_id"].unique()]
        return cls(with_sentences(words, split=False), places, words[KEY])

    @classmethod
    def load(cls, path: Path) -> "Stimuli":
        return cls.of(pd.read_parquet(path), path)

    @cached_property
    def passages(self) -> list[list[str]]:
        return _grouped(self.table, ["sentence_id"])

    @cached_property
    def sentences(self) -> list[list[str]]:
        return _grouped(self.table, SENTENCE)

    @cached_property
    def starts(self) -> pd.DataFrame:
        """The row of each sentence's first word."""
        return self.table.drop_duplicates(SENTENCE)

    @cached_property
    def places(self) -> list[str]:
        """How a message names each sentence."""
        return [self.passage_places[n] for n in pd.factorize(self.starts["sentence_id"])[0]]

    def words(self) -> pd.DataFrame:
        """KEY and `word`, for a model to add its columns to."""
        return self.table[[*KEY, "word"]].reset_index(drop=True)

    def join(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Put the user's columns after `scores`. One whose name is taken gets `input_` in front."""
        scores = scores.assign(sentence_index=self.table["sentence_index"].to_numpy())
        taken = set(scores.columns) - set(KEY)
        own = self.rows.rename(columns=lambda name: f"input_{name}" if name in taken else name)
        joined = own.merge(scores, on=KEY, how="left")
        return joined[[*scores.columns, *own.columns.drop(KEY)]]


def _grouped(words: pd.DataFrame, by: list[str]) -> list[list[str]]:
    starts = np.flatnonzero(~words.duplicated(by))
    return [part.tolist() for part in np.split(words["word"].to_numpy(object), starts[1:])]
