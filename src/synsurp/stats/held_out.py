"""Predictive power on sentences that the regression has not seen."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import norm

from synsurp.corpora.words import SENTENCE
from synsurp.stats import lme4
from synsurp.stats.comparison import Comparison
from synsurp.stats.design import RESPONSE
from synsurp.stats.settings import has_measure
from synsurp.stats.significance import DETECTABLE_ERRORS, TO_REJECT, holm, sign_flip_p

_OUTCOME = ["n", "delta_loglik_per_token", "lower", "upper", "detectable", "p"]


def held_out_tables(
    comparison: Comparison, models: Mapping[str, Hashable]
) -> dict[str, pd.DataFrame]:
    """Each model against the baseline, and against each other model."""
    analysis, sentence = comparison.analysis, comparison.rows.groupby(SENTENCE).ngroup().to_numpy()
    rows = np.bincount(sentence)
    fold = (np.random.default_rng(0).permutation(len(rows)) % analysis.folds)[sentence]

    def by_sentence(present: Sequence[Hashable], tested: Sequence[Hashable]) -> np.ndarray:
        """Held-out log-likelihood, given the random effects as fitted on the other folds."""
        design = comparison.fit(present, tested, in_test=False).design
        data, density = design.data(comparison.rows_with(present)), np.zeros(len(fold))
        for number in np.unique(fold):
            seen, unseen = data[fold != number], data[fold == number]
            # With few sentences, a group may be left with one level, and then no variance.
            random = [effect for effect in design.random if seen[effect.group].nunique() > 1]
            fit = lme4.fit(seen, RESPONSE, design.fixed, random)
            predicted = fit.predict(unseen, data.columns)
            density[fold == number] = norm.logpdf(
                unseen[RESPONSE], predicted, fit.deviation(unseen)
            )
        return np.bincount(sentence, density)

    def test(gains: np.ndarray) -> tuple[float, ...]:
        mean, error = mean_per_row(gains, rows)
        p = sign_flip_p(gains, analysis.permutations) if np.abs(gains).max() > 1e-6 else np.nan
        interval = mean - TO_REJECT * error, mean + TO_REJECT * error
        return len(sentence), mean, *interval, DETECTABLE_ERRORS * error, p

    alone, pairs = [], []
    if len(rows) > 1:
        has_controls = any(map(has_measure, comparison.baseline.fixed))
        floor, gains = None if has_controls else by_sentence([], []), {}
        for name, key in models.items():
            _, df = comparison.gain(key)
            if df:  # a redundant model is the baseline, and its pairs would repeat other tests
                own_floor = by_sentence([key], []) if floor is None else floor
                gains[name] = by_sentence([key], [key]) - own_floor
        alone = [(name, *test(gains.get(name, np.zeros(len(rows))))) for name in models]
        pairs = [(a, b, *test(gains[a] - gains[b])) for a, b in combinations(gains, 2)]
    between = pd.DataFrame(pairs, columns=["model", "against", *_OUTCOME])
    return {
        "heldout": pd.DataFrame(alone, columns=["model", *_OUTCOME]),
        "heldout_pairs": between.assign(p_holm=holm(between["p"].astype(float))),
    }


def mean_per_row(gains: np.ndarray, rows: np.ndarray) -> tuple[float, float]:
    """From each sentence's gain and count of rows; with its standard error over sentences."""
    mean = gains.sum() / rows.sum()
    return mean, np.sqrt(len(rows)) * (gains - mean * rows).std(ddof=1) / rows.sum()
