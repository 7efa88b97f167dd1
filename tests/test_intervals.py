"""Intervals over items and seeds, against plain R and against the truth in simulations."""

from itertools import product

import numpy as np
import pytest
from min_f import MIN_F, cells_of
from rscript import rscript
from scipy.stats import binom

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
