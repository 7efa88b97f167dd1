import itertools

import numpy as np
import pytest
from scipy.stats import t

from synsurp.stats.held_out import mean_per_row
from synsurp.stats.significance import StandardError, allowing_for_seeds, sign_flip_p


def test_sign_flips_equal_enumeration():
    differences = np.random.default_rng(1).normal(0.5, 1, 10)
    sums = np.array(list(itertools.product([-1, 1], repeat=10))) @ differences
    exact = np.mean(np.abs(sums) >= abs(differences.sum()) - 1e-12)
    assert sign_flip_p(differences, 100_000) == pytest.approx(exact, abs=0.005)


def test_a_detectable_difference_is_found_four_times_in_five():
    chance = np.random.default_rng(0)
    rows = chance.integers(20, 200, 150)
    noise = chance.normal(size=(300, 150)) * np.sqrt(rows)
    detectable = np.mean([mean_per_row(each, rows)[1].detectable() for each in noise])
    found = [sign_flip_p(each + detectable * rows, 500) < 0.05 for each in noise]
    assert np.mean(found) == pytest.approx(0.8, abs=0.06)


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_seeds_that_differ_by_chance_mislead_a_test_over_items_alone(seeds):
    chance, found = np.random.default_rng(seeds), []
    for _ in range(2000):
        values = chance.normal(size=(seeds, 24)) + chance.normal(0, 0.3, (seeds, 1))
        over_items = StandardError.of_mean(values.mean(0).std(ddof=1), 24)
        over_seeds = StandardError.of_mean(values.mean(1).std(ddof=1), seeds)
        alone = 2 * t.sf(abs(values.mean()) / over_items.size, 23)
        _, p = allowing_for_seeds(values.mean(), over_items, alone, [over_seeds])
        found.append([alone < 0.05, p < 0.05])
    items_alone, with_seeds = np.mean(found, axis=0)
    assert items_alone > 0.2
    assert with_seeds < 0.1
