"""Linear mixed models, fitted by lme4 through rpy2.

Columns cross into R as numbers under made-up names, so no user's text ever reaches a formula.
"""

import os
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synsurp.errors import InputError

_PILOT_ROWS, _PILOT_LEVELS = 200_000, 200  # beyond these, a pilot fit pays for itself


class Fit(NamedTuple):
    log_likelihood: float
    intercept: float
    slopes: pd.Series  # by predictor; NaN for one that the others make redundant
    errors: pd.Series  # their standard errors
    sigma: float  # the residual standard deviation
    group_intercepts: dict[str, pd.Series]  # by grouping column, then by level
    singular: bool
    warnings: str  # empty if the optimiser converged and lme4 had no complaint
    search: Any  # what a similar fit can start from

    def predict(self, rows: pd.DataFrame, groups: Sequence[str] = ()) -> np.ndarray:
        """From the fixed effects, plus the intercepts of `groups`; an unseen level is at zero."""
        fitted = self.intercept + rows[self.slopes.index].to_numpy() @ self.slopes.fillna(0)
        for group in groups:
            fitted += rows[group].map(self.group_intercepts[group]).fillna(0).to_numpy(float)
        return np.asarray(fitted)


@cache
def _r() -> Any:
    """R, with lme4.R loaded."""
    if (beside := Path(sys.base_prefix, "lib", "R")).is_dir():
        os.environ["R_HOME"] = str(beside)  # rpy2 looks on PATH, which needs activation
    try:
        from rpy2 import robjects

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
    random: Mapping[str, Sequence[str]],
    start: Fit | None = None,
) -> Fit:
    """Fit by maximum likelihood. `random` gives each grouping column's slopes, if it has any.

    `start` is an earlier fit with the same random effects, on much the same data.
    """
    r = _r()
    if start is None and len(random) > 1 and len(rows) > _PILOT_ROWS:
        level, levels_seen = pd.factorize(rows[next(iter(random))])
        if len(levels_seen) > _PILOT_LEVELS:  # a tenth of the readers gives a cheap start
            start = fit(rows[level % 10 == 0], response, predictors, random)
    name = {column: f"v{n}" for n, column in enumerate([response, *predictors, *random])}
    levels, columns = {}, {}
    for column in name:
        values = rows[column]
        if column in random:
            values, levels[column] = pd.factorize(values)
            if len(levels[column]) < 2:
                raise InputError(f"a mixed model needs more than one {column}")
        numbers = memoryview(np.array(values, dtype=float))
        columns[name[column]] = r.rinterface.FloatSexpVector.from_memoryview(numbers)
    terms = [name[column] for column in predictors] + [
        f"({' + '.join(['1', *map(name.__getitem__, slopes)])} | {name[group]})"
        for group, slopes in random.items()
    ]
    formula = f"{name[response]} ~ {' + '.join(terms)}"
    groups = r.StrVector([name[group] for group in random])
    result = r.r["fit_model"](
        formula, r.ListVector(columns), groups, start.search if start else r.NULL
    ).rx2
    if result("error") is not r.NULL:
        raise InputError(f"lme4 cannot fit {len(rows)} rows: {result('error')[0]}")
    estimates, errors = np.array(result("estimates")), np.array(result("errors"))
    return Fit(
        log_likelihood=result("log_likelihood")[0],
        intercept=estimates[0],
        slopes=pd.Series(estimates[1:], predictors),
        errors=pd.Series(errors[1:], predictors),
        sigma=result("sigma")[0],
        group_intercepts={
            group: pd.Series(np.array(result("intercepts").rx2(name[group])), levels[group])
            for group in random
        },
        singular=bool(result("singular")[0]),
        warnings=result("warnings")[0],
        search=result("search"),
    )
