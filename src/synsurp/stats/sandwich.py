"""The error of a mixed model's fixed effects, without trusting its formula.

lme4's own holds only if the formula has every way in which readers and sentences differ. But
readers also differ in what length, frequency and position cost them, and a formula for fillers has
no such slopes. A cluster-robust covariance takes that from the residuals.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from synsurp.stats.absorbing import factorise
from synsurp.stats.design import RESPONSE
from synsurp.stats.lme4 import Fit
from synsurp.stats.variances import Effect, indicators


def fixed_columns(fit: Fit, rows: pd.DataFrame) -> np.ndarray:
    """[rows, the intercept and each predictor that is not redundant]"""
    return np.column_stack([np.ones(len(rows)), rows[fit.slopes.dropna().index]])


def coefficient_shifts(fit: Fit, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """For each grouping, [levels, `fixed_columns`]: how far each level moves each coefficient.

    For two fits to these rows, A'B is the covariance that this grouping gives their coefficients,
    so A'A is that within one. With no random effect, each row is a level.
    """
    levels = {mode.group: pd.factorize(rows[mode.group])[0] for mode in fit.modes}
    effects = [
        Effect(levels[group], each) for group in levels for each in fit.loadings(rows, group)
    ]
    fixed, random = fixed_columns(fit, rows), indicators(effects, len(rows))
    # The response has covariance ZZ' + I, whose inverse is applied by Woodbury's identity.
    gram = sparse.csc_array(random.T @ random + sparse.eye_array(random.shape[1]))
    weighted = fixed - random @ factorise(gram, "MMD_AT_PLUS_A").solve(random.T @ fixed)
    influence = weighted @ np.linalg.inv(fixed.T @ weighted)  # of each row's response
    found = {}
    for group, level in (levels or {"": np.arange(len(rows))}).items():
        # Other groups' effects are taken out, since they cancel only over all of these levels.
        residuals = rows[RESPONSE].to_numpy() - fit.predict(rows, levels.keys() - {group})
        shifts = indicators([Effect(level, residuals)], len(rows)).T @ influence
        found[group] = shifts * np.sqrt(len(shifts) / (len(shifts) - 1))
    return found
