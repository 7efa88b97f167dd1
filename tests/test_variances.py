"""The variances found from cross-products, against the marginal likelihood written out."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from synsurp.stats import variances
from synsurp.stats.variances import Effect, find_optimum


def plain_deviance(theta, y, fixed, effects):
    covariance = np.eye(len(y))
    for size, (level, slope, _) in zip(theta, effects, strict=True):
        weight = np.ones(len(y)) if slope is None else slope
        covariance += size**2 * np.equal.outer(level, level) * np.outer(weight, weight)
    root = np.linalg.cholesky(covariance)
    whitened = np.linalg.solve(root, np.column_stack([np.ones(len(y)), fixed, y]))
    [squares] = np.linalg.lstsq(whitened[:, :-1], whitened[:, -1])[1]
    return 2 * np.log(root.diagonal()).sum() + len(y) * (1 + np.log(2 * np.pi * squares / len(y)))


def reading(seed, readers=4, places=60):
    """Some of its variances are zero, and some rows are missing."""
    random = np.random.default_rng(seed)
    types = random.zipf(1.4, places + 1) % 25
    reader, place = np.divmod(np.flatnonzero(random.random(readers * places) < 0.8), places)
    surprisal = random.normal(size=places)[place]
    levels = [pd.factorize(each)[0] for each in (reader, place, types[1:][place], types[place])]
    effects = [*(Effect(level, None) for level in levels), Effect(levels[0], surprisal)]
    y = random.normal(size=len(place)) + surprisal
    for level, slope, _ in effects:
        modes = random.normal(0, random.choice([0, 0.5, 2]), level.max() + 1)
        y += modes[level] * (1 if slope is None else slope)
    return y, surprisal[:, None], effects


@pytest.mark.parametrize("few_levels", [5, 100], ids=["sparse", "closed form"])
@pytest.mark.parametrize("seed", range(5))
def test_no_variances_near_the_optimum_are_more_likely(seed, few_levels, monkeypatch):
    monkeypatch.setattr(variances, "_FEW_LEVELS", few_levels)
    data = reading(seed)
    theta, deviance = find_optimum(*data)
    assert deviance == pytest.approx(plain_deviance(theta, *data), abs=1e-6)
    assert optimize.minimize(plain_deviance, theta + 0.1, data, tol=1e-3).fun > deviance - 1e-3


@pytest.mark.parametrize("guess", [0, 1e-3, 1e4])
def test_a_bad_guess_leads_to_the_same_optimum(guess, monkeypatch):
    monkeypatch.setattr(variances, "_FEW_LEVELS", 5)
    y, fixed, effects = reading(1)
    guessed = find_optimum(y, fixed, [effect._replace(guess=guess) for effect in effects])
    assert guessed.deviance == pytest.approx(find_optimum(y, fixed, effects).deviance, abs=1e-3)


@pytest.mark.parametrize("readers", [120, 400])
def test_readers_stay_out_of_the_sparse_factor_however_many_they_are(readers):
    reader, place = np.divmod(np.arange(readers * 300), 300)
    effects = [Effect(level, None) for level in (reader, place, place // 2, place % 150)]
    assert sorted(variances._to_absorb(effects)) == [1, 2, 3]
