"""Experiments in which a predictor has no effect on average, to test how often one is found."""

from collections import Counter

import numpy as np
import pandas as pd

from synsurp.corpora.reading_times import ReadingTimes
from synsurp.corpora.words import KEY, word_rows
from synsurp.stats.comparison import Comparison
from synsurp.stats.predictive_power import rows_to_fit
from synsurp.stats.settings import Analysis


def simulated_p(
    seed: int,
    analysis: Analysis,
    word_sd: float = 0.0,
    slope_sd: float = 0.0,
    slope: float = 0.0,
    readers: int = 30,
    sentences: int = 20,
) -> float:
    """The p of random surprisal. Effects are in log ms, and slopes are for one SD of it."""
    random = np.random.default_rng(seed)
    texts = [["x" * size for size in random.integers(1, 9, 10)] for _ in range(sentences)]
    words = word_rows(list(map(str, range(sentences))), texts)
    surprisal, frequency, difficulty = random.normal(size=(3, len(words)))
    pace, sensitivity = random.normal(size=(2, readers, 1))
    log_time = (
        5.5 + 0.15 * pace + word_sd * difficulty + (slope + slope_sd * sensitivity) * surprisal
    )
    log_time += random.normal(0, 0.3, log_time.shape)
    times = pd.DataFrame({"reader": range(readers)}).merge(
        words[KEY].assign(freq=frequency), how="cross"
    )
    times = times.assign(time=np.exp(log_time).ravel(), excluded=False)
    models = {"noise": words.assign(surprisal_bits=surprisal)}
    rows, _ = rows_to_fit(ReadingTimes(words, times), Counter(), models, analysis)
    return float(Comparison(rows, analysis, models).test("noise")["p"])
