"""The tables of the benchmarks that examine an analysis."""

import pandas as pd

from synsurp.figures.drawing import display
from tables.cells import PUBLISHED, Rows, model_name, number

# By the rules, the one that is swapped, and whether the baseline is the usual one.
_VARIANTS = {
    ("paper", "", True): "published",
    ("paper", "frequency", True): "... with the default's frequency",
    ("paper", "random_effects", True): "... with an intercept for each word",
    ("paper", "unseen_words", True): "... with unseen words kept",
    ("paper", "last_words", True): "... with the ends of screen lines kept",
    ("paper", "trimming", True): "... trimmed on both sides",
    ("default", "", True): "default",
    ("default", "", False): "... with frequency by length in the baseline",
}


def authors_rules() -> Rows:
    fits = pd.read_csv(PUBLISHED / "zuco_rules.csv", keep_default_na=False)
    variants = fits.groupby(["rules", "swapped", fits["baseline"] == "."])
    yield "ΔLogLik on ZuCo", "rows", *map(model_name, fits["model"].unique())
    for variant, title in _VARIANTS.items():
        own = variants.get_group(variant)
        yield title, f"{own['n'].iloc[0]:,}", *(number(gain, 0) for gain in own["delta_loglik"])


def look_ahead() -> Rows:
    yield "search", "mean surprisal, bits", "ΔLogLik, default analysis"
    for search in pd.read_csv(PUBLISHED / "shipped/legal_actions.csv").itertuples():
        measures = number(search.mean_surprisal_bits, 2), number(search.delta_loglik, 1)
        yield f"`{search.legal_actions}`", *measures


def simulated_nulls() -> Rows:
    yield "simulated data", "tries", "significant"
    for case in _calibration().query("data == 'simulated'").itertuples():
        yield case.case, case.tries, _percent(case.share_significant)


def controls() -> Rows:
    table = _calibration().query("data != 'simulated'")
    cases = table["case"].unique()
    yield "corpus, analysis", "tries", *cases, "GPT-2's ΔLogLik"
    for (data, analysis), rows in table.groupby(["data", "analysis"]):
        cells = [
            f"{_percent(each.share_significant)} ({number(each.delta_loglik_95th_percentile, 0)})"
            for each in rows.set_index("case").loc[cases].itertuples()
        ]
        gain = number(rows["delta_loglik_of_gpt2"].iloc[0], 0)
        yield f"{display(data)}, {analysis}", rows["tries"].min(), *cells, gain


def equal_models() -> Rows:
    yield "corpus", "a seed is GPT-2 with", "significant by `p_for_these_seeds`", "by `p`"
    for case in pd.read_csv(PUBLISHED / "seed_calibration.csv").itertuples():
        shares = case.share_by_p_for_these_seeds, case.share_by_p
        yield display(case.data), case.case, *map(_percent, shares)


def interval_coverage() -> Rows:
    yield "items", "seeds", "SD over seeds", "contrast", "... `_for_these_seeds`", "accuracy"
    for case in pd.read_csv(PUBLISHED / "interval_coverage.csv").itertuples():
        shares = case.contrast, case.contrast_for_these_seeds, case.accuracy
        spread = f"{case.sd_over_seeds:g}" if case.seeds > 1 else ""
        yield case.items, case.seeds, spread, *("" if pd.isna(s) else _percent(s) for s in shares)


def reader_coverage() -> Rows:
    yield "times", "design", "readers", "over items and readers", "`_for_these_readers`"
    for case in pd.read_csv(PUBLISHED / "reader_coverage.csv").itertuples():
        yield (
            case.data.replace("NPZ", "NP/Z"),
            case.design,
            case.readers,
            f"{_percent(case.covered)} ({case.width_ms:.0f})",
            f"{_percent(case.covered_for_these_readers)} ({case.width_ms_for_these_readers:.0f})",
        )


def _calibration() -> pd.DataFrame:
    return pd.read_csv(PUBLISHED / "calibration.csv")


def _percent(share: float) -> str:
    return f"{share:.1%}"
