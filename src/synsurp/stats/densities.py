"""The likelihood of sentences that a fit has not seen."""

import numpy as np
import pandas as pd
from scipy import sparse

from synsurp.stats.absorbing import factorise
from synsurp.stats.design import RESPONSE
from synsurp.stats.lme4 import Fit
from synsurp.stats.variances import Effect, indicators


def log_densities(fit: Fit, rows: pd.DataFrame, sentence: np.ndarray) -> np.ndarray:
    """Of each sentence's rows together. `sentence` numbers them from 0.

    Levels that the fit has seen, such as readers, are at their fitted effects. New ones, such as
    places, are integrated out: all who read a word share its effect, so their rows count for less
    than as many words would.
    """
    residuals = (rows[RESPONSE].to_numpy() - fit.predict(rows, rows.columns)) / fit.sigma
    deviance = np.bincount(sentence, residuals**2 + np.log(2 * np.pi * fit.sigma**2))
    if fit.modes:
        # The covariance is ZZ' + I. Woodbury's identity needs only Z'Z + I, a block a sentence.
        effects, owner = _new_effects(fit, rows, sentence)
        gram = sparse.csc_array(effects.T @ effects + sparse.eye_array(len(owner)))
        factor, sums = factorise(gram, "MMD_AT_PLUS_A"), effects.T @ residuals
        pivots = factor.U.diagonal()[factor.perm_c]
        deviance += np.bincount(owner, np.log(pivots) - sums * factor.solve(sums))
    return -deviance / 2


def _new_effects(
    fit: Fit, rows: pd.DataFrame, sentence: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray]:
    """Z [rows, independent effects] in residual SDs, and the sentence of each of its columns."""
    effects, owners = [], []
    for group, seen in {mode.group: mode.by_level.index for mode in fit.modes}.items():
        is_new = ~rows[group].isin(seen).to_numpy()
        level, owner_and_level = pd.MultiIndex.from_arrays([sentence, rows[group]]).factorize()
        for loadings in fit.loadings(rows, group) * is_new:
            effects.append(Effect(level, loadings))
            owners.append(owner_and_level.get_level_values(0))
    return indicators(effects, len(rows)), np.concatenate(owners)
