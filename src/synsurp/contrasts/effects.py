"""Contrasts between conditions, with their intervals."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synsurp.contrasts.fit_errors import Shifts, fit_errors
from synsurp.contrasts.intervals import Contrast, contrast_intervals, widened
from synsurp.contrasts.suites import Suite, Weights
from synsurp.stats.significance import PREDICTOR
from synsurp.tables.writing import labelled

SUMMARY = ["contrast", "region", "estimate", "lower", "upper", "n_items", "n_dropped"]
_OF_SEVERAL = ["sd_over_{}s", "lower_for_these_{}s", "upper_for_these_{}s"]
_OF_THE_FIT = ["fit_se", "fit_df"]
BY_ITEM = ["contrast", "item", "region", "estimate"]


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
    shifts: Shifts = (),
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`effects` for each scorer and suite, from a word table for each seed."""
    found = []
    for scorer, seeds in values.items():
        for suite in suites:
            observed = regions_of_seeds(suite, seeds, column)
            found.append(labelled_effects(suite, observed, scorer, unit, shifts))
    return pd.concat(each[0] for each in found), pd.concat(each[1] for each in found)


def regions_of_seeds(suite: Suite, seeds: Sequence[pd.DataFrame], column: str) -> pd.DataFrame:
    """Predicted times keep their predictors, and the number of their fit."""
    by_seed = []
    for words in seeds:
        regions = suite.by_region(words, column, *(predictors := _predictors(words)))
        by_seed.append(regions.assign(fit=words["fit"].iloc[0]) if predictors else regions)
    return of_all_seeds(by_seed)


def of_all_seeds(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(table.assign(seed=seed) for seed, table in enumerate(tables))


def labelled_effects(
    suite: Suite, observed: pd.DataFrame, scorer: Scorer, unit: str, shifts: Shifts = ()
) -> list[pd.DataFrame]:
    tables = effects(observed, suite.contrasts, suite.summary, shifts)
    return [labelled(each, unit=unit, **scorer._asdict(), suite=suite.name) for each in tables]


def effects(
    observed: pd.DataFrame, contrasts: Mapping[str, Weights], summary: str, shifts: Shifts = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each contrast by region and by item, from CELL, region, value, and perhaps seed or reader.

    Seeds are a model's subjects, and readers are people's. Their values are pooled, and an item
    with a missing one is left out. With one subject, the interval is a bootstrap over items. With
    several it is that of min F', and the bootstrap's is `_for_these_seeds` or `_for_these_readers`.
    Times that filler fits predicted come with `fit` and predictors, and `shifts` then widens it.
    """
    overall: list[tuple[Any, ...]] = []
    by_item: list[tuple[Any, ...]] = []
    # A first word has no predicted time, in any item.
    present = observed.dropna(subset="value")
    regions = sorted(present["region"].unique()) or sorted(observed["region"].unique())
    subject = "reader" if "reader" in observed else "seed"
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
        of_fit: Sequence[tuple[float, ...]] = [()] * len(names)
        if shifts:
            contrasted = _predictors_by_fit(rows, observed["fit"].unique(), cells, contrast)
            of_fit = errors = fit_errors(contrasted, shifts)
            interval = widened(interval, estimate, np.array([each.margin() for each in errors]))
        counts = len(items), len(incomplete)
        for at, region in enumerate(names):
            beside = deviation[at], *over_items[:, at], *of_fit[at]
            overall.append((name, region, estimate[at], *interval[:, at], *counts, *beside))
            by_item += [
                (name, item, region, own[at])
                for item, own in zip(items, item_estimates, strict=True)
            ]
    of_several = [each.format(subject) for each in _OF_SEVERAL]
    table = pd.DataFrame(overall, columns=[*SUMMARY, *of_several, *_OF_THE_FIT * bool(shifts)])
    if observed["subject"].nunique() < 2:
        table = table.drop(columns=of_several)
    return table, pd.DataFrame(by_item, columns=BY_ITEM)


def _predictors(table: pd.DataFrame) -> list[str]:
    return [column for column in table.columns if column.startswith(PREDICTOR)]


def _predictors_by_fit(
    rows: pd.DataFrame, fits: np.ndarray, cells: Mapping[str, Any], contrast: Contrast
) -> dict[int, np.ndarray]:
    """[predictors, regions and their summary]: each fit's part in the contrast of each."""
    levels = {"fit": fits, **cells}
    totals = np.stack([_totals(rows, levels, column) for column in _predictors(rows)], axis=1)
    totals[..., 1] = totals[..., 1].sum(0)  # a cell's mean is over the rows of all fits
    return dict(zip(fits, contrast(totals), strict=True))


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
