"""Predictive power on sentences that the regression has not seen."""

from collections.abc import Callable, Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import norm

from synsurp.stats.lme4 import Fit
from synsurp.stats.settings import PowerAnalysis

_FLIPS_AT_ONCE = 2**22


def held_out_tables(
    fit: Callable[[pd.DataFrame], Fit],
    baseline: pd.DataFrame,
    designs: Mapping[str, pd.DataFrame],
    sentences: pd.Series,
    analysis: PowerAnalysis,
) -> dict[str, pd.DataFrame]:
    """Each model against the baseline, and against each other model."""
    sentence, names = pd.factorize(sentences, sort=True)
    fold = (np.random.default_rng(0).permutation(len(names)) % analysis.folds)[sentence]

    def by_sentence(design: pd.DataFrame) -> np.ndarray:
        """Held-out log-likelihood, given the readers' intercepts as fitted on the other folds."""
        density = np.zeros(len(design))
        for number in np.unique(fold):
            model, unseen = fit(design[fold != number]), design[fold == number]
            predicted = model.predict(unseen, ["reader"])
            density[fold == number] = norm.logpdf(unseen["response"], predicted, model.sigma)
        return np.bincount(sentence, density)

    def test(gains: np.ndarray) -> tuple[int, float, float]:
        return len(baseline), gains.sum() / len(baseline), sign_flip_p(gains, analysis.permutations)

    floor = by_sentence(baseline)
    scores = {model: by_sentence(design) for model, design in designs.items()}
    alone = [(model, *test(score - floor)) for model, score in scores.items()]
    pairs = [(a, b, *test(scores[a] - scores[b])) for a, b in combinations(scores, 2)]
    outcome = ["n", "delta_loglik_per_token", "p"]
    return {
        "heldout": pd.DataFrame(alone, columns=["model", *outcome]),
        "heldout_pairs": pd.DataFrame(pairs, columns=["model", "against", *outcome]),
    }


def sign_flip_p(differences: np.ndarray, permutations: int) -> float:
    """Two-sided: how often random signs give a sum as far from zero as the observed one."""
    random, extreme = np.random.default_rng(0), 0
    observed = abs(differences.sum()) * (1 - 1e-12)
    block = max(1, _FLIPS_AT_ONCE // len(differences))
    for done in range(0, permutations, block):
        signs = random.choice([-1.0, 1.0], (min(block, permutations - done), len(differences)))
        extreme += int((np.abs(signs @ differences) >= observed).sum())
    return (extreme + 1) / (permutations + 1)
