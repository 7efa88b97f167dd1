"""Intervals over items and seeds or readers, against plain R and the truth in simulations."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from min_f import MIN_F, cells_of
from rscript import rscript
from scipy.stats import binom, t

from synsurp.contrasts.effects import Scorer, effects
from synsurp.contrasts.intervals import accuracy_interval
from synsurp.contrasts.predictions import Prediction
from synsurp.contrasts.suites import Sentence, Suite
from synsurp.contrasts.tables import predictions_by_seed, surprisal_tables
from synsurp.stats.surprisal_files import Run


def contrast_of(values):
    observed = cells_of(values).assign(condition="a", region=0)
    return effects(observed, {"a": {"a": 1}}, "mean")[0].iloc[0]


def test_a_contrast_of_several_seeds_has_the_interval_of_min_f(tmp_path):
    random = np.random.default_rng(0)
    values = 1 + random.normal(size=(3, 12)) + random.normal(size=(3, 1))
    cells_of(values).to_csv(tmp_path / "cells.csv")
    found = contrast_of(values)
    plain = rscript(MIN_F + "cat(m + qt(c(0.025, 0.975), df) * error)", tmp_path)
    assert found[["lower", "upper"]].tolist() == pytest.approx(plain)
    of_the_mean = contrast_of(values.mean(0, keepdims=True))
    for end in ("lower", "upper"):
        assert found[f"{end}_for_these_seeds"] == pytest.approx(of_the_mean[end])


def readers_contrast(readings):
    return effects(readings.assign(region=0), {"a - b": {"a": 1, "b": -1}}, "mean")[0].iloc[0]


def readings_of(readers, items):
    """Each reader sees each item in both conditions, and has an effect of their own."""
    cells = product(range(readers), map(str, range(items)), "ab")
    rows, random = (
        pd.DataFrame(cells, columns=["reader", "item", "condition"]),
        np.random.default_rng(0),
    )
    effect = random.normal(50, 100, readers)[rows["reader"]] * (rows["condition"] == "a")
    return rows.assign(value=effect + random.normal(400, 100, len(rows)))


def test_readers_have_the_interval_of_min_f_from_f1_and_f2(tmp_path):
    readings = readings_of(9, 6)
    by_condition = readings["value"].to_numpy().reshape(9, 6, 2)
    cells_of(by_condition @ [1, -1]).to_csv(tmp_path / "cells.csv")
    plain = rscript(MIN_F + "cat(m + qt(c(0.025, 0.975), df) * error)", tmp_path)
    found = readers_contrast(readings)
    assert found[["lower", "upper"]].tolist() == pytest.approx(plain)
    assert found["lower"] < found["lower_for_these_readers"] < found["upper_for_these_readers"]


@pytest.mark.parametrize("design", ["Latin square", "between readers"])
def test_with_readings_missing_its_errors_are_the_jackknifes(tmp_path, design):
    readings = readings_of(10, 8).sample(frac=0.8, random_state=0)
    turn = readings["reader"] + readings["item"].astype(int) * (design == "Latin square")
    readings = readings[(turn % 2 == 0) == (readings["condition"] == "a")]
    readings.to_csv(tmp_path / "readings.csv")
    jackknife = """
    d <- read.csv("readings.csv"); options(digits = 12)
    effect <- function(d) mean(d$value[d$condition == "a"]) - mean(d$value[d$condition == "b"])
    leaving_out <- function(unit) sapply(unique(unit), function(one) effect(d[unit != one, ]))
    without <- lapply(d[c("reader", "item")], leaving_out)
    n <- lengths(without); v <- sapply(without, var) * (n - 1)^2 / n
    cat(effect(d) + qt(c(0.025, 0.975), sum(v)^2 / sum(v^2 / (n - 1))) * sqrt(sum(v)))
    """
    found = readers_contrast(readings)[["lower", "upper"]].tolist()
    assert found == pytest.approx(rscript(jackknife, tmp_path))


def test_a_condition_with_a_single_reader_has_no_interval_over_readers():
    readings = readings_of(3, 6).query("(reader == 0) == (condition == 'a')")
    found = readers_contrast(readings)
    assert found[["lower", "upper"]].isna().all()
    assert found["lower_for_these_readers"] < found["estimate"] < found["upper_for_these_readers"]


@pytest.mark.parametrize("seeds", [1, 3])
def test_the_fits_margin_adds_in_quadrature_and_does_not_shrink_with_seeds(seeds):
    values = np.random.default_rng(0).exponential(size=(seeds, 12))
    observed = cells_of(values).assign(condition="a", region=0, fit=0, predictor_0=2)
    shifts = [{"reader": np.array([[0.15], [0], [-0.2]])}]
    found = effects(observed, {"a": {"a": 1}}, "mean", shifts)[0].iloc[0]
    assert found[["fit_se", "fit_df"]].tolist() == pytest.approx([0.5, 2])
    alone = contrast_of(values)
    below, above = values.mean() - alone["lower"], alone["upper"] - values.mean()
    expected = values.mean() + np.hypot([below, above], 0.5 * t.ppf(0.975, 2)) * [-1, 1]
    assert found[["lower", "upper"]].tolist() == pytest.approx(expected)


def test_each_seeds_fit_counts_for_its_share_though_one_lacks_a_predictor():
    seeds = [{"predictor_0": 2, "predictor_1": 3}, {"predictor_0": 5}]
    observed = pd.concat(
        cells_of(np.arange(4.0)[None]).assign(condition="a", region=0, seed=at, fit=at, **own)
        for at, own in enumerate(seeds)
    )
    first, second = np.split(np.random.default_rng(0).normal(size=(6, 3)), [2], axis=1)
    shifts = [{"reader": first}, {"reader": second}]
    found = effects(observed, {"a": {"a": 1}}, "mean", shifts)[0].iloc[0]
    assert found["fit_se"] == pytest.approx(np.linalg.norm(first @ [2, 3] + second @ [5]) / 2)
    none_left = effects(observed.assign(value=np.nan), {"a": {"a": 1}}, "mean", shifts)[0]
    assert none_left["fit_se"].isna().all()


def test_with_one_seed_and_eight_items_the_interval_holds_its_level():
    values = np.random.default_rng(0).normal(size=(8, 500))  # each region is a try
    observed = cells_of(values.T).rename(columns={"seed": "region"}).assign(condition="a")
    found, _ = effects(observed, {"a": {"a": 1}}, "mean")
    assert (found["lower"] * found["upper"] < 0).mean() == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize("seeds", [1, 2])
def test_one_item_gives_a_contrast_and_no_interval(seeds):
    found = contrast_of(np.arange(seeds, dtype=float)[:, None] + 3)
    assert found["estimate"] == 3 + (seeds - 1) / 2
    assert found[["lower", "upper"]].isna().all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seeds", [1, 2])
def test_with_every_item_incomplete_there_is_no_estimate(seeds):
    found = contrast_of(np.full((seeds, 3), np.nan))
    assert found[["estimate", "lower", "upper"]].isna().all()
    assert (found["n_items"], found["n_dropped"]) == (0, 3)


def test_the_accuracy_of_one_seed_has_the_interval_of_binom_test(tmp_path):
    ours = [end for right in range(9) for end in accuracy_interval(np.arange(8)[None] < right)]
    plain = rscript("for (right in 0:8) cat(binom.test(right, 8)$conf.int, '')", tmp_path)
    assert ours == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize("items", [1, 8, 30])
def test_it_holds_any_true_accuracy_at_least_95_times_in_100(items):
    rights, truths = np.arange(items + 1), np.linspace(0.01, 0.99, 50)[:, None]
    lower, upper = np.transpose([accuracy_interval(rights[None, :-1] < each) for each in rights])
    chances = binom.pmf(rights, items, truths) * ((lower <= truths) & (truths <= upper))
    assert chances.sum(1).min() >= 0.95


def test_seeds_that_differ_count_as_fewer_items(tmp_path):
    held = np.random.default_rng(0).random((3, 30)) < [[0.3], [0.6], [0.9]]
    cells_of(held.astype(int)).to_csv(tmp_path / "cells.csv")
    korn_graubard = """
    size <- m * (1 - m) / error^2 * (qt(0.025, n[1]) / qt(0.025, df))^2
    cat(qbeta(0.025, size * m, size * (1 - m) + 1), qbeta(0.975, size * m + 1, size * (1 - m)))
    """
    assert accuracy_interval(held) == pytest.approx(rscript(MIN_F + korn_graubard, tmp_path))


@pytest.mark.parametrize("right", [0, 5, 12])
def test_seeds_that_agree_count_as_one(right):
    held = np.arange(12)[None] < right
    assert accuracy_interval(held.repeat(3, 0)) == pytest.approx(accuracy_interval(held), abs=0.02)


def test_each_seed_has_its_own_accuracy_under_its_own_number():
    sentences = [
        Sentence(str(item), condition, ["x"], [1], f"{item}{condition}")
        for item, condition in product(range(20), "ab")
    ]
    formula = Prediction("(1;%a%) > (1;%b%)")
    suite = Suite("s", "", sentences, {1: "x"}, "total", {"a - b": {"a": 1, "b": -1}}, [formula])
    bits = dict(zip((3, 7), np.random.default_rng(0).normal(size=(2, 20, 2)), strict=True))
    runs = {
        Run("m", seed, 10): suite.words().assign(surprisal_bits=own.ravel())
        for seed, own in bits.items()
    }
    found = predictions_by_seed([suite], runs).set_index("seed")["accuracy"]
    assert found.to_dict() == {seed: (own[:, 0] > own[:, 1]).mean() for seed, own in bits.items()}
    pooled = surprisal_tables([suite], {Scorer("m", 10): list(runs.values())})["predictions"]
    assert pooled["accuracy"].item() == pytest.approx(found.mean())
