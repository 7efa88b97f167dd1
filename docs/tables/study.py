"""The tables of results.md that come from a published study."""

from pathlib import Path

import pandas as pd
from scipy.stats import kendalltau

from synsurp.contrasts.syntaxgym import averaged_suites
from synsurp.figures.drawing import display
from synsurp.figures.nested import statistic_behind_p
from synsurp.stats.published import NESTED_TESTS, RANKING
from synsurp.stats.significance import holm
from tables.cells import PUBLISHED, Rows, number, p_value, span

TABLES = PUBLISHED / "open-medium/tables"
ALPHA = 0.05
ANALYSES = ("published", "default")
# A model, and the one that it is set against: the paper's pairs, and what parses add to GPT-2.
PAIRS = [
    *NESTED_TESTS.query("subset == 'all'")[["added", "base"]].to_numpy(),
    ("rnng-gpt2", "gpt2"),
]


def read(name: str, folder: Path = TABLES, /, **chosen: object) -> pd.DataFrame:
    table = pd.read_csv(folder / f"{name}.csv")
    for column, value in chosen.items():
        table = table[table[column] == value]
    return table


def over_seeds(values: pd.Series, digits: int) -> str:
    """The mean, and with several seeds their SD."""
    spread = f" ± {number(values.std(), digits)}" if values.count() > 1 else ""
    return number(values.mean(), digits) + spread


def effect_with_interval(row: pd.Series) -> str:
    mean, lower, upper = (number(row[name], 2) for name in ("gpe", "lower", "upper"))
    return f"{mean} ({lower}, {upper})"


def percent_correct(model: str, folder: Path = TABLES) -> pd.DataFrame:
    """On SyntaxGym: [seeds, suites]."""
    predictions = read("predictions_by_seed", folder, model=model)
    return 100 * predictions.groupby("seed").apply(averaged_suites)


def models() -> Rows:
    yield "model", "parameters", "development loss", "test perplexity", "test F1", "SyntaxGym"
    trained = read("models")
    for model in read("predictions_by_seed")["model"].unique():
        seeds = trained[trained["model"] == model]
        measures = {"development_loss": 3, "perplexity_without_ends": 0, "bracket_f1": 1}
        cells = [over_seeds(seeds[name], digits) for name, digits in measures.items()]
        size = f"{seeds['parameters'].iloc[0] / 1e6:.1f}M" if len(seeds) else ""
        accuracy = percent_correct(model).mean(axis=1)
        yield display(model), size, *cells, over_seeds(accuracy, 1)


def gains() -> Rows:
    fits = read("ppp", subset="all")
    runs = fits.groupby(["dataset", "analysis"], sort=False)
    yield (
        "ΔLogLik",
        *(display(name) + f", {how}" * (how != "default") for (name, how), _ in runs),
    )
    yield "rows", *(f"{own['n'].iloc[0]:,}" for _, own in runs)
    for model in fits["model"].unique():
        yield display(model), *(_gain(own[own["model"] == model]) for _, own in runs)


def _gain(seeds: pd.DataFrame) -> str:
    return "redundant" if seeds["df"].isna().all() else over_seeds(seeds["delta_loglik"], 0)


def rankings() -> Rows:
    yield "on ZuCo", "best first", "Kendall's τ with theirs"
    yield "Yoshida, Sugimoto & Oseki", ", ".join(map(display, RANKING)), ""
    for analysis in ANALYSES:
        fits = read("ppp", dataset="zuco", analysis=analysis, subset="all")
        gain = fits.groupby("model")["delta_loglik"].mean()[list(RANKING)]
        agreement = kendalltau(range(len(RANKING)), -gain).statistic
        order = gain.sort_values(ascending=False).index
        yield f"{analysis} analysis", ", ".join(map(display, order)), number(agreement, 2)


def findings() -> Rows:
    yield "B over A", "their χ²", *(cell for name in ANALYSES for cell in (name, "who adds"))
    ours = [_both_directions(analysis) for analysis in ANALYSES]
    for test in NESTED_TESTS.itertuples():
        cells = []
        for tests in ours:
            forward = tests.loc[test.subset, test.base, test.added]
            reverse = tests.loc[test.subset, test.added, test.base]
            verdict = [["neither", "A"], ["**B**", "both"]][forward["adds"]][reverse["adds"]]
            cells += [f"{forward['statistic']:.1f} ({reverse['statistic']:.1f})", verdict]
        sentences = f", {test.subset} sentences" * (test.subset != "all")
        title = f"{display(test.added)} over {display(test.base)}{sentences}"
        yield title, number(test.published_chi_square, 1), *cells


def _both_directions(analysis: str) -> pd.DataFrame:
    """The paper's tests and their reverses. It corrects for none; the default does for all."""
    keys = ["subset", "base", "added"]
    reverses = NESTED_TESTS.rename(columns={"base": "added", "added": "base"})
    wanted = pd.concat([NESTED_TESTS[keys], reverses[keys]])
    tests = wanted.merge(read("nested", dataset="zuco", analysis=analysis)).set_index(keys)
    p = tests["p"] if analysis == "published" else holm(tests["p"])
    adds = (p <= ALPHA) & (tests["sign"] == "positive")
    return tests.assign(statistic=statistic_behind_p(tests), adds=adds.astype(int))


def held_out_differences() -> Rows:
    tests = read("heldout_pairs", analysis="default")
    yield "", *map(display, tests["dataset"].unique())
    for model, against in PAIRS:
        pair, cells = tests[tests[["model", "against"]].isin([model, against]).all(axis=1)], []
        for test in pair.itertuples():
            sign = 1 if test.model == model else -1
            difference = number(sign * 1000 * test.delta_loglik_per_token, 2)
            marked = f"**{difference}**" if test.p_holm <= ALPHA else difference
            cells.append(f"{marked} [{number(1000 * test.detectable, 2)}]")
        yield f"{display(model)} − {display(against)}", *cells


def garden_paths() -> Rows:
    effects = read("gpe", unit="bits", region="mean")
    shown = effects[effects["beam"].isin([0, 1, 2, 5, 50, 1000])]
    yield "model", "word beam", *map(display, effects["construction"].unique())
    for model, own in shown.groupby("model", sort=False):
        for (forced, beam), rows in own.groupby(["forced", "beam"]):
            cells = (effect_with_interval(row) for _, row in rows.iterrows())
            yield display(model), f"{beam or ''}{', forced' * bool(forced)}", *cells


def _verdicts(tests: pd.DataFrame) -> Rows:
    yield "model", "", "difference in bits", "Holm p", "detectable", "verdict"
    for _, test in tests.iterrows():
        direction = "larger" if test["gpe"] > 0 else "smaller"
        yield (
            display(test["model"]),
            display(test["construction"]),
            effect_with_interval(test),
            p_value(test["p_holm"]),
            number(test["detectable"], 2),
            direction if test["p_holm"] <= ALPHA else "no difference found",
        )


def narrow_beams() -> Rows:
    return _verdicts(read("gpe_differences", unit="bits", comparison="narrow"))


def narrow_word_beams() -> Rows:
    return _verdicts(read("gpe_differences", unit="bits", comparison="narrow at one action beam"))


def forced_parses() -> Rows:
    return _verdicts(read("gpe_differences", unit="bits", comparison="forced"))


def through_fillers() -> Rows:
    """Ranges over the beams, of means over seeds."""
    effects = read("gpe", unit="ms", region="mean")
    gain = read("filler_fit").groupby(["model", "beam"])["delta_loglik"].mean()
    constructions = effects["construction"].unique()
    yield "stand-in fillers", *(f"{display(name)}, ms" for name in constructions), "filler ΔLogLik"
    for (model, forced), own in effects.groupby(["model", "forced"], sort=False):
        cells = [span(own.loc[own["construction"] == name, "gpe"], 1) for name in constructions]
        fit = span(gain[model], 0) if model in gain.index and not forced else ""
        yield display(model) + ", forced" * bool(forced), *cells, fit
