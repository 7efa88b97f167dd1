"""How often the held-out test tells apart models that are equally good, at .05.

Each stand-in seed is GPT-2's surprisal with noise of its own, and each model has two.
"""

from itertools import product

import pandas as pd
import typer
from calibration import controls
from workloads import GPT2, PUBLISHED, inputs, reading_times, replace_rows, surprisal, word_counts

from synsurp.stats.comparison import Comparison
from synsurp.stats.held_out import held_out_tables
from synsurp.stats.predictive_power import rows_to_fit, with_means_of_seeds
from synsurp.stats.surprisal_files import Run

TABLE = PUBLISHED.parent / "seed_calibration.csv"
NOISE = 0.4  # of the SD of surprisal
CASES = ("noise for each place", "noise for each word type")


def equal_models(dataset: str, case: str, models: int) -> pd.DataFrame:
    """The held-out tests between all pairs of them."""
    analysis, real = inputs().config.analysis_of(dataset, "default"), surprisal(GPT2, dataset)
    analysis, bits = analysis.model_copy(update={"permutations": 2000}), real["surprisal_bits"]
    runs = {
        Run(str(model), seed): real.assign(
            surprisal_bits=bits + NOISE * bits.std() * controls(real, draw)[case]
        )
        for draw, (model, seed) in enumerate(product(range(models), (1, 2)))
    }
    rows, _ = rows_to_fit(reading_times(dataset), word_counts(), {}, analysis)
    means, tables = with_means_of_seeds(runs, analysis)
    return held_out_tables(Comparison(rows, analysis, tables), means, list(runs))["heldout_pairs"]


def main(
    data: list[str] = typer.Option([], help="A corpus. By default, all."), models: int = 100
) -> None:
    """Rows that are not tried again stay in the table."""
    for dataset, case in product(data or inputs().config.study1.corpora, CASES):
        tests = equal_models(dataset, case, models)
        shares = (tests[["p_for_these_seeds", "p"]] < 0.05).mean().round(4).add_prefix("share_by_")
        row = {"data": dataset, "case": case, "models": models, **shares}
        print(*row.values(), sep="\t", flush=True)
        replace_rows(TABLE, pd.DataFrame([row]), key=["data", "case"])


if __name__ == "__main__":
    typer.run(main)
