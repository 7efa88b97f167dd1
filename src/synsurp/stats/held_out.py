"""Predictive power on sentences that the regression has not seen."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from synsurp.corpora.words import SENTENCE
from synsurp.stats import lme4
from synsurp.stats.comparison import Comparison
from synsurp.stats.densities import log_densities
from synsurp.stats.design import RESPONSE
from synsurp.stats.settings import has_measure
from synsurp.stats.significance import StandardError, allowing_for_seeds, holm, sign_flip_p
from synsurp.stats.surprisal_files import Run, seeds_by_model

_OUTCOME = ["n", "delta_loglik_per_token", "lower", "upper", "detectable", "p_for_these_seeds", "p"]


def held_out_tables(
    comparison: Comparison, means: Mapping[str, Run], runs: Sequence[Run]
) -> dict[str, pd.DataFrame]:
    """Each model's mean over seeds against the baseline, and against each other model's.

    A seed errs alike wherever a word recurs, so more sentences do not average its errors out.
    Hence the spread of the single `runs` is a source of chance beside that of sentences.
    """
    analysis, sentence = comparison.analysis, comparison.rows.groupby(SENTENCE).ngroup().to_numpy()
    rows = np.bincount(sentence)
    fold = np.random.default_rng(0).permutation(len(rows)) % analysis.folds
    has_controls = any(map(has_measure, comparison.baseline.fixed))
    seeds_of = seeds_by_model(runs)

    @cache
    def by_sentence(present: tuple[Run, ...], tested: tuple[Run, ...]) -> np.ndarray:
        return _cross_validated(comparison, present, tested, sentence, fold)

    def gain(run: Run) -> np.ndarray:
        return by_sentence((run,), (run,)) - by_sentence((run,) if has_controls else (), ())

    def seed_errors(*models: str) -> list[StandardError]:
        errors = []
        for model in models:
            if len(seeds := seeds_of[model]) > 1:
                deviation = np.std([gain(run).sum() / rows.sum() for run in seeds], ddof=1)
                errors.append(StandardError.of_mean(float(deviation), len(seeds)))
        return errors

    def test(gains: np.ndarray, over_seeds: list[StandardError]) -> tuple[float, ...]:
        mean, over_sentences = mean_per_row(gains, rows)
        flipped = sign_flip_p(gains, analysis.permutations) if abs(gains).max() > 1e-6 else np.nan
        error, p = allowing_for_seeds(mean, over_sentences, flipped, over_seeds)
        return len(sentence), mean, *error.interval(mean), error.detectable(), flipped, p

    alone, pairs = [], []
    if len(rows) > 1:
        # A redundant model is the baseline, and its pairs would repeat other tests.
        gains = {model: gain(run) for model, run in means.items() if comparison.gain(run)[1]}
        for model in means:
            own = test(gains[model], seed_errors(model)) if model in gains else test(0.0 * rows, [])
            alone.append((model, *own))
        for a, b in combinations(gains, 2):
            pairs.append((a, b, *test(gains[a] - gains[b], seed_errors(a, b))))
    between = pd.DataFrame(pairs, columns=["model", "against", *_OUTCOME])
    return {
        "heldout": pd.DataFrame(alone, columns=["model", *_OUTCOME]),
        "heldout_pairs": between.assign(p_holm=holm(between["p"].astype(float))),
    }


def mean_per_row(gains: np.ndarray, rows: np.ndarray) -> tuple[float, StandardError]:
    """From each sentence's gain and count of rows; with its error over sentences."""
    mean = gains.sum() / rows.sum()
    return mean, StandardError.of_mean((gains - mean * rows).std(ddof=1) / rows.mean(), len(rows))


def _cross_validated(
    comparison: Comparison,
    present: Sequence[Hashable],
    tested: Sequence[Hashable],
    sentence: np.ndarray,  # of each row
    fold: np.ndarray,  # of each sentence
) -> np.ndarray:
    """Each sentence's log density, under the fit to the other folds."""
    design, whole = comparison.fit(present, tested, in_test=False)
    data, densities = design.data(comparison.rows_with(present)), np.zeros(len(fold))
    for number in np.unique(fold):
        is_unseen = fold[sentence] == number
        seen, unseen = data[~is_unseen], data[is_unseen]
        # With few sentences, a group may be left with one level, and then no variance.
        random = [effect for effect in design.random if seen[effect.group].nunique() > 1]
        fit = lme4.fit(seen, RESPONSE, design.fixed, random, guesses=whole.relative_variances())
        held, renumbered = np.unique(sentence[is_unseen], return_inverse=True)
        densities[held] = log_densities(fit, unseen, renumbered)
    return densities
