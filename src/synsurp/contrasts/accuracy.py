"""How often a suite's predictions hold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from synsurp.contrasts.intervals import accuracy_interval
from synsurp.contrasts.predictions import Reference
from synsurp.contrasts.suites import Suite

ACCURACY = ["prediction", "accuracy", "lower", "upper", "n_items"]


def accuracies(suite: Suite, seeds: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The share of items in which each prediction holds, from each seed's bits by region."""
    rows, lookups = [], list(map(_Lookup, seeds))
    for prediction in suite.predictions:
        held = np.array([prediction.holds(lookup) for lookup in lookups])  # [seeds, items]
        rows.append((prediction.text, held.mean(), *accuracy_interval(held), held.shape[1]))
    return pd.DataFrame(rows, columns=ACCURACY)


class _Lookup:
    def __init__(self, by_region: pd.DataFrame) -> None:
        self.values = by_region.pivot(index="item", columns=["condition", "region"], values="value")

    def __call__(self, reference: Reference) -> np.ndarray:
        region, condition = reference
        own = self.values[condition]
        return np.asarray(own.sum(axis=1) if region is None else own[region])
