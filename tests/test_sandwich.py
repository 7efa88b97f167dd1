"""Cluster-robust errors, against plain R: dense matrices, and refits that each lack one reader."""

import numpy as np
import pandas as pd
import pytest
from rscript import rscript

from synsurp.contrasts.effects import effects
from synsurp.stats.fillers import FillerFit
from synsurp.stats.formulas import parse_formula
from synsurp.stats.sandwich import clustered_covariances

FORMULA = "x + z + (1 + x | reader) + (1 | sentence)"
# The standard errors of z's slope, and the margin of a contrast of one unit in both x and z.
PLAIN = f"""
d <- read.csv("rows.csv"); options(digits = 12)
fitted <- function(d) lmer(response ~ {FORMULA}, d, REML = FALSE)
m <- fitted(d); X <- getME(m, "X"); Z <- as.matrix(getME(m, "Z") %*% getME(m, "Lambda"))
W <- solve(tcrossprod(Z) + diag(nrow(d)), X); influence <- W %*% solve(crossprod(X, W))
clustered <- function(group, other) {{
  moves <- rowsum(influence * (d$response - predict(m, re.form = other)), group)
  crossprod(moves) * nrow(moves) / (nrow(moves) - 1)
}}
by <- list(clustered(d$reader, ~ (1 | sentence)), clustered(d$sentence, ~ (1 + x | reader)))
without <- sapply(unique(d$reader), function(one) fixef(fitted(d[d$reader != one, ]))[["z"]])
both <- sapply(by, function(V) sum(V[-1, -1])) * qt(0.975, ngrps(m)[c("reader", "sentence")] - 1)^2
cat(sqrt(c(by[[1]][3, 3], by[[2]][3, 3], var(without) * 15^2 / 16, sum(both))))
"""


@pytest.fixture(scope="module")
def readings():
    """Readers differ in the slope of z too, which the formula does not allow for."""
    normal = np.random.default_rng(0).normal
    reader, sentence, word = np.indices((16, 12, 4)).reshape(3, -1)
    x, z = normal(size=(2, 12, 4))[:, sentence, word]
    own, shared = normal(size=(3, 16))[:, reader], normal(size=12)[sentence]
    response = own[0] + own[1] * x + own[2] * z + shared + normal(size=len(x))
    columns = {"reader": reader, "sentence": sentence, "x": x, "z": z, "response": response}
    return pd.DataFrame(columns).sample(frac=0.85, random_state=0)


@pytest.fixture(scope="module")
def plain(readings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sandwich")
    readings.to_csv(folder / "rows.csv")
    names = ["by reader", "by sentence", "jackknife", "margin"]
    return dict(zip(names, rscript(PLAIN, folder), strict=True))


@pytest.fixture(scope="module")
def model(readings):
    return FillerFit.of(parse_formula(FORMULA), readings)


def test_errors_are_those_of_dense_matrices_and_of_refits(readings, model, plain):
    design, fit = model.regression
    parts, scale = clustered_covariances(fit, design.data(readings)), design.scale("z")
    by_reader, by_sentence = (np.sqrt(part.covariance[2, 2]) / scale for part in parts)
    assert [by_reader, by_sentence] == pytest.approx(
        [plain["by reader"], plain["by sentence"]], rel=2e-3
    )
    assert by_reader == pytest.approx(plain["jackknife"], rel=0.1)
    assert by_reader > 3 * fit.errors["z"] / scale


def test_a_contrast_of_predicted_times_has_the_margin_of_its_coefficients(model, plain):
    words = pd.DataFrame({"x": [3, 2], "z": [0, -1], "condition": ["a", "b"]})
    observed = model.predict(words).rename(columns={"time": "value"}).assign(item="1", region=0)
    found, _ = effects(observed, {"a - b": {"a": 1, "b": -1}}, "mean")
    assert found["fit_margin"].iloc[0] == pytest.approx(plain["margin"], rel=2e-3)


def test_with_no_random_effect_they_are_whites(readings):
    design, fit = FillerFit.of(parse_formula("x"), readings).regression
    [(covariance, df)] = clustered_covariances(fit, design.data(readings))
    x, y = (readings[name] - readings[name].mean() for name in ("x", "response"))
    white = ((x * (y - x * (x @ y) / (x @ x))) ** 2).sum() / (x @ x) ** 2
    assert covariance[1, 1] / design.scale("x") ** 2 == pytest.approx(white * len(x) / df)
