"""How often noise is significant at .05: under two simulated nulls, and on ZuCo."""

import numpy as np
import pandas as pd
import typer
from workloads import PUBLISHED, gaze_durations, word_counts

from synsurp.simulation.nulls import simulated_p
from synsurp.stats.comparison import Comparison
from synsurp.stats.predictive_power import rows_to_fit
from synsurp.stats.settings import Analysis
from synsurp.tables.writing import write_table

CASES = {
    "simulated: words differ": {"word_sd": 0.15},
    "simulated: readers' slopes differ around zero": {"slope_sd": 0.05},
    "simulated: both, and a planted slope": {"word_sd": 0.15, "slope_sd": 0.05, "slope": 0.06},
}


def on_zuco(analysis: Analysis, tries: int) -> list[float]:
    words, found = gaze_durations().words, []
    rows, _ = rows_to_fit(gaze_durations(), word_counts(), {}, analysis)
    comparison = Comparison(rows, analysis, {})
    for seed in range(tries):
        noise = np.random.default_rng(seed).normal(size=len(words))
        comparison.models[seed] = words.assign(surprisal_bits=noise)
        found.append(comparison.test(seed)["p"])
    return found


def main(tries: int = 400, zuco_tries: int = 200, published: bool = False) -> None:
    """With `published`, that analysis is tried too. Cases with no tries stay as they are."""
    rows = []
    for analysis in [Analysis(), *[Analysis(rules="paper")] * published]:
        for case, sizes in [*CASES.items(), ("ZuCo: noise", None)]:
            count = tries // 10 if sizes and "slope" in sizes else tries
            if sizes:
                if not (found := [simulated_p(seed, analysis, **sizes) for seed in range(count)]):
                    continue
            else:
                found = on_zuco(analysis, zuco_tries)
            rows.append((analysis.usual_name, case, len(found), np.mean(np.array(found) < 0.05)))
            print(*rows[-1], sep="\t", flush=True)
    table = pd.DataFrame(rows, columns=["analysis", "case", "tries", "share_significant"])
    table = pd.concat([pd.read_csv(path := PUBLISHED.parent / "calibration.csv"), table])
    write_table(table.drop_duplicates(["analysis", "case"], keep="last"), path)


if __name__ == "__main__":
    typer.run(main)
