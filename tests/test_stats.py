import itertools
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from rscript import rscript
from scipy.stats import bootstrap, norm, t, ttest_ind

import synsurp
from synsurp.contrasts.effects import effects
from synsurp.corpora import sap
from synsurp.corpora.corpus_settings import ReadingCorpus
from synsurp.corpora.frequency import read_counts
from synsurp.corpora.garden_paths import read_items
from synsurp.corpora.reading_times import ReadingTimes, read_mapped
from synsurp.corpora.words import KEY, word_rows
from synsurp.simulation import grammar
from synsurp.simulation.readers import simulate, true_surprisal
from synsurp.simulation.recovery import filler_checks
from synsurp.simulation.settings import SimulatedReaders
from synsurp.stats.comparison import Comparison
from synsurp.stats.fillers import Fillers
from synsurp.stats.held_out import held_out_tables
from synsurp.stats.predictive_power import rows_to_fit, with_means_of_seeds
from synsurp.stats.predictors import Places, describe_times, describe_words
from synsurp.stats.settings import RULES, Analysis, FillerAnalysis
from synsurp.stats.surprisal_files import Run, read_surprisal
from synsurp.tables.writing import write_table

PLANTED = SimulatedReaders(readers=12, sentences=40)

# Study 1 from the raw files, sharing no code with the package.
PLAIN_STUDY_1 = """
d <- read.csv("gaze.csv"); f <- read.csv("frequency.csv")
w <- merge(read.csv("a.csv"), read.csv("b.csv"), by = c("sentence_id", "word_index", "word"))
w$freq <- log(exp(f$logfreq[match(gsub("[.,]", "", w$word), f$word)]) + 1); w$len <- nchar(w$word)
w$last <- w$word_index == ave(w$word_index, w$sentence_id, FUN = max)
p <- transform(w, word_index = word_index + 1)
d <- merge(merge(d, w), p, by = c("sentence_id", "word_index"), suffixes = c("", "1"))
d <- subset(d, time > 0 & !last)
base <- log(time) ~ order + word_index + len + len1 + freq + freq1 + (1 | reader) +
  (1 | sentence_id:word_index)
d <- d[abs(scale(resid(lmer(base, d, REML = FALSE)))) <= 3, ]
a <- update(base, ~ . + surprisal_bits.x + surprisal_bits.x1)
both <- update(a, ~ . + surprisal_bits.y + surprisal_bits.y1)
in_test <- ~ . + (0 + scale(surprisal_bits.x) | reader) + (0 + scale(surprisal_bits.x1) | reader) +
  (1 | word) + (1 | word1)
exact <- lmerControl("bobyqa", check.conv.singular = "ignore")
m <- lapply(c(base, a, both, update(base, in_test), update(a, in_test)), lmer, data = d,
            REML = FALSE, control = exact)
cat(format(c(nrow(d), logLik(m[[2]]) - logLik(m[[1]]), anova(m[[2]], m[[3]])$Chisq[2],
             fixef(m[[5]])["surprisal_bits.x"], anova(m[[4]], m[[5]])$Chisq[2]), digits = 12))
"""
PLAIN_FILLERS = """
d <- read.csv("rows.csv"); new <- read.csv("new.csv")
base <- lmer(time ~ position + freq + length + prev_freq + prev_length + (1 | reader) +
  (1 | sentence_id), d, REML = FALSE)
full <- lmer(time ~ scale(surp) + scale(prev_surp) + position + freq + length + prev_freq +
  prev_length + (1 + scale(surp) + scale(prev_surp) | reader) + (1 | sentence_id), d, REML = FALSE)
cat(format(c(logLik(full) - logLik(base), predict(full, new, re.form = NA)), digits = 12))
"""


def blurred(words, seed, deviation=2):
    noise = np.random.default_rng(seed).normal(0, deviation, len(words))
    return words.assign(surprisal_bits=words["surprisal_bits"] + noise)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for name, table in simulate(PLANTED).items():
        table.to_csv(folder / name, index=False)
    truth = true_surprisal(pd.read_csv(folder / "gaze.csv")[[*KEY, "word"]].drop_duplicates())
    for seed, name in enumerate("ab"):
        blurred(truth, seed).to_csv(folder / f"{name}.csv", index=False)
    return folder


def compare(lab, times="gaze.csv", **models):
    files = {name: lab / file for name, file in models.items()}
    return synsurp.compare(
        lab / times, files, columns={"order": "order"}, frequency=lab / "frequency.csv"
    )


def test_power_and_nested_tests_equal_a_plain_rscript(lab):
    tables = compare(lab, a="a.csv", b="b.csv")
    power = tables["ppp"].query("model == 'a' and subset == 'all'").iloc[0]
    nested = tables["nested"].query("subset == 'all' and base == 'a'").iloc[0]
    ours = [power["n"], power["delta_loglik"], nested["chi_square"], power["slope"]]
    ours.append(power["chi_square_in_test"])
    assert ours == pytest.approx(rscript(PLAIN_STUDY_1, lab), rel=1e-4)
    assert power["chi_square"] == 2 * power["delta_loglik"]
    held_out = tables["heldout"].set_index("model")["delta_loglik_per_token"]
    assert 0 < held_out["a"] < 1.2 * power["delta_loglik_per_token"]
    difference = tables["heldout_pairs"]["delta_loglik_per_token"].item()
    assert difference == pytest.approx(held_out["a"] - held_out["b"])
    assert tables["between_seeds"].empty


def test_seeds_are_tested_against_each_other_as_a_plain_rscript_does(lab):
    files = {"twins": [lab / "a.csv", lab / "b.csv"], "single": lab / "a.csv"}
    tables = synsurp.compare(lab / "gaze.csv", files, frequency=lab / "frequency.csv")
    tests = tables["between_seeds"]
    assert tests[["model", "base_seed", "added_seed"]].to_numpy().tolist() == [
        ["twins", 0, 1],
        ["twins", 1, 0],
    ]
    assert tests["chi_square"][0] == pytest.approx(rscript(PLAIN_STUDY_1, lab)[2], rel=1e-4)
    # Both are the truth with noise, so neither is better, and yet each adds to the other.
    assert (tests["chi_square"] > 6).all()
    assert set(tests["sign"]) == {"positive"}


def test_held_out_differences_add_welchs_error_over_seeds_to_that_over_sentences(lab, tmp_path):
    truth = true_surprisal(pd.read_csv(lab / "a.csv")[[*KEY, "word"]])
    seeds = {"a": [blurred(truth, 2, 1), blurred(truth, 3, 2)]}
    seeds["b"] = [blurred(truth, 4, 3), blurred(truth, 5, 6)]
    files = {}
    for model, tables in seeds.items():
        mean = truth.assign(surprisal_bits=sum(each["surprisal_bits"] for each in tables) / 2)
        for name, table in zip("12m", [*tables, mean], strict=True):
            files[model + name] = tmp_path / f"{model}{name}.csv"
            table.to_csv(files[model + name], index=False)

    def held_out(models):
        runs = {
            Run(m, n): read_surprisal(files[f]) for m in models for n, f in enumerate(models[m])
        }
        corpus, analysis = read_mapped(ReadingCorpus(path=lab / "gaze.csv"), ()), Analysis(folds=3)
        rows, _ = rows_to_fit(corpus, read_counts([lab / "frequency.csv"]), runs, analysis)
        means, tables = with_means_of_seeds(runs, analysis)
        return held_out_tables(Comparison(rows, analysis, tables), means, list(runs))

    apart = held_out({name: [name] for name in files})
    gain = apart["heldout"].set_index("model")["delta_loglik_per_token"]
    means = apart["heldout_pairs"].query("model == 'am' and against == 'bm'").iloc[0]
    ours = held_out({"a": ["a1", "a2"], "b": ["b1", "b2"]})["heldout_pairs"].iloc[0]
    assert ours["p_for_these_seeds"] == means["p_for_these_seeds"] == means["p"] < ours["p"]

    estimate, sentences = means["delta_loglik_per_token"], truth["sentence_id"].nunique()
    over_sentences = ((means["upper"] - estimate) / t.ppf(0.975, sentences - 1)) ** 2
    welch = ttest_ind(gain[["a1", "a2"]], gain[["b1", "b2"]], equal_var=False)
    over_seeds = ((gain["a1"] + gain["a2"] - gain["b1"] - gain["b2"]) / 2 / welch.statistic) ** 2
    variance = over_sentences + over_seeds
    df = variance**2 / (over_sentences**2 / (sentences - 1) + over_seeds**2 / welch.df)
    assert ours["p"] == pytest.approx(2 * t.sf(estimate / variance**0.5, df), rel=1e-3)
    assert ours["lower"] == pytest.approx(t.ppf(0.025, df, estimate, variance**0.5), rel=1e-3)


def test_units_and_names_change_nothing(lab):
    scaled = pd.read_csv(lab / "a.csv").eval("surprisal_bits = surprisal_bits * 1000")
    scaled.to_parquet(lab / "scaled.parquet")
    times = pd.read_csv(lab / "gaze.csv")
    names = ["007", "7", "NA", "null", "None", "a|b", "quit()", "=A1", "é", "x y", "1e1", "10"]
    write_table(times.assign(reader=np.take(names, times["reader"])), lab / "odd.xlsx")
    expected = compare(lab, a="a.csv")["ppp"]["delta_loglik"].tolist()
    tables = compare(lab, "odd.xlsx", **{"a": "a.csv", "stop('x') + y": "scaled.parquet"})
    for _, rows in tables["ppp"].groupby("model"):
        assert rows["delta_loglik"].tolist() == pytest.approx(expected, abs=1e-5)


def test_surprisal_of_other_words_is_refused(lab):
    pd.read_csv(lab / "a.csv").eval("word_index = word_index + 1").to_csv(
        lab / "off.csv", index=False
    )
    with pytest.raises(synsurp.InputError, match=r"off\.csv: word 1 of sentence 0 is"):
        compare(lab, a="off.csv")


def test_rows_that_any_model_lacks_leave_for_all_and_lags_come_from_the_text():
    words = word_rows(["s"], [["x" * n for n in range(1, 12)]])
    times = words[KEY].assign(reader="r", time=200.0, excluded=False)
    times.loc[5, "time"] = np.nan
    a, b = (words.assign(surprisal_bits=1.0).drop(index=row) for row in (3, 7))
    analysis = Analysis(predictors=["surp"])
    rows, _ = rows_to_fit(ReadingTimes(words, times), Counter(), {"a": a, "b": b}, analysis)
    assert rows["word_index"].tolist() == [1, 2, 4, 6, 8, 9]
    assert rows["prev_length"].tolist() == [1, 2, 4, 6, 8, 9]


def test_each_of_the_authors_rules_can_be_swapped_by_itself():
    text = ["the", "dog-cat", *["the"] * 3, "quokka", *["the"] * 14]
    words, counts = word_rows(["s"], [text]), Counter(the=99, dog=9, cat=999)
    times = words[KEY].merge(pd.DataFrame({"reader": list("abcdef")}), how="cross")
    noise = np.random.default_rng(0).normal(size=len(times))
    times = times.assign(time=300 + 10 * noise, excluded=False)
    times.loc[50, "time"] = 3.0  # a low outlier

    def seen(**settings):
        analysis = Analysis(baseline="freq + prev_freq", **settings)
        rows, _ = rows_to_fit(ReadingTimes(words, times), counts, {}, analysis)
        fitted, kept = Comparison(rows, analysis, {}), set(rows["word_index"])
        return {
            "random_effects": len(fitted.baseline.random) == 1,
            "frequency": np.isclose(rows["freq"].iloc[0], np.log2(np.log(10 * 1000) / 3)),
            "unseen_words": not {5, 6} & kept,
            "last_words": 12 not in kept,  # a line holds 13
            "trimming": 3.0 in set(fitted.rows["time"]),
        }

    for rule in seen():
        assert seen(swapped_rules=[rule]) == {each: each == rule for each in RULES}
        assert seen(rules="paper", swapped_rules=[rule]) == {each: each != rule for each in RULES}


def test_a_warm_started_filler_fit_and_its_predictions_equal_a_plain_rscript(lab):
    corpus, counts = sap.read_fillers(lab / "fillers.csv"), Counter(the=900, a=500, dog=20)
    truth = true_surprisal(corpus.words)
    fillers = Fillers(describe_times(*corpus, counts), [truth], FillerAnalysis())
    fillers.fit(blurred(truth, 0, deviation=6))  # a poor place to start from
    model = fillers.fit(truth)
    new = true_surprisal(word_rows(["new"], ["the girl sent a dog slept near a river.".split()]))
    words = model.predict(describe_words(new[[*KEY, "word"]], counts), new)[1:]
    words.to_csv(lab / "new.csv")
    fillers.rows.join(Places(fillers.rows, ["surp", "prev_surp"]).measures(truth)).to_csv(
        lab / "rows.csv"
    )
    gain, *predicted = rscript(PLAIN_FILLERS, lab)
    assert fillers.summary(model)["delta_loglik"] == pytest.approx(gain, abs=0.01)
    assert words["time"].tolist() == pytest.approx(predicted, abs=0.05)


def test_the_filler_fit_recovers_the_planted_slope_and_effects(tmp_path):
    planted = SimulatedReaders(readers=40, seed=3)
    for name, table in simulate(planted).items():
        table.to_csv(tmp_path / name, index=False)
    items = read_items(tmp_path / "items.csv")
    words = word_rows(items["sentence_id"].tolist(), items["sentence"].str.split().tolist())
    checks = filler_checks(
        sap.read_fillers(tmp_path / "fillers.csv"), items, words, Counter(a=9), planted
    )
    assert [check[-1] for check in checks] == [True] * 4, checks


def test_effects_and_intervals_equal_scipys_and_incomplete_pairs_leave():
    cells = itertools.product(["X"], map(str, range(25)), [True, False], range(3), range(2))
    rows = pd.DataFrame(cells, columns=["construction", "item", "ambiguous", "region", "seed"])
    rows["value"] = np.random.default_rng(0).normal(rows["ambiguous"] * 2.0)
    rows.loc[0, "value"] = np.nan
    means = rows.query("item != '0'").pivot_table("value", "item", "ambiguous")
    by_item = means[True] - means[False]
    level = 2 * norm.cdf(t.ppf(0.975, 23) * (24 / 23) ** 0.5) - 1  # expanded for 24 items
    resampled = bootstrap((by_item,), np.mean, confidence_level=level, method="percentile", rng=0)
    rows["condition"] = rows["ambiguous"].map({True: "a", False: "b"})
    found, items = effects(rows, {"a - b": {"a": 1, "b": -1}}, "mean")
    mean = found.iloc[-1]
    assert (mean["n_items"], mean["n_dropped"]) == (24, 1)
    assert mean["estimate"] == pytest.approx(by_item.mean())
    over_items = mean[["lower_for_these_seeds", "upper_for_these_seeds"]].tolist()
    assert over_items == pytest.approx(list(resampled.confidence_interval), abs=0.015)
    by_seed = rows.query("item != '0'").pivot_table("value", "seed", "ambiguous")
    assert mean["sd_over_seeds"] == pytest.approx((by_seed[True] - by_seed[False]).std())
    found = items.query("region == 'mean'").set_index("item")["estimate"]
    assert found.to_dict() == pytest.approx(by_item.to_dict())


def test_the_grammars_surprisal_matches_its_samples():
    chance = random.Random(0)
    draws = [grammar.draw_tree(chance).words() for _ in range(12_000)]
    share = np.mean([words[:3] == ["the", "girl", "sent"] for words in draws])
    assert share == pytest.approx(2 ** -sum(grammar.surprisals(["the", "girl", "sent"])), rel=0.3)


def test_statistics_import_no_torch():
    code = "import sys, synsurp.jobs.regress, synsurp.jobs.effects_in_ms, synsurp.stats.api"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], check=True)
