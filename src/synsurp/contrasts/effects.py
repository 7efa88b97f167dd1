"""Contrasts between conditions and the accuracy of predictions, with their intervals."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synsurp.contrasts.intervals import accuracy_interval, contrast_intervals, widened
from synsurp.contrasts.predictions import Reference
from synsurp.contrasts.suites import Suite, Weights
from synsurp.stats.significance import FIT_MARGIN
from synsurp.tables.writing import labelled

SUMMARY = ["contrast", "region", "estimate", "lower", "upper", "n_items", "n_dropped"]
_OF_SEVERAL = ["sd_over_{}s", "lower_for_these_{}s", "upper_for_these_{}s"]
BY_ITEM = ["contrast", "item", "region", "estimate"]
ACCURACY = ["prediction", "accuracy", "lower", "upper", "n_items"]


class Scorer(NamedTuple):
    """Whose values they are. Seeds are pooled."""

    model: str
    beam: int = 0
    forced: bool = False


def contrast_tables(
    suites: Sequence[Suite],
    values: Mapping[Scorer, Sequence[pd.DataFrame]],
    column: str,
    unit: str,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`effects` for each scorer and suite, from a word table for each seed."""
    found = []
    for scorer, seeds in values.items():
        for suite in suites:
            by_seed = [suite.by_region(each, column, *_margins_in(each)) for each in seeds]
            found.append(labelled_effects(suite, of_all_seeds(by_seed), scorer, unit))
    return pd.concat(each[0] for each in found), pd.concat(each[1] for each in found)


def of_all_seeds(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(table.assign(seed=seed) for seed, table in enumerate(tables))


def labelled_effects(
    suite: Suite, observed: pd.DataFrame, scorer: Scorer, unit: str
) -> list[pd.DataFrame]:
    tables = effects(observed, suite.contrasts, suite.summary)
    return [labelled(each, unit=unit, **scorer._asdict(), suite=suite.name) for each in tables]


def effects(
    observed: pd.DataFrame, contrasts: Mapping[str, Weights], summary: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each contrast by region and by item, from CELL, region, value, and perhaps seed or reader.

    Seeds are a model's subjects, and readers are people's. Their values are pooled, and an item
    with a missing one is left out. With one subject, the interval is a bootstrap over items. With
    several it is that of min F', and the bootstrap's is `_for_these_seeds` or `_for_these_readers`.
    Columns of FIT_MARGIN widen it by `fit_margin`.
    """
    overall: list[tuple[Any, ...]] = []
    by_item: list[tuple[Any, ...]] = []
    # A first word has no predicted time, in any item.
    present = observed.dropna(subset="value")
    regions = sorted(present["region"].unique()) or sorted(observed["region"].unique())
    subject, margins = "reader" if "reader" in observed else "seed", _margins_in(observed)
    observed = observed.assign(subject=observed.get(subject, 0))[observed["region"].isin(regions)]
    names = [*map(str, regions), summary]
    for name, weights in contrasts.items():
        rows = observed[observed["condition"].isin(list(weights))]
        incomplete = set(rows.loc[rows["value"].isna(), "item"])
        rows = rows[~rows["item"].isin(incomplete)]
        items = sorted(set(rows["item"]), key=lambda item: (len(item), item))
        cells = {"condition": list(weights), "region": regions}
        of_items = _totals(rows, {"item": items} | cells)
        of_subjects = _totals(rows, {"subject": rows["subject"].unique()} | cells)
        contrast = partial(_weighted, weights=list(weights.values()), summary=summary)
        estimate, item_estimates = contrast(of_items.sum(0)), contrast(of_items)
        interval, deviation, over_items = contrast_intervals(contrast, of_items, of_subjects)
        margin = np.zeros_like(estimate)
        if margins:
            # Seeds are fitted to the same readings, so their fits' errors do not average out.
            moved = [contrast(_totals(rows, cells, column)) for column in margins]
            interval = widened(interval, estimate, margin := np.linalg.norm(moved, axis=0))
        counts = len(items), len(incomplete)
        for at, region in enumerate(names):
            beside = deviation[at], *over_items[:, at], margin[at]
            overall.append((name, region, estimate[at], *interval[:, at], *counts, *beside))
            by_item += [
                (name, item, region, own[at])
                for item, own in zip(items, item_estimates, strict=True)
            ]
    of_several = [each.format(subject) for each in _OF_SEVERAL]
    table = pd.DataFrame(overall, columns=[*SUMMARY, *of_several, "fit_margin"])
    shown = SUMMARY + of_several * (observed["subject"].nunique() > 1)
    return table[shown + ["fit_margin"] * bool(margins)], pd.DataFrame(by_item, columns=BY_ITEM)


def accuracies(suite: Suite, seeds: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The share of items in which each prediction holds, from each seed's bits by region."""
    rows, lookups = [], list(map(_Lookup, seeds))
    for prediction in suite.predictions:
        held = np.array([prediction.holds(lookup) for lookup in lookups])  # [seeds, items]
        rows.append((prediction.text, held.mean(), *accuracy_interval(held), held.shape[1]))
    return pd.DataFrame(rows, columns=ACCURACY)


def correlations(by_item: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r over items between each model's effects and readers', with Fisher's interval."""
    key, is_human = ["suite", "contrast", "region"], by_item["model"] == "human"
    both = by_item[~is_human].merge(
        by_item.loc[is_human, [*key, "item", "estimate"]], on=[*key, "item"]
    )
    rows = []
    for labels, pairs in both.dropna().groupby(["unit", "model", "beam", *key], sort=False):
        values = pairs[["estimate_x", "estimate_y"]]
        r = values.corr().iloc[0, 1] if (values.std() > 1e-9).all() else np.nan
        reach = 1.96 / np.sqrt(len(pairs) - 3) if len(pairs) > 3 else np.nan
        interval = np.tanh(np.arctanh(np.clip(r, -0.999999, 0.999999)) + np.array([-reach, reach]))
        rows.append((*labels, r, *interval, len(pairs)))
    return pd.DataFrame(
        rows, columns=["unit", "model", "beam", *key, "r", "lower", "upper", "n_items"]
    )


class _Lookup:
    def __init__(self, by_region: pd.DataFrame) -> None:
        self.values = by_region.pivot(index="item", columns=["condition", "region"], values="value")

    def __call__(self, reference: Reference) -> np.ndarray:
        region, condition = reference
        own = self.values[condition]
        return np.asarray(own.sum(axis=1) if region is None else own[region])


def _margins_in(table: pd.DataFrame) -> list[str]:
    return [column for column in table.columns if column.startswith(FIT_MARGIN)]


def _totals(rows: pd.DataFrame, levels: Mapping[str, Any], column: str = "value") -> np.ndarray:
    """[a dimension for each column of `levels`, sum and count]"""
    totals = np.zeros((*map(len, levels.values()), 2))
    cell = tuple(pd.Index(own).get_indexer(rows[name]) for name, own in levels.items())
    np.add.at(totals, cell, np.column_stack([rows[column], np.ones(len(rows))]))
    return totals


def _weighted(totals: np.ndarray, weights: list[float], summary: str) -> np.ndarray:
    """[..., condition, region, sum and count] -> [..., regions and their summary]"""
    with np.errstate(invalid="ignore"):
        means = totals[..., 0] / totals[..., 1]
    by_region = (means * np.array(weights)[:, None]).sum(-2)
    overall = by_region.mean(-1) if summary == "mean" else by_region.sum(-1)
    return np.concatenate([by_region, overall[..., None]], axis=-1)
