"""How often the 95% interval of readers' own effect holds the true one, in small experiments.

A real try draws some of the SAP Benchmark's readers, and the truth is the effect in all of them.
Those tries share their items, which flatters both intervals. A simulated try draws items too.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from workloads import PUBLISHED

from synsurp.contrasts.designs import GARDEN_PATH_EFFECT
from synsurp.contrasts.effects import effects
from synsurp.corpora.sap import read_garden_path_times
from synsurp.tables.writing import write_table

TRIES, REAL_READERS = 1000, (12, 24, 96)
# Simulated, with SDs in ms of about the size that SAP's NP/Z times have.
READERS, ITEMS, SD_OF_A_READING = 24, 24, 200
SD_OF_SPEED, SD_OF_EFFECT = {"reader": 170, "item": 40}, {"reader": 135, "item": 27}
DESIGNS = {
    "Latin square": "(reader + item) % 2 == ambiguous",
    "each reads everything": "reader >= 0",
    "one condition each": "reader % 2 == ambiguous",
}


def real_tries(readings: pd.DataFrame, readers: int) -> Iterator[pd.DataFrame]:
    random, rows_of = np.random.default_rng(0), list(readings.groupby("reader").indices.values())
    for _ in range(TRIES):
        drawn = random.choice(len(rows_of), readers, replace=False)
        yield readings.iloc[np.concatenate([rows_of[reader] for reader in drawn])]


def simulated_tries(design: str) -> Iterator[pd.DataFrame]:
    """The true effect is 0."""
    normal, cells = np.random.default_rng(0).normal, product(range(READERS), range(ITEMS), (0, 1))
    rows = pd.DataFrame(cells, columns=["reader", "item", "ambiguous"]).query(DESIGNS[design])
    condition = np.where(rows["ambiguous"], "ambiguous", "unambiguous")
    for _ in range(TRIES):
        time = normal(0, SD_OF_A_READING, len(rows))
        for unit, count in ("reader", READERS), ("item", ITEMS):
            speed, own = normal(0, [SD_OF_SPEED[unit], SD_OF_EFFECT[unit]], (count, 2))[
                rows[unit]
            ].T
            time += speed + own * (rows["ambiguous"].to_numpy() - 0.5)
        yield rows.astype({"item": str}).assign(condition=condition, region=0, value=time)


def effect(readings: pd.DataFrame) -> pd.Series:
    """Over all regions."""
    return effects(readings, GARDEN_PATH_EFFECT, "mean")[0].iloc[-1]


def coverage(tries: Iterator[pd.DataFrame], truth: float) -> dict[str, float]:
    found, outcome = pd.DataFrame(map(effect, tries)), {"tries": TRIES, "effect_ms": truth}
    for kind in "", "_for_these_readers":
        lower, upper = found[f"lower{kind}"], found[f"upper{kind}"]
        outcome[f"covered{kind}"] = ((lower <= truth) & (truth <= upper)).mean()
        outcome[f"width_ms{kind}"] = (upper - lower).median()
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path, help="SAP's ClassicGardenPathSet.csv, or part of it")
    real = [
        {"data": f"SAP {name}", "design": "Latin square", "readers": readers}
        | coverage(real_tries(readings, readers), effect(readings)["estimate"])
        for name, readings in read_garden_path_times(parser.parse_args().times).groupby("suite")
        for readers in REAL_READERS
    ]
    simulated = [
        {"data": "simulated", "design": design, "readers": READERS}
        | coverage(simulated_tries(design), 0)
        for design in DESIGNS
    ]
    write_table(table := pd.DataFrame(real + simulated), PUBLISHED.parent / "reader_coverage.csv")
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
