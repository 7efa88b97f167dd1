"""Experiments in which a predictor has no effect on average, to test how often one is found."""

from collections import Counter

import numpy as np
import pandas as pd

from synsurp.corpora.reading_times import ReadingTimes
from synsurp.corpora.words import KEY, word_rows
from synsurp.stats.comparison import Comparison
from synsurp.stats.predictive_power import rows_to_fit
from synsurp.stats.settings import Analysis

_ZIPF = 1 / np.arange(1, 101)  # how often each word type comes


def simulated_p(
    seed: int,
    analysis: Analysis,
    word_sd: float = 0.0,
    type_sd: float = 0.0,
    slope_sd: float = 0.0,
    spillover_slope_sd: float = 0.0,
    slope: float = 0.0,
    readers: int = 30,
    sentences: int = 20,
) -> float:
    """The p of random surprisal. Effects are in log ms, and slopes are for one SD of it.

    Half of its variance lies between word types. `word_sd` is between places in the text, and
    `type_sd` between types, whose difficulty spills over to the next word. Readers differ by
    `slope_sd` in their slopes for a word's own surprisal, and by the other for the word before.
    """
    random = np.random.default_rng(seed)
    types = random.choice(len(_ZIPF), (sentences, 10), p=_ZIPF / _ZIPF.sum())
    words = word_rows(list(map(str, range(sentences))), [[f"w{n}" for n in row] for row in types])
    type_surprisal, frequency, type_difficulty = random.normal(size=(3, len(_ZIPF)))[
        :, types.ravel()
    ]
    place_surprisal, place_difficulty = random.normal(size=(2, len(words)))
    surprisal = (type_surprisal + place_surprisal) / np.sqrt(2)
    difficulty = word_sd * place_difficulty + type_sd * (
        type_difficulty + np.roll(type_difficulty, 1) / 2
    )
    pace, sensitivity = random.normal(size=(2, readers, 1))
    log_time = 5.5 + 0.15 * pace + difficulty + (slope + slope_sd * sensitivity) * surprisal
    log_time += random.normal(0, 0.3, log_time.shape)
    log_time += random.normal(0, spillover_slope_sd, (readers, 1)) * np.roll(surprisal, 1)
    times = pd.DataFrame({"reader": range(readers)}).merge(
        words[KEY].assign(freq=frequency), how="cross"
    )
    times = times.assign(time=np.exp(log_time).ravel(), excluded=False)
    models = {"noise": words.assign(surprisal_bits=surprisal)}
    rows, _ = rows_to_fit(ReadingTimes(words, times), Counter(), models, analysis)
    return float(Comparison(rows, analysis, models).test("noise")["p"])
