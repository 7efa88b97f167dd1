"""The variances found from cross-products, against the marginal likelihood written out."""

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from rscript import rscript
from scipy import optimize

from synsurp.errors import InputError
from synsurp.stats import lme4, variances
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


def test_matrices_made_from_a_few_rows_are_those_of_lme4(tmp_path):
    code = f"""source("{ROOT}/src/synsurp/stats/lme4.R"); set.seed(1)
    for (try in 1:5) {{
      d <- data.frame(y = rnorm(200), x = rnorm(200), z = rpois(200, 1))
      for (group in c("a", "b", "c")) d[[group]] <- factor(sample(sample(2:60, 1), 200, TRUE))
      f <- y ~ 1 + z + x + (1 | a) + (0 + z | a) + (1 | b) + (0 + x | c)
      parts <- lapply(c(model_parts, scalar_model_parts), function(make) with(make(f, d), list(
        as.matrix(reTrms$Zt), X, model.response(fr), lapply(reTrms$flist, as.integer)
      )))
      cat(as.integer(isTRUE(all.equal(parts[[1]], parts[[2]], check.attributes = FALSE))), "")
    }}"""
    assert rscript(code, tmp_path) == [1] * 5


def test_lme4_takes_the_optimum_as_it_is():
    y, fixed, (reader, place, *_) = reading(0)
    rows = pd.DataFrame({"y": y, "x": fixed[:, 0], "reader": reader.level, "place": place.level})
    fit = lme4.fit(rows, "y", ["x"], [lme4.RandomEffect("reader"), lme4.RandomEffect("place")])
    theta, _ = find_optimum(y, fixed, [reader, place])
    assert list(fit.relative_variances().values()) == pytest.approx(theta**2, rel=1e-9)


def test_a_fit_owes_nothing_to_earlier_fits_of_its_formula():
    """They have as many levels as it, or not; and lme4 puts the larger group first."""
    random = [lme4.RandomEffect("reader"), lme4.RandomEffect("place")]
    for seed, sizes in enumerate([(8, 20), (8, 20), (20, 8), (8, 20), (8, 21), (8, 20)]):
        y, fixed, (reader, place, *_) = reading(seed, *sizes)
        rows = pd.DataFrame({"y": y, "x": fixed.T[0], "reader": reader.level, "place": place.level})
        fit = lme4.fit(rows, "y", ["x"], random)
        theta = np.sqrt(fit.relative_covariance.diagonal())
        expected = plain_deviance(theta, y, fixed, [reader, place])
        assert -2 * fit.log_likelihood == pytest.approx(expected, abs=1e-6)


def test_a_group_with_a_level_for_each_row_is_refused():
    rows = pd.DataFrame({"y": np.random.default_rng(0).normal(size=30), "row": range(30)})
    with pytest.raises(InputError, match="number of levels"):
        lme4.fit(rows, "y", [], [lme4.RandomEffect("row")])
