"""How often each analysis finds an effect of meaningless surprisal, at .05."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import typer
from workloads import GPT2, PUBLISHED, inputs, reading_times, replace_rows, surprisal, word_counts

from synsurp.simulation.nulls import simulated_p
from synsurp.stats.comparison import Comparison
from synsurp.stats.predictive_power import rows_to_fit
from synsurp.stats.settings import Analysis

TABLE = PUBLISHED.parent / "calibration.csv"
SIMULATIONS: dict[str, dict[str, Any]] = {
    "places differ": {"word_sd": 0.15},
    "word types differ": {"type_sd": 0.15},
    "readers' slopes differ around zero": {"slope_sd": 0.05},
    "all three, with a planted effect": {
        "word_sd": 0.15,
        "type_sd": 0.15,
        "slope_sd": 0.05,
        "slope": 0.1,
    },
    "12 readers, whose slopes for both predictors differ": {
        "readers": 12,
        "slope_sd": 0.05,
        "spillover_slope_sd": 0.05,
    },
}
Tries = Iterator[tuple[str, pd.DataFrame]]  # a case, and a test for each try


def simulated(tries: int) -> Tries:
    for case, sizes in SIMULATIONS.items():
        p = [simulated_p(seed, Analysis(), **sizes) for seed in range(tries)]
        yield case, pd.DataFrame({"p": p, "delta_loglik": np.nan, "of_gpt2": np.nan})


def controls(real: pd.DataFrame, seed: int) -> dict[str, np.ndarray]:
    """Values for each word of a text, which say nothing of how predictable it is."""
    random = np.random.default_rng(seed)
    noise = random.normal(size=len(real))
    # Far enough that no word meets its own passage. It keeps surprisal's skew and autocorrelation.
    shift = random.integers(len(real) // 8, len(real) - len(real) // 8)
    return {
        "noise for each place": noise,
        "surprisal of other places": np.roll(real["surprisal_bits"], shift),
        "noise for each word type": noise[pd.factorize(real["word"])[0]],
    }


def on_corpus(dataset: str, name: str, tries: int) -> Tries:
    analysis, real = inputs().config.analysis_of(dataset, name), surprisal(GPT2, dataset)
    rows, _ = rows_to_fit(reading_times(dataset), word_counts(), {}, analysis)
    comparison, tests = Comparison(rows, analysis, {GPT2: real}), defaultdict(list)
    of_gpt2, _ = comparison.gain(GPT2)  # for scale
    for seed in range(tries):
        for case, values in controls(real, seed).items():
            comparison.models[case, seed] = real.assign(surprisal_bits=values)
            tests[case].append(comparison.test((case, seed)))
    yield from (
        (case, pd.DataFrame(found).assign(of_gpt2=of_gpt2)) for case, found in tests.items()
    )


def main(
    data: list[str] = typer.Option([], help="simulated, or a corpus. By default, all."),
    analysis: list[str] = typer.Option([], help="As the study names it. By default, all."),
    tries: int = 200,
) -> None:
    """Rows that are not tried again stay in the table."""
    runs = [("simulated", "default"), *inputs().config.study1.runs()]
    chosen = [run for run in runs if run[0] in (data or run) and run[1] in (analysis or run)]
    if unknown := {*data, *analysis}.difference(*chosen):
        raise typer.BadParameter(f"no run has {min(unknown)}; there are {runs}")
    for dataset, name in chosen:
        cases = simulated(tries) if dataset == "simulated" else on_corpus(dataset, name, tries)
        for case, tests in cases:
            row = {
                "data": dataset,
                "analysis": name,
                "case": case,
                "tries": len(tests),
                "share_significant": (tests["p"] < 0.05).mean(),
                "delta_loglik_95th_percentile": round(tests["delta_loglik"].quantile(0.95), 2),
                "delta_loglik_of_gpt2": round(tests["of_gpt2"].iloc[0], 2),
            }
            print(*row.values(), sep="\t", flush=True)
            replace_rows(TABLE, pd.DataFrame([row]), key=["data", "analysis", "case"])


if __name__ == "__main__":
    typer.run(main)
