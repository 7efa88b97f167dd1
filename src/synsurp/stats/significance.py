"""Tests that need no regression: on paired differences, and for many p-values at once."""

import numpy as np
import pandas as pd

TO_REJECT = 1.96  # standard errors, two-sided at .05
DETECTABLE_ERRORS = TO_REJECT + 0.84  # a true difference of so many is found 80% of the time
_FLIPS_AT_ONCE = 2**22


def sign_flip_p(differences: np.ndarray, permutations: int) -> float:
    """Two-sided: how often random signs give a sum as far from zero as the observed one."""
    random, extreme = np.random.default_rng(0), 0
    observed = abs(differences.sum()) * (1 - 1e-12)
    block = max(1, _FLIPS_AT_ONCE // len(differences))
    for done in range(0, permutations, block):
        signs = random.choice([-1.0, 1.0], (min(block, permutations - done), len(differences)))
        extreme += int((np.abs(signs @ differences) >= observed).sum())
    return (extreme + 1) / (permutations + 1)


def holm(p: pd.Series) -> pd.Series:
    """Holm's correction for as many tests as have a p."""
    ordered = p.dropna().sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p.index)
