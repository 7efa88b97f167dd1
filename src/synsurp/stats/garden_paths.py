"""Study 2: garden-path effects, ambiguous minus unambiguous, with intervals over items."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from synsurp.corpora.garden_paths import REGIONS
from synsurp.corpora.words import KEY
from synsurp.tables.writing import labelled

RESAMPLES = 10_000
_REGION_NAMES = [*map(str, range(REGIONS)), "mean"]
PAIR = ["construction", "item"]
SUMMARY_COLUMNS = ["construction", "region", "gpe", "lower", "upper", "n_items", "n_dropped"]
ITEM_COLUMNS = [*PAIR, "region", "gpe"]

Condition = tuple[str, int, bool]  # model, word beam, and whether parses are forced


def at_regions(items: pd.DataFrame, words: pd.DataFrame, column: str) -> pd.DataFrame:
    """Observations (PAIR, ambiguous, region, value) from one value for each word."""
    regions = items.merge(pd.DataFrame({"region": range(REGIONS)}), how="cross")
    regions["word_index"] = regions["disambiguating"] + regions["region"]
    values = words[[*KEY, column]].rename(columns={column: "value"})
    return regions.merge(values, on=KEY, how="left")[[*PAIR, "ambiguous", "region", "value"]]


def effect_tables(observations: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Effects by construction and region, and by item too. Region `mean` averages the regions.

    Observations of several seeds or readers are pooled. A pair with a missing value is left out.
    """
    summary, by_item = [], []
    for construction, rows in observations.groupby("construction"):
        incomplete = rows.loc[rows["value"].isna(), "item"].unique()
        rows = rows[~rows["item"].isin(incomplete)]
        items = sorted(rows["item"].unique(), key=lambda item: (len(item), item))
        cells = pd.MultiIndex.from_product([items, [True, False], range(REGIONS)])
        totals = rows.groupby(["item", "ambiguous", "region"])["value"].agg(["sum", "count"])
        # [items, ambiguous and unambiguous, region, sum and count]
        totals = totals.reindex(cells, fill_value=0).to_numpy(float).reshape(-1, 2, REGIONS, 2)
        count = len(items)
        chances = np.full(count, 1 / count) if count else [1.0]
        times_drawn = np.random.default_rng(0).multinomial(count, chances, RESAMPLES)[:, :count]
        resampled = _effects(np.tensordot(times_drawn, totals, axes=1))
        lower, upper = np.percentile(resampled, [2.5, 97.5], axis=0)
        estimates = zip(_effects(totals.sum(0)), lower, upper, _effects(totals).T, strict=True)
        for region, (*estimate, of_items) in zip(_REGION_NAMES, estimates, strict=True):
            summary.append((construction, region, *estimate, count, len(incomplete)))
            by_item += [
                (construction, item, region, gpe) for item, gpe in zip(items, of_items, strict=True)
            ]
    return (
        pd.DataFrame(summary, columns=SUMMARY_COLUMNS),
        pd.DataFrame(by_item, columns=ITEM_COLUMNS),
    )


def sweep_tables(
    observations: Iterable[tuple[Condition, pd.DataFrame]], unit: str
) -> list[pd.DataFrame]:
    """`effect_tables` for each condition, pooling its seeds."""
    pooled = defaultdict(list)
    for condition, rows in observations:
        pooled[condition].append(rows)
    tables = [
        [
            labelled(table, unit=unit, model=model, beam=beam, forced=forced)
            for table in effect_tables(pd.concat(seeds))
        ]
        for (model, beam, forced), seeds in pooled.items()
    ]
    return [pd.concat(parts) for parts in zip(*tables, strict=True)]


def _effects(totals: np.ndarray) -> np.ndarray:
    """[..., condition, region, sum and count] -> [..., regions and their mean]"""
    with np.errstate(invalid="ignore"):
        means = totals[..., 0] / totals[..., 1]
    effects = means[..., 0, :] - means[..., 1, :]
    return np.concatenate([effects, effects.mean(-1, keepdims=True)], axis=-1)
