from itertools import product

import numpy as np
import pandas as pd
import pytest
from min_f import MIN_F, cells_of
from rscript import rscript
from scipy.stats import t

import synsurp
from synsurp.contrasts.beam_differences import beam_differences
from synsurp.contrasts.effects import Scorer
from synsurp.contrasts.suites import Sentence, Suite

FORCED = Scorer("m", 50, forced=True)
SCORERS = [Scorer("m", 1), Scorer("m", 5), Scorer("m", 10), Scorer("m", 50), FORCED, Scorer("lstm")]
# The p of min F', its interval's reach, and `detectable`.
PLAIN_MIN_F = f"""{MIN_F}
cat(pf((m / error)^2, 1, df, lower.tail = FALSE), error * sqrt(qf(0.95, 1, df)),
    error * sum(qt(c(0.975, 0.8), df)))
"""


def suite_of(items):
    sentences = [
        Sentence(str(item), condition, ["x", "y"], [0, 1], f"{item}{condition}")
        for item, condition in product(range(items), "ab")
    ]
    return Suite("s", "", sentences, {0: "x", 1: "y"}, "mean", {"a - b": {"a": 1, "b": -1}})


def differences(bits, least_action_beam=100, shifts=()):
    """From [seed, item, condition, region] for each scorer. They are its fit's predictor too."""
    suite = suite_of(next(iter(bits.values())).shape[1])
    values = {
        scorer: [
            suite.words().assign(bits=seed.ravel(), fit=fit, predictor_0=seed.ravel())
            for seed in own
        ]
        for fit, (scorer, own) in enumerate(bits.items())
    }
    action_beams = {scorer.beam: max(least_action_beam, 2 * scorer.beam) for scorer in bits}
    found = beam_differences([suite], values, "bits", "bits", shifts, action_beams=action_beams)
    return found.set_index("comparison")


@pytest.mark.parametrize("seed", range(3))
def test_differences_equal_arithmetic_and_every_flip_of_signs(seed):
    random = np.random.default_rng(seed)
    bits = {scorer: random.normal(size=(2, 9, 2, 2)) for scorer in SCORERS}
    found = differences(bits)
    effect = {scorer: (own[:, :, 0] - own[:, :, 1]).mean(-1) for scorer, own in bits.items()}
    compared = {f"beam {beam}": effect[Scorer("m", beam)] for beam in (1, 5, 10)}
    compared |= {"narrow": (compared["beam 1"] + compared["beam 5"]) / 2, "forced": effect[FORCED]}
    assert sorted(found.index) == sorted(compared)
    signs = np.array(list(product([-1, 1], repeat=9)))
    for name, own in compared.items():
        paired, row = own - effect[Scorer("m", 50)], found.loc[name]
        items = paired.mean(0)
        assert row["estimate"] == pytest.approx(items.mean())
        assert row["sd_over_seeds"] == pytest.approx(paired.mean(1).std(ddof=1))
        exact = np.mean(np.abs(signs @ items) >= abs(items.sum()) - 1e-9)
        assert row["p"] >= row["p_for_these_seeds"] == pytest.approx(exact, abs=0.02)


def test_with_several_seeds_the_test_is_min_f_as_plain_r_works_it_out(tmp_path):
    random = np.random.default_rng(0)
    paired = 1 + random.normal(size=(3, 12)) + random.normal(size=(3, 1))  # [seed, item]
    narrow = np.zeros((3, 12, 2, 2))
    narrow[:, :, 0] = paired[..., None]
    row = differences({Scorer("m", 1): narrow, Scorer("m", 50): 0 * narrow}).loc["beam 1"]
    cells_of(paired).to_csv(tmp_path / "cells.csv")
    ours = [row["p"], row["upper"] - row["estimate"], row["detectable"]]
    assert ours == pytest.approx(rscript(PLAIN_MIN_F, tmp_path))


@pytest.mark.parametrize("seeds", [1, 3])
def test_slopes_that_differ_by_chance_do_not_make_beams_differ(seeds):
    random = np.random.default_rng(0)
    wide = random.normal(size=(seeds, 24, 2, 2)) + np.array([[5], [0]])
    bits = {Scorer("m", 1): 1.05 * wide, Scorer("m", 50): wide}
    assert differences(bits).loc["beam 1", "p"] < 0.001
    narrow_fit, wide_fit = random.normal(0, 0.01, (2, 30, 1))  # by reader
    shifts = [{"reader": narrow_fit}, {"reader": wide_fit}]
    row = differences(bits, shifts=shifts).loc["beam 1"]
    effect = (wide[:, :, 0] - wide[:, :, 1]).mean()
    assert row["fit_se"] == pytest.approx(effect * np.linalg.norm(1.05 * narrow_fit - wide_fit))
    assert row["lower"] < 0 < row["upper"]
    assert row["p"] == pytest.approx(2 * t.sf(row["estimate"] / row["fit_se"], 29), abs=0.01)
    assert row["detectable"] == pytest.approx(2.9 * row["fit_se"], rel=0.02)


def test_with_a_fit_and_several_seeds_p_is_05_where_the_interval_ends():
    narrow = np.random.default_rng(0).normal(size=(3, 12, 2, 2))
    bits = {Scorer("m", 1): narrow, Scorer("m", 50): 0 * narrow}
    shifts = [{"reader": np.linspace([-1], [1], 5)}, {"reader": np.zeros((5, 1))}]
    row = differences(bits, shifts=shifts).loc["beam 1"]
    # This moves the estimate and no error, since the fit at beam 50 is exact.
    bits[Scorer("m", 50)][:, :, 0] = row["lower"]
    assert differences(bits, shifts=shifts).loc["beam 1", "p"] == pytest.approx(0.05)


def test_beams_that_agree_in_every_seed_do_not_differ():
    bits = np.random.default_rng(0).integers(9, size=(2, 5, 2, 2))
    row = differences({Scorer("m", 1): bits, Scorer("m", 50): bits}).loc["beam 1"]
    assert row[["lower", "upper", "detectable", "p"]].tolist() == pytest.approx([0, 0, 0, 1])


@pytest.mark.parametrize(("least_action_beam", "against"), [(20, 10), (10, 0), (4, 0), (100, 0)])
def test_narrow_beams_also_meet_the_widest_that_has_their_action_beam(least_action_beam, against):
    random = np.random.default_rng(0)
    bits = {scorer: random.normal(size=(1, 4, 2, 2)) for scorer in SCORERS}
    found = differences(bits, least_action_beam).filter(like="one action beam", axis=0)
    assert found["against"].tolist() == [against] * bool(against)
    if against:
        paired = (bits[Scorer("m", 1)] + bits[Scorer("m", 5)]) / 2 - bits[Scorer("m", against)]
        expected = (paired[:, :, 0] - paired[:, :, 1]).mean()
        assert found["estimate"].item() == pytest.approx(expected)


def test_a_small_shift_is_found_among_items_that_differ_widely():
    random = np.random.default_rng(0)
    wide = 10 * random.normal(size=(1, 24, 2, 2))
    narrow = wide + random.uniform(-0.05, 0.05, wide.shape)
    narrow[:, :, 0] += 0.2
    row = differences({Scorer("m", 1): narrow, Scorer("m", 50): wide}).loc["beam 1"]
    assert 0.1 < row["lower"] < row["upper"] < 0.3
    assert row["p"] < 0.001
    items = ((narrow - wide)[0, :, 0] - (narrow - wide)[0, :, 1]).mean(-1)
    errors = 2.069 + 0.858  # Student's t with 23 df, at .975 and at .8
    assert row["detectable"] == pytest.approx(errors * items.std(ddof=1) / 24**0.5, rel=1e-3)


def test_an_emptied_beam_takes_its_item_out_of_both_sides():
    random = np.random.default_rng(0)
    free = random.normal(size=(2, 5, 2, 2))
    forced = free + np.array([[1.0], [0.0]])
    forced[1, 3, 0, 1] = np.nan
    row = differences({Scorer("m", 50): free, FORCED: forced}).loc["forced"]
    assert (row["estimate"], row["n_items"], row["n_dropped"]) == (pytest.approx(1), 4, 1)


def test_contrast_compares_beams_when_it_has_several(toy_folder):
    items = pd.DataFrame(
        {
            "item": [1, 1, 2, 2],
            "condition": ["a", "b"] * 2,
            "sentence": ["the dog ran", "the old ran", "a cat sang", "cat a sang"],
            "critical": 3,
        }
    )
    assert "beam_differences" not in synsurp.contrast(items, toy_folder, spillover=0)
    tables = synsurp.contrast(items, toy_folder, spillover=0, word_beam=[1, 4])
    effect = tables["contrasts"].query("region == 'mean'").set_index("beam")["estimate"]
    assert tables["beam_differences"]["estimate"].item() == pytest.approx(effect[1] - effect[4])


def test_contrast_can_hold_the_action_beam_through_a_sweep(toy_folder):
    texts = ["the old dog ran", "a cat saw the dog"]
    items = pd.DataFrame({"item": 1, "condition": ["a", "b"], "sentence": texts, "critical": 4})

    def critical(**beams):
        words = synsurp.score(texts, toy_folder, **beams)
        return words.query("word_index == 3")["surprisal_bits"].tolist()

    regions = synsurp.contrast(items, toy_folder, spillover=0, word_beam=[1, 4], action_beam=5)
    for width, rows in regions["regions"].groupby("beam"):
        assert rows["surprisal_bits"].tolist() == pytest.approx(
            critical(word_beam=width, action_beam=5), abs=1e-4
        )
    assert critical(word_beam=4, action_beam=5) != pytest.approx(critical(word_beam=4), abs=1e-2)
