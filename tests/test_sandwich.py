"""Cluster-robust errors, against plain R: dense matrices, and refits that each lack one reader."""

import numpy as np
import pandas as pd
import pytest
from rscript import rscript

from synsurp.contrasts.effects import effects
from synsurp.stats.fillers import FillerFit
from synsurp.stats.formulas import parse_formula

FORMULA = "x + z + (1 + x | reader) + (1 | sentence)"
# The standard errors of z's slope, and that of a contrast of one unit in both x and z, with its df.
# Then the error that readers give the difference between the slopes of z and of its noisy twin.
PLAIN = f"""
d <- read.csv("rows.csv"); options(digits = 12)
fitted <- function(d) lmer(response ~ {FORMULA}, d, REML = FALSE)
slope <- function(d) fixef(fitted(d))[["z"]]
m <- fitted(d); X <- getME(m, "X"); Z <- as.matrix(getME(m, "Z") %*% getME(m, "Lambda"))
W <- solve(tcrossprod(Z) + diag(nrow(d)), X); influence <- W %*% solve(crossprod(X, W))
clustered <- function(group, other) {{
  moves <- rowsum(influence * (d$response - predict(m, re.form = other)), group)
  crossprod(moves) * nrow(moves) / (nrow(moves) - 1)
}}
by <- list(clustered(d$reader, ~ (1 | sentence)), clustered(d$sentence, ~ (1 + x | reader)))
without <- function(d) sapply(unique(d$reader), function(one) slope(d[d$reader != one, ]))
of_z <- without(d); of_twin <- without(transform(d, z = twin))
both <- sapply(by, function(V) sum(V[-1, -1]))
df <- sum(both)^2 / sum(both^2 / (ngrps(m)[c("reader", "sentence")] - 1))
cat(sqrt(c(by[[1]][3, 3], by[[2]][3, 3], var(of_z) * 15^2 / 16, sum(both))), df,
    sd(of_z - of_twin) * 15 / 4)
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
    columns["twin"] = z + normal(0, 0.5, (12, 4))[sentence, word]
    return pd.DataFrame(columns).sample(frac=0.85, random_state=0)


@pytest.fixture(scope="module")
def plain(readings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sandwich")
    readings.to_csv(folder / "rows.csv")
    names = [
        "by reader",
        "by sentence",
        "jackknife",
        "contrast",
        "df",
        "jackknife of the difference",
    ]
    return dict(zip(names, rscript(PLAIN, folder), strict=True))


@pytest.fixture(scope="module")
def model(readings):
    return FillerFit.of(parse_formula(FORMULA), readings)


def shifts_of_slope(model, last_predictor):
    scale = model.regression.design.scale(last_predictor)
    return {grouping: each[:, -1] / scale for grouping, each in model.shifts.items()}


def test_errors_are_those_of_dense_matrices_and_of_refits(model, plain):
    design, fit = model.regression
    by_reader, by_sentence = map(np.linalg.norm, shifts_of_slope(model, "z").values())
    assert [by_reader, by_sentence] == pytest.approx(
        [plain["by reader"], plain["by sentence"]], rel=2e-3
    )
    assert by_reader == pytest.approx(plain["jackknife"], rel=0.1)
    assert by_reader > 3 * fit.errors["z"] / design.scale("z")


def test_a_slope_has_the_errors_of_both_groupings_and_a_redundant_one_none(readings, plain):
    formula = parse_formula(FORMULA.replace("x + z", "x + double + z"))
    model = FillerFit.of(formula, readings.assign(double=2 * readings["x"]))
    _, double, z = map(model.slope, formula.fixed)
    assert z[1] == pytest.approx(np.hypot(plain["by reader"], plain["by sentence"]), rel=2e-3)
    assert np.isnan(double).all()


def test_a_contrast_of_predicted_times_has_the_error_of_its_coefficients(model, plain):
    words = pd.DataFrame({"x": [3, 2], "z": [0, -1], "condition": ["a", "b"]})
    observed = model.predict(words).rename(columns={"time": "value"}).assign(item="1", region=0)
    found, _ = effects(observed, {"a - b": {"a": 1, "b": -1}}, "mean", [model.shifts])
    expected = [plain["contrast"], plain["df"]]
    assert found[["fit_se", "fit_df"]].iloc[0].tolist() == pytest.approx(expected, rel=2e-3)


def test_two_fits_err_together_as_their_refits_do(readings, model, plain):
    twin = FillerFit.of(parse_formula(FORMULA), readings.assign(z=readings["twin"]))
    of_z, of_twin = (shifts_of_slope(each, "z")["(reader)"] for each in (model, twin))
    difference = np.linalg.norm(of_z - of_twin)
    assert difference == pytest.approx(plain["jackknife of the difference"], rel=0.1)
    assert difference < np.linalg.norm(of_z) / 2


def test_with_no_random_effect_they_are_whites(readings):
    [shifts] = shifts_of_slope(FillerFit.of(parse_formula("x"), readings), "x").values()
    x, y = (readings[name] - readings[name].mean() for name in ("x", "response"))
    white = ((x * (y - x * (x @ y) / (x @ x))) ** 2).sum() / (x @ x) ** 2
    assert shifts @ shifts == pytest.approx(white * len(x) / (len(x) - 1))
