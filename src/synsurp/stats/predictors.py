"""From words, reading times and a model's measures to the variables of a regression."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from synsurp.corpora.frequency import log_frequencies
from synsurp.corpora.words import KEY, SENTENCE, with_sentences
from synsurp.errors import InputError
from synsurp.stats.design import RESPONSE, values_of
from synsurp.stats.formulas import Formula
from synsurp.stats.settings import LAGS, MEASURES, Rule, is_measure, lag_of
from synsurp.tables.table import header_key
from synsurp.text.tokens import visible

_LINE_CHARACTERS, _LINE_WORDS = 80, 13  # of ZuCo's screen


def _earlier(
    rows: pd.DataFrame, source: pd.DataFrame, column: str, lag: int, key: list[str] = KEY
) -> pd.Series:
    """For each row, `column` of the word that stands `lag` places before it in the text."""
    later = source[key].assign(word_index=source["word_index"] + lag, value=source[column])
    return rows[key].join(later.drop_duplicates(key).set_index(key), on=key)["value"]


def describe_words(
    words: pd.DataFrame, counts: Counter[str], paper_rules: Collection[Rule] = ()
) -> pd.DataFrame:
    """The predictors that follow from the text, before any row is dropped."""
    words = with_sentences(words, split=False).assign(length=words["word"].map(visible).str.len())
    if "freq" not in words:
        words["freq"] = log_frequencies(
            words["word"], counts, "paper" if "frequency" in paper_rules else "default"
        )
    sentences = words.groupby(SENTENCE, sort=False)
    first = sentences["word_index"].transform("min").where(words["sentence_index"] > 0, 0)
    words["position"] = words["word_index"] - first
    words["sentence_length"] = sentences["word_index"].transform("max") - first + 1
    words["is_last"] = words["position"] == words["sentence_length"] - 1
    if "last_words" in paper_rules:
        words["is_last"] |= sentences["length"].transform(_ends_line).astype(bool)
    for prefix, lag in LAGS.items():
        for column in ("length", "freq"):
            words[prefix + column] = _earlier(words, words, column, lag)
        # Words that the text lacks are one type, so that a group by type loses no row.
        words[prefix + "word"] = _earlier(words, words, "word", lag).fillna("")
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
    words: pd.DataFrame,
    times: pd.DataFrame,
    counts: Counter[str],
    paper_rules: Collection[Rule] = (),
) -> pd.DataFrame:
    """Each reading time with its word's predictors. Those that the corpus brings take over."""
    if "freq" in times:
        given = times.groupby(KEY)["freq"].first()
        words = words.join(given.fillna(0) if "unseen_words" in paper_rules else given, on=KEY)
        times = times.drop(columns="freq")
    described = describe_words(words, counts, paper_rules)
    # Word types come from the text, as a table's own lags may have blanks.
    times = times.drop(columns=[prefix + "word" for prefix in LAGS], errors="ignore")
    return times.merge(
        described.drop(columns=times.columns.drop(KEY), errors="ignore"), "left", KEY
    )


def with_variables(rows: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Give each name a column: one of another spelling, or a lag. Models' measures come later."""

    def spelled(name: str) -> str | None:
        alike = [column for column in rows if header_key(column) == header_key(name)]
        return name if name in rows else next(iter(alike), None)

    added = {}
    for name in (name for name in names if not is_measure(name)):
        base, lag = (name, 0) if spelled(name) else lag_of(name)
        if (column := spelled(base)) is None:
            raise InputError(
                f"the formula needs a column {base!r}, and there is none. There are "
                f"{', '.join(each for each in rows if not lag_of(each)[1])}; a model's "
                f"{', '.join(MEASURES)}; and their lags, such as prev_freq"
            )
        if lag:  # what differs between readers comes from the same reader's row
            by_reader = "reader" in rows and rows.groupby(KEY)[column].nunique().max() > 1
            known = rows[rows[column].notna()].sort_values("excluded", kind="stable")
            added[name] = _earlier(rows, known, column, lag, ["reader"] * int(by_reader) + KEY)
        else:
            added[name] = rows[column]
    return rows.assign(**added)


class Places:
    """Where in the text some rows are. Readers share places, so each is looked up only once."""

    def __init__(self, rows: pd.DataFrame, names: Iterable[str]) -> None:
        self._distinct, self._index = rows[KEY].drop_duplicates(), rows.index
        self.of_row = rows.groupby(KEY, sort=False).ngroup().to_numpy()
        self._lags = {name: lag_of(name) for name in names if is_measure(name)}

    def look_up(self, scored: pd.DataFrame) -> pd.DataFrame:
        """Those of `names` that are a model's, for each place; NaN where the model gave none."""
        columns = {
            name: _earlier(self._distinct, scored, MEASURES[base], lag)
            for name, (base, lag) in self._lags.items()
        }
        return pd.DataFrame(columns, index=self._distinct.index, dtype=float)

    def spread(self, by_place: pd.DataFrame) -> pd.DataFrame:
        return by_place.take(self.of_row).set_axis(self._index)

    def measures(self, scored: pd.DataFrame) -> pd.DataFrame:
        """For each row."""
        return self.spread(self.look_up(scored))


def exclude(
    rows: pd.DataFrame, formula: Formula, models: Iterable[pd.DataFrame], drop_unseen: bool
) -> tuple[pd.DataFrame, list[tuple[str, int]]]:
    """The rows that all models share, and how many were left after each step."""
    steps: dict[str, pd.Series | np.ndarray] = {
        "excluded by the corpus": rows["excluded"],
        "no reading time": rows[RESPONSE].isna(),
        "first word": rows["position"] == 0,
        "last word": rows["is_last"] == 1,
    }
    common = [name for name in formula.names() if not is_measure(name)]
    if drop_unseen:
        frequencies = rows[[name for name in common if lag_of(name)[0] == "freq"]]
        steps["unseen word or previous word"] = frequencies.isin([0, -np.inf]).any(axis=1)
    steps["a predictor is missing"] = _incomplete(rows[common], formula)
    steps["a model has no surprisal"] = lacking = np.zeros(len(rows), dtype=bool)
    places = Places(rows, formula.names())
    for scored in models:
        lacking |= _incomplete(places.look_up(scored), formula)[places.of_row]
    kept, account = np.ones(len(rows), dtype=bool), [("all rows", len(rows))]
    for step, dropped in steps.items():
        kept &= ~np.asarray(dropped)
        account.append((step, int(kept.sum())))
    if not kept.any():
        raise InputError(f"no row is left to fit. {story_of(account)}")
    return rows[kept].reset_index(drop=True), account


def _incomplete(columns: pd.DataFrame, formula: Formula) -> np.ndarray:
    missing = columns.isna().any(axis=1)
    for variable in formula.variables():
        if variable.name in columns:
            missing |= values_of(variable, columns).isna()
    return np.asarray(missing)


def story_of(account: Sequence[tuple[str, int]]) -> str:
    """From the rows that were left after each step."""
    lost = [
        f"{before - left:,} {step}"
        for (_, before), (step, left) in pairwise(account)
        if left < before
    ]
    return f"{account[-1][1]:,} of {account[0][1]:,} rows are fitted. Left out: {'; '.join(lost)}"
