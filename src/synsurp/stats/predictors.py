"""From words, reading times and surprisal to the rows that a regression is fitted on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from synsurp.corpora.frequency import Rules, log_frequencies
from synsurp.corpora.stimuli import KEY
from synsurp.errors import InputError
from synsurp.stats.settings import LAGS

_LINE_CHARACTERS, _LINE_WORDS = 80, 13  # of ZuCo's screen


def variables_of(terms: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(variable for term in terms for variable in term.split(":")))


def _earlier(rows: pd.DataFrame, words: pd.DataFrame, column: str, lag: int) -> pd.Series:
    """For each row, `column` of the word that stands `lag` places before it in the text."""
    later = words.assign(word_index=words["word_index"] + lag).set_index(KEY)[column]
    return rows[KEY].join(later, on=KEY)[column]


def describe_words(words: pd.DataFrame, counts: Counter[str], rules: Rules) -> pd.DataFrame:
    """The predictors that follow from the text, before any row is dropped."""
    words = words.assign(length=words["word"].str.len(), position=words["word_index"])
    if "freq" not in words:
        words["freq"] = log_frequencies(words["word"], counts, rules)
    sentences = words.groupby("sentence_id", sort=False)
    words["sentence_length"] = sentences["word_index"].transform("max") + 1
    words["is_last"] = words["word_index"] == words["sentence_length"] - 1
    if rules == "paper":
        words["is_last"] |= sentences["length"].transform(_ends_line).astype(bool)
    for column in ("length", "freq"):
        for prefix, lag in LAGS.items():
            if lag:
                words[prefix + column] = _earlier(words, words, column, lag)
    return words


def _ends_line(lengths: pd.Series) -> list[int]:
    """A word that would overfill its line starts the next."""
    ends, characters, words = [0] * len(lengths), 0, 0
    for index, length in enumerate(lengths):
        if words and (characters + length > _LINE_CHARACTERS or words == _LINE_WORDS):
            ends[index - 1], characters, words = 1, 0, 0
        characters, words = characters + length, words + 1
    return ends


def describe_times(
    words: pd.DataFrame, times: pd.DataFrame, counts: Counter[str], rules: Rules
) -> pd.DataFrame:
    """Each reading time with its word's predictors. Those that the corpus brings take over."""
    if "freq" in times:
        words = words.join(times.groupby(KEY)["freq"].first().fillna(0), on=KEY)
    described = describe_words(words, counts, rules)
    return times.merge(
        described.drop(columns=times.columns.drop(KEY), errors="ignore"), "left", KEY
    )


def surprisal_at(
    rows: pd.DataFrame, surprisal: pd.DataFrame, variables: Sequence[str]
) -> pd.DataFrame:
    """The surprisal variables of each row; NaN where the model gave none."""
    lags = {f"{prefix}surp": lag for prefix, lag in LAGS.items()}
    wanted = [name for name in variables if name in lags]
    columns = {name: _earlier(rows, surprisal, "surprisal_bits", lags[name]) for name in wanted}
    return pd.DataFrame(columns, index=rows.index)


def exclude(
    rows: pd.DataFrame,
    variables: Sequence[str],
    surprisals: Iterable[pd.DataFrame],
    drop_unseen: bool,
) -> tuple[pd.DataFrame, list[tuple[str, int]]]:
    """The rows that all models share, and how many were left after each step."""
    steps: dict[str, pd.Series] = {
        "excluded by the corpus": rows["excluded"],
        "no reading time": rows["time"].isna(),
        "first word": rows["word_index"] == 0,
        "last word": rows["is_last"] == 1,
    }
    if drop_unseen:
        frequencies = rows[[name for name in variables if name.endswith("freq")]]
        steps["unseen word or previous word"] = (frequencies.isin([0, -np.inf])).any(axis=1)
    steps["a predictor is missing"] = ~np.isfinite(rows.filter(variables)).all(axis=1)
    places = rows[KEY].drop_duplicates()
    lacking = np.zeros(len(places), dtype=bool)
    for surprisal in surprisals:
        lacking |= ~np.isfinite(surprisal_at(places, surprisal, variables)).all(axis=1).to_numpy()
    steps["a model has no surprisal"] = rows.set_index(KEY).index.isin(
        places[lacking].set_index(KEY).index
    )
    kept, account = np.ones(len(rows), dtype=bool), [("all rows", len(rows))]
    for step, dropped in steps.items():
        kept &= ~np.asarray(dropped)
        account.append((step, int(kept.sum())))
    if not kept.any():
        story = "; ".join(f"{step}: {left}" for step, left in account)
        raise InputError(f"no row is left to fit. Rows left after each step: {story}")
    return rows[kept].reset_index(drop=True), account


class Scaling(NamedTuple):
    """The means and standard deviations of the rows that a model is fitted on."""

    mean: pd.Series
    deviation: pd.Series

    @classmethod
    def of(cls, rows: pd.DataFrame, terms: Sequence[str]) -> "Scaling":
        values = rows[variables_of(terms)]
        if len(constant := values.columns[values.max() == values.min()]):
            raise InputError(f"{constant[0]} is the same in every row, so it cannot be a predictor")
        return cls(values.mean(), values.std())

    def design(self, rows: pd.DataFrame, terms: Sequence[str]) -> pd.DataFrame:
        """One column a term: a z-score, or a product of z-scores."""
        z = (rows[self.mean.index] - self.mean) / self.deviation
        columns = {term: z[term.split(":")].prod(axis=1, skipna=False) for term in terms}
        return pd.DataFrame(columns, index=rows.index)
