"""Linear mixed models, fitted by lme4 through rpy2.

Columns cross into R as numbers under made-up names, so no user's text ever reaches a formula.
"""

import os
import sys
from collections.abc import Collection, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synsurp.errors import InputError
from synsurp.stats.variances import Effect, find_optimum

_PILOT_ROWS, _PILOT_LEVELS = 200_000, 200  # beyond these, a pilot fit pays for itself
# From its small first heap, R would spend a third of its time collecting garbage.
_R_OPTIONS: Any = ("rpy2", "--quiet", "--no-save", "--min-vsize=400M", "--min-nsize=5M")
_ONE = "(Intercept)"
_REDUNDANT = 1e-6  # the share of a column's variance that earlier ones leave, as rounding would

type Variances = dict[tuple[str, str | None], float]  # by group and slope, over the residual one


class RandomEffect(NamedTuple):
    group: str
    intercept: bool = True
    slopes: tuple[str, ...] = ()


class Mode(NamedTuple):
    """A random intercept or slope, as fitted."""

    group: str
    slope: str | None
    by_level: pd.Series


class Fit(NamedTuple):
    log_likelihood: float
    intercept: float
    intercept_error: float
    slopes: pd.Series  # by predictor; NaN for one that earlier ones make redundant
    errors: pd.Series  # their standard errors
    sigma: float  # the residual standard deviation
    modes: list[Mode]
    relative_covariance: np.ndarray  # [modes, modes], over the residual variance
    singular: bool
    warnings: str  # empty if the optimiser converged and lme4 had no complaint
    search: Any  # what a similar fit can start from

    def predict(self, rows: pd.DataFrame, groups: Collection[str] = ()) -> np.ndarray:
        """From the fixed effects, plus the random ones of `groups`; an unseen level is at zero."""
        fitted = self.intercept + rows[self.slopes.index].to_numpy() @ self.slopes.fillna(0)
        for group, slope, by_level in self.modes:
            if group in groups:
                fitted += rows[group].map(by_level).fillna(0).to_numpy() * rows.get(slope, 1)
        return np.asarray(fitted)

    def loadings(self, rows: pd.DataFrame, group: str) -> np.ndarray:
        """[effects, rows]: the group's random effects as independent ones, in residual SDs."""
        own = np.array([mode.group == group for mode in self.modes])
        slopes = [mode.slope for mode in self.modes if mode.group == group]
        values = np.array([rows[slope] if slope else np.ones(len(rows)) for slope in slopes])
        covariance = self.relative_covariance[own][:, own]  # it may be singular
        variances, axes = np.linalg.eigh(covariance)
        return (axes * np.sqrt(variances.clip(0))).T @ values

    def relative_variances(self) -> Variances:
        names = [(mode.group, mode.slope) for mode in self.modes]
        return dict(zip(names, self.relative_covariance.diagonal(), strict=True))


@cache
def _r() -> Any:
    """R, with lme4.R loaded."""
    if (beside := Path(sys.base_prefix, "lib", "R")).is_dir():
        os.environ["R_HOME"] = str(beside)  # rpy2 looks on PATH, which needs activation
    os.environ.setdefault("RPY2_CFFI_MODE", "ABI")  # the mode that needs no compiled extension
    try:
        from rpy2.rinterface_lib import embedded

        if not embedded.isinitialized():
            embedded.set_initoptions(_R_OPTIONS)
        robjects = import_module("rpy2.robjects")  # which starts R

        robjects.r(Path(__file__).with_suffix(".R").read_text())
    except Exception as error:  # each layer down to R itself has exceptions of its own
        raise InputError(
            f"statistics need R, lme4 and rpy2, as `make env` installs them: {error}"
        ) from None
    return robjects


def versions() -> dict[str, str]:
    found = _r().r["versions"]()
    return dict(zip(found.names, found, strict=True))


def fit(
    rows: pd.DataFrame,
    response: str,
    predictors: Sequence[str],
    random: Sequence[RandomEffect],
    start: Fit | None = None,
    guesses: Variances | None = None,
) -> Fit:
    """Fit by maximum likelihood; with no random effect, that is least squares.

    `start` is an earlier fit with the same random effects, on much the same data. `guesses` only
    speed the search for uncorrelated variances.
    """
    r, guesses = _r(), guesses or {}
    groups = {effect.group: pd.factorize(rows[effect.group]) for effect in random}
    if single := [group for group, (_, levels) in groups.items() if len(levels) < 2]:
        raise InputError(f"a mixed model needs more than one {single[0].strip('()')}")
    kept = _estimable(rows, predictors)
    numeric = dict.fromkeys([response, *kept, *(each for e in random for each in e.slopes)])
    # A column keeps its name when another is redundant, so that `start` still applies.
    name = {column: f"v{n}" for n, column in enumerate([*groups, *rows.columns.drop(groups)])}
    values = {column: rows[column].to_numpy(float, copy=True) for column in numeric}
    optimum = None
    if random and all(effect.intercept + len(effect.slopes) == 1 for effect in random):
        effects = [
            Effect(groups[group][0], values[slope] if slope else None, guesses.get((group, slope)))
            for group, _, slopes in random
            for slope in slopes or [None]
        ]
        optimum = find_optimum(values[response], rows[kept].to_numpy(), effects)
    if not (optimum or start) and len(groups) > 1 and len(rows) > _PILOT_ROWS:
        level, levels = groups[random[0].group]
        if len(levels) > _PILOT_LEVELS:  # a tenth of the readers gives a cheap start
            start = fit(rows[level % 10 == 0], response, predictors, random)
    terms = ["1", *map(name.get, kept)] + [
        f"({' + '.join([str(int(intercept)), *map(name.__getitem__, slopes)])} | {name[group]})"
        for group, intercept, slopes in random
    ]
    values |= {group: level.astype(float) for group, (level, _) in groups.items()}
    vector = r.rinterface.FloatSexpVector.from_memoryview
    known = r.NULL
    if optimum:
        labels = [f"{name[e.group]} {name[e.slopes[0]] if e.slopes else _ONE} 1" for e in random]
        theta = r.r["setNames"](r.FloatVector(optimum.theta), r.StrVector(labels))
        known = r.ListVector({"theta": theta, "deviance": optimum.deviance})
    result = r.r["fit_model"](
        f"{name[response]} ~ {' + '.join(map(str, terms))}",
        r.ListVector({name[column]: vector(memoryview(each)) for column, each in values.items()}),
        r.StrVector([name[group] for group in groups]),
        start.search if start else r.NULL,
        known,
    ).rx2
    if result("error") is not r.NULL:
        raise InputError(f"lme4 cannot fit {len(rows)} rows: {result('error')[0]}")

    modes, order, varying = [], [], list(result("varying"))
    for group, intercept, slopes in random:
        for slope in [None] * intercept + [*slopes]:
            column = name[slope] if slope else _ONE
            by_level = np.array(result("modes").rx2(name[group]).rx2(column))
            modes.append(Mode(group, slope, pd.Series(by_level, groups[group][1])))
            order.append(varying.index(f"{name[group]} {column}"))
    covariance = np.array(result("covariance")).reshape(len(varying), len(varying))
    estimates, errors = np.array(result("estimates")), np.array(result("errors"))
    return Fit(
        log_likelihood=result("log_likelihood")[0],
        intercept=estimates[0],
        intercept_error=errors[0],
        slopes=pd.Series(estimates[1:], kept).reindex(predictors),
        errors=pd.Series(errors[1:], kept).reindex(predictors),
        sigma=result("sigma")[0],
        modes=modes,
        relative_covariance=covariance[order][:, order] / result("sigma")[0] ** 2,
        singular=bool(result("singular")[0]),
        warnings=result("warnings")[0],
        search=result("search"),
    )


def _estimable(rows: pd.DataFrame, predictors: Sequence[str]) -> list[str]:
    """Those that are no linear function of earlier ones."""
    centred = rows[list(predictors)].to_numpy() - rows[list(predictors)].mean().to_numpy()
    left, kept = centred.T @ centred, []
    for n, whole in enumerate(left.diagonal().copy()):
        if left[n, n] > _REDUNDANT * whole and whole > 1e-12 * len(rows):
            left -= np.outer(left[n], left[n]) / left[n, n]
            kept.append(predictors[n])
    return kept
