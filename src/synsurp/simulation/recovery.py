"""Whether the analyses find what was planted in the simulated readers."""

from collections import Counter

import numpy as np
import pandas as pd

from synsurp.contrasts.designs import suites_of_pairs
from synsurp.contrasts.effects import Scorer, contrast_tables
from synsurp.corpora.reading_times import ReadingTimes
from synsurp.simulation.readers import planted_load, true_surprisal
from synsurp.simulation.settings import SimulatedReaders
from synsurp.stats.comparison import Comparison
from synsurp.stats.fillers import Fillers
from synsurp.stats.predictive_power import UNIGRAM, rows_to_fit
from synsurp.stats.predictors import describe_times, describe_words
from synsurp.stats.settings import Analysis, FillerAnalysis

COLUMNS = ["check", "planted", "found", "lower", "upper", "passed"]
Check = tuple[str, float, float, float, float, bool]


def gaze_checks(
    corpus: ReadingTimes, counts: Counter[str], planted: SimulatedReaders, ppp: pd.DataFrame
) -> list[Check]:
    truth = true_surprisal(corpus.words)
    shuffled = truth.assign(
        surprisal_bits=np.random.default_rng(0).permutation(truth.surprisal_bits)
    )
    models, analysis = {"truth": truth, "shuffled": shuffled}, Analysis()
    comparison = Comparison(rows_to_fit(corpus, counts, models, analysis)[0], analysis, models)
    fitted, p = comparison.test("truth"), comparison.test("shuffled")["p"]
    trained = ppp[(ppp["subset"] == "all") & (ppp["model"] != UNIGRAM.model)]
    slopes = trained.groupby("model", sort=False)["slope"].min()
    return [
        _slope_check("gaze slope, within 3 SE", planted.log_slope, fitted),
        ("shuffled surprisal, p above 0.05", np.nan, p, np.nan, np.nan, p > 0.05),
        *(
            (f"{model} slope, above 0", np.nan, slope, np.nan, np.nan, slope > 0)
            for model, slope in slopes.items()
        ),
    ]


def filler_checks(
    corpus: ReadingTimes,
    items: pd.DataFrame,
    item_words: pd.DataFrame,
    counts: Counter[str],
    planted: SimulatedReaders,
) -> list[Check]:
    truth, item_truth = true_surprisal(corpus.words), true_surprisal(item_words)
    fillers = Fillers(describe_times(*corpus, counts), [truth], FillerAnalysis())
    model = fillers.fit(truth)
    words = model.predict(describe_words(item_words, counts), item_truth)
    words["planted"] = planted.ms_slope * planted_load(item_truth)
    suites = suites_of_pairs(items, "the items")
    found, expected = (
        contrast_tables(suites, {Scorer("truth"): [words]}, column, "ms", fillers.shifts)[0].query(
            "region == 'mean'"
        )
        for column in ("time", "planted")
    )
    checks = [_slope_check("filler slope, within 3 SE", planted.ms_slope, fillers.summary(model))]
    for row, effect in zip(found.itertuples(), expected["estimate"], strict=True):
        name = f"{row.suite} effect, in its interval"
        inside = row.lower <= effect <= row.upper
        checks.append((name, effect, row.estimate, row.lower, row.upper, inside))
    return checks


def _slope_check(name: str, planted: float, fitted: dict[str, float]) -> Check:
    slope, reach = fitted["slope"], 3 * fitted["slope_se"]
    return name, planted, slope, slope - reach, slope + reach, abs(slope - planted) <= reach
