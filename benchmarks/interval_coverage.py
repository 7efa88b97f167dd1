"""How often a 95% interval of a contrast, or of an accuracy, holds the true value. All simulated.

An effect is the sum of normal parts: an item's, a seed's, and one for the two together. A
prediction holds where the effect is positive.
"""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr
from workloads import PUBLISHED

from synsurp.contrasts.effects import effects
from synsurp.contrasts.intervals import accuracy_interval
from synsurp.tables.writing import write_table

TRIES, AT_ONCE = 4000, 500
# In units of the SD over items.
EFFECT, SD_OF_BOTH = 1.5, 0.5
# Items, seeds, and the SD over seeds.
CASES = [(4, 1, 0), (8, 1, 0), (24, 1, 0), *((24, *each) for each in product((2, 5), (0, 0.5, 1)))]


def contrast_intervals(drawn: np.ndarray) -> pd.DataFrame:
    """From [seeds, items, tries]. Each try is a region."""
    cells = pd.MultiIndex.from_product(map(range, drawn.shape), names=["seed", "item", "region"])
    rows = cells.to_frame(index=False).astype({"item": str})
    observed = rows.assign(condition="a", value=drawn.ravel())
    return effects(observed, {"a": {"a": 1}}, "mean")[0].iloc[:-1]


def coverage(items: int, seeds: int, sd_over_seeds: float) -> dict[str, float]:
    normal = np.random.default_rng(0).normal
    drawn = (
        normal(EFFECT, 1, (1, items, TRIES))
        + normal(0, sd_over_seeds, (seeds, 1, TRIES))
        + normal(0, SD_OF_BOTH, (seeds, items, TRIES))
    )
    found = pd.concat(map(contrast_intervals, np.split(drawn, TRIES // AT_ONCE, axis=2)))
    shares = {
        f"contrast{kind}": (found[f"lower{kind}"].le(EFFECT) & found[f"upper{kind}"].ge(EFFECT))
        for kind in ["", "_for_these_seeds"][: 1 + (seeds > 1)]
    }
    accuracy = ndtr(EFFECT / np.linalg.norm([1, sd_over_seeds, SD_OF_BOTH]))
    lower, upper = np.transpose([accuracy_interval(each > 0) for each in drawn.transpose(2, 0, 1)])
    shares["accuracy"] = (lower <= accuracy) & (accuracy <= upper)
    return {name: covered.mean() for name, covered in shares.items()}


def main() -> None:
    table = pd.DataFrame(CASES, columns=["items", "seeds", "sd_over_seeds"]).assign(tries=TRIES)
    table = table.join(pd.DataFrame(coverage(*case) for case in CASES)).assign(note="simulated")
    write_table(table, PUBLISHED.parent / "interval_coverage.csv")
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
