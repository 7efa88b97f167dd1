"""Analyses of users' own experiments."""

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from rscript import rscript

import synsurp
from synsurp.cli import app
from synsurp.corpora.corpus_settings import ReadingCorpus
from synsurp.corpora.reading_times import read_mapped
from synsurp.corpora.words import KEY, word_rows
from synsurp.errors import InputError
from synsurp.simulation.nulls import simulated_p
from synsurp.stats import lme4
from synsurp.stats.formulas import parse_formula
from synsurp.stats.settings import Analysis
from synsurp.stats.significance import holm

TIMES = ROOT / "tests/inputs/times"
COLUMNS = {"reader": "Subject", "word_index": "Position", "time": "RT", "freq": "LogFreq"}
# Near a singular fit, either optimiser may stop short.
BEST_LMER = """{
  fits <- lapply(c("bobyqa", "nloptwrap"), function(optimiser) {
    lmer(f, d, REML = FALSE, control = lmerControl(optimiser, check.conv.singular = "ignore"))
  })
  fits[[which.max(sapply(fits, logLik))]]
}"""


def compare(times="clean.csv", surprisal="surprisal.csv", columns=COLUMNS, **options):
    return synsurp.compare(TIMES / times, {"m": TIMES / surprisal}, columns=columns, **options)


def overall(tables):
    return tables["ppp"].query("subset == 'all'").iloc[0]


@pytest.fixture(scope="module")
def clean():
    return overall(compare())


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    """Passages of two sentences, with every variable and its lag written out for R."""
    folder, random = tmp_path_factory.mktemp("experiment"), np.random.default_rng(0)
    words = word_rows(range(10), [["x" * n for n in random.integers(1, 9, 12)] for _ in range(10)])
    words["sentence_index"], words["position"] = np.divmod(words["word_index"], 6)
    words[["surprisal_bits", "entropy_bits", "freq", "cloze"]] = random.uniform(1, 9, (120, 4))
    words["kind"] = random.choice(["a", "b", "c"], 120)
    words["load"] = 0.02 * words["surprisal_bits"] + random.normal(0, 0.1, 120)
    words.to_csv(folder / "m.csv", index=False)
    readers = pd.DataFrame({"reader": range(8), "age": random.normal(30, 5, 8)})
    rows = readers.assign(gain=random.normal(1, 0.8, 8)).merge(words, how="cross")
    # Uniform noise, so that trimming takes no row.
    rows["time"] = np.exp(
        5 + rows["age"] / 50 + rows["gain"] * rows["load"] / 2 + random.uniform(-0.4, 0.4, 960)
    )
    rows["voltage"] = np.log(rows["time"] / 300)
    rows.drop(columns=["surprisal_bits", "entropy_bits", "cloze"]).to_csv(folder / "times.csv")
    means = rows.groupby([*KEY, "word"], as_index=False)[["time", "freq"]].mean()
    means.to_csv(folder / "means.csv")
    for name, table, unit in [
        ("times", rows, ["reader", "sentence_id"]),
        ("means", means.merge(words), ["sentence_id"]),
    ]:
        table = table.assign(length=table["word"].str.len(), surp=table["surprisal_bits"])
        lags = table.groupby(unit)[["word", "length", "freq", "surp", "cloze", "time"]].shift()
        table.join(lags.add_prefix("prev_")).query("0 < position < 5").to_csv(
            folder / f"r_{name}.csv"
        )
    return folder


@pytest.mark.parametrize(
    ("times", "options"),
    [
        ("times", {}),
        ("times", {"baseline": "length * kind + age + prev_cloze + log(prev_time)"}),
        ("times", {"baseline": "kind / freq + (1 + length | reader) + (1 | sentence_id)"}),
        ("times", {"baseline": ". + surp + (length || reader)", "predictors": "entropy_bits"}),
        ("times", {"baseline": "kind", "predictors": ["surp", "surp:kind"]}),
        ("times", {"columns": {"time": "voltage"}, "log_time": False}),
        ("times", {"rules": "paper"}),
        ("times", {"baseline": ". + (1 | reader) + (1 | word) + (1 | prev_word)"}),
        ("means", {}),
        ("means", {"rules": "paper"}),
    ],
)
def test_the_formula_as_fitted_gives_the_same_fit_in_plain_r(experiment, times, options):
    tables = synsurp.compare(experiment / f"{times}.csv", {"m": experiment / "m.csv"}, **options)
    fit = tables["fits"].query("subset == 'all'").iloc[-1]
    call = BEST_LMER if "|" in fit["formula"] else "lm(f, d)"
    response = "d$time <- d$voltage" if "columns" in options else ""
    rows, log_likelihood, *estimates = rscript(
        f"d <- read.csv('r_{times}.csv'); {response}\nf <- {fit['formula']}\nm <- {call}\n"
        "cat(format(c(nrow(d), logLik(m), coef(summary(m))[, 1:2]), digits = 12))",
        experiment,
    )
    assert fit["n"] == rows
    assert fit["loglik"] == pytest.approx(log_likelihood, abs=1e-3)
    ours = tables["coefficients"].query("subset == 'all' and model == 'm'")[["estimate", "se"]]
    assert sorted(ours.to_numpy().ravel()) == pytest.approx(sorted(estimates), abs=2e-4)


@pytest.mark.parametrize("null", [{"word_sd": 0.15}, {"slope_sd": 0.06}], ids=["places", "slopes"])
def test_noise_is_seldom_significant_where_the_published_formula_finds_it(null):
    def hits(analysis):
        return sum(simulated_p(seed, analysis, **null, readers=16) < 0.05 for seed in range(20))

    assert hits(Analysis()) <= 3 < 6 <= hits(Analysis(rules="paper"))


def test_what_only_tells_word_types_apart_is_seldom_significant():
    def hits(baseline):
        analysis = Analysis(baseline=baseline)
        sizes = {"type_sd": 0.3, "readers": 2, "sentences": 60}
        return sum(simulated_p(seed, analysis, **sizes) < 0.05 for seed in range(10))

    assert hits(".") <= 1 < 4 <= hits(". + (1 | reader) + (1 | sentence_id:word_index)")


@pytest.mark.parametrize(
    ("options", "types"),
    [
        ({}, ["word", "prev_word"]),
        ({"predictors": ["surp:length", "prev2_surp"]}, ["word", "prev2_word"]),
        ({"baseline": ". + (1 | reader)"}, []),
        ({"rules": "paper"}, []),
    ],
)
def test_tests_have_intercepts_for_the_types_under_test(experiment, options, types):
    tables = synsurp.compare(experiment / "times.csv", {"m": experiment / "m.csv"}, **options)
    formulas = tables["fits"].query("subset == 'all'")["formula"]
    found = formulas.str.findall(r"\(1 \| (\w*word)\)").tolist()
    assert found == [[], []] + [types] * (len(found) - 2)


@pytest.mark.parametrize("baseline", ["length", "length + (1 | reader) + (1 | prev_word)"])
def test_a_word_keeps_its_rows_when_nobody_has_one_for_the_word_before(
    experiment, tmp_path, baseline
):
    times = pd.read_csv(experiment / "times.csv").query("word_index != 2")
    times.assign(freq=1, prev_word=None).to_csv(tmp_path / "gaps.csv")
    tables = synsurp.compare(tmp_path / "gaps.csv", {"m": experiment / "m.csv"}, baseline=baseline)
    assert overall(tables)["n"] == len(times.query("0 < position < 5"))
    assert "(1 | prev_word)" in tables["fits"].query("subset == 'all'")["formula"].iloc[-1]


def test_a_planted_effect_is_found():
    assert simulated_p(0, Analysis(), word_sd=0.1, slope_sd=0.03, slope=0.06) < 0.001


def test_a_fit_does_not_keep_its_rows_alive_in_r():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"a": np.arange(900) % 30, "b": np.arange(900) // 30})
    rows["y"] = random.normal(size=900)
    fit = lme4.fit(rows, "y", [], [lme4.RandomEffect("a"), lme4.RandomEffect("b")])
    assert len(lme4._r().r["serialize"](fit.search, lme4._r().NULL)) < 2000


def test_holm_equals_rs(tmp_path):
    expected = rscript("cat(p.adjust(c(0.04, 0.001, 0.03, 0.5), 'holm'))", tmp_path)
    assert holm(pd.Series([0.04, 0.001, np.nan, 0.03, 0.5])).dropna().tolist() == pytest.approx(
        expected
    )


def test_a_start_is_handed_over_by_name_when_lme4_orders_the_terms_otherwise():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"reader": np.arange(3000) // 50, "item": np.arange(3000) % 25})
    rows["x"] = random.normal(size=3000)
    rows["y"] = random.normal(size=3000) + 3 * random.normal(size=25)[rows["item"]]
    rows["y"] += random.normal(size=60)[rows["reader"]] * rows["x"]
    effects = [lme4.RandomEffect("reader", True, ("x",)), lme4.RandomEffect("item")]
    pilot = lme4.fit(rows[rows["reader"] < 15], "y", ["x"], effects)
    warm, cold = (lme4.fit(rows, "y", ["x"], effects, start) for start in (pilot, None))
    assert warm.log_likelihood == pytest.approx(cold.log_likelihood, abs=0.01)
    assert list(warm.search["theta"].names) != list(pilot.search["theta"].names)


@pytest.mark.parametrize(
    "text",
    [
        "system('ls')",
        "y ~ x",
        "x; quit()",
        "a b",
        "I(x^2)",
        "x - 1",
        "(x | )",
        "x + {1}",
        "(" * 900,
        "",
    ],
)
def test_only_terms_are_allowed(text):
    with pytest.raises(ValueError, match="is no term or formula"):
        parse_formula(text)


@pytest.mark.parametrize("options", [{"predictors": "order:surp"}, {"baseline": ". + prev_order"}])
def test_a_term_over_a_missing_column_is_named(options):
    with pytest.raises(InputError, match=r"clean\.csv: .* column 'order'"):
        compare(**options)


def test_ids_that_match_in_part_are_refused():
    with pytest.raises(InputError, match=r"lacks \d+ of the 12 sentence_ids .* '\dA'"):
        compare("ids_partly_uppercase.csv")


def test_signed_times_are_all_kept_or_refused_under_a_log():
    lost = compare("residual_times.csv", log_time=False)["exclusions"].set_index("step")
    assert lost.loc["no reading time", "rows_lost"] == 0
    with pytest.raises(InputError, match="--no-log-time"):
        compare("residual_times.csv")


def test_a_point_between_thousands_is_refused():
    with pytest.raises(InputError, match="may be thousands or decimals"):
        compare("thousands_point.tsv")


def test_a_data_viewer_report_is_read():
    names = {"reader": "RECORDING_SESSION_LABEL", "word_index": "IA_ID", "word": "IA_LABEL"}
    columns = names | {"time": "IA_FIRST_RUN_DWELL_TIME"}
    theirs = read_mapped(ReadingCorpus(path=TIMES / "data_viewer_utf16.xls", columns=columns))
    ours = read_mapped(ReadingCorpus(path=TIMES / "clean.csv", columns=COLUMNS))
    pd.testing.assert_frame_equal(theirs.words, ours.words)
    assert (theirs.times["time"] == ours.times["time"])[theirs.times["time"].notna()].all()


def test_excluded_rows_are_no_duplicates():
    _, times = read_mapped(ReadingCorpus(path=TIMES / "reread.csv", exclude={"repeated": [1]}))
    assert times.loc[~times["excluded"], "time"].tolist()[:3] == [201, 202, 203]


@pytest.mark.filterwarnings("error")
def test_surprisal_that_is_linear_in_frequency_gets_no_p(tmp_path):
    rows = pd.read_csv(TIMES / "clean.csv").drop_duplicates(["sentence_id", "Position"])
    rows = rows.assign(word_index=rows["Position"] - 1, surprisal_bits=20 - 1.7 * rows["LogFreq"])
    rows.to_csv(tmp_path / "linear.csv")
    tables = compare(surprisal=tmp_path / "linear.csv")
    assert overall(tables)[["df", "p"]].isna().all()
    assert overall(tables)["cause"] == "redundant with the baseline"
    assert tables["heldout"]["p"].isna().all()


def test_a_frequency_table_with_a_header_is_read(tmp_path):
    counts = pd.read_csv(TIMES / "clean.csv")["Word"].str.strip(".,").value_counts()
    counts.to_csv(tmp_path / "plain.tsv", sep="\t", header=False)
    table = pd.DataFrame({"Spelling": counts.index, "Zipf": 1.5, "N": counts.to_numpy()})
    table.to_csv(tmp_path / "subtlex.txt", sep="\t", index=False)
    columns, names = COLUMNS | {"freq": ""}, {"word": "Spelling", "count": "N"}
    plain = compare(columns=columns, frequency=tmp_path / "plain.tsv")
    named = compare(columns=columns, frequency=tmp_path / "subtlex.txt", frequency_columns=names)
    pd.testing.assert_frame_equal(plain["ppp"], named["ppp"])
    with pytest.raises(InputError, match="--frequency-column"):
        compare(columns=columns, frequency=tmp_path / "subtlex.txt")


def test_curly_quotes_give_what_straight_ones_do(data):
    options = {"columns": {}, "frequency": data / "frequency/wikitext2.tsv"}
    straight = overall(compare("straight_times.csv", "straight_surprisal.csv", **options))
    for surprisal in ("curly_surprisal.csv", "straight_surprisal.csv"):
        curly = overall(compare("curly_times.csv", surprisal, **options))
        assert curly[["n", "delta_loglik"]].tolist() == straight[["n", "delta_loglik"]].tolist()


def test_the_command_finds_a_column_by_its_roles_name_and_accounts_for_rows(
    tmp_path, capsys, clean
):
    names = {name: role for role, name in COLUMNS.items()}
    pd.read_csv(TIMES / "clean.csv").rename(columns=names).to_csv(tmp_path / "t.csv", index=False)
    files = [str(tmp_path / "t.csv"), str(TIMES / "surprisal.csv")]
    app(["compare", *files, "--output", str(tmp_path)], standalone_mode=False)
    assert pd.read_csv(tmp_path / "ppp.csv")["delta_loglik"][0] == pytest.approx(
        clean["delta_loglik"]
    )
    assert (
        f"{clean['n']} of 992 rows are fitted. Left out: 96 first word" in capsys.readouterr().err
    )
    assert (tmp_path / "curve.png").exists()
