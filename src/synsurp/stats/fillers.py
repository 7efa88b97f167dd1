"""Reading times predicted from a regression on filler sentences."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from synsurp.progress import log
from synsurp.stats import lme4
from synsurp.stats.design import RESPONSE, Design, Fitted
from synsurp.stats.formulas import Formula, Term, parse_formula
from synsurp.stats.predictors import Places, exclude, story_of, with_variables
from synsurp.stats.sandwich import coefficient_shifts, fixed_columns
from synsurp.stats.settings import FillerAnalysis, has_measure
from synsurp.stats.significance import PREDICTOR


class FillerFit(NamedTuple):
    regression: Fitted
    shifts: dict[str, np.ndarray]  # from `coefficient_shifts`
    number: int  # among the fits to these rows

    @classmethod
    def of(
        cls, formula: Formula, rows: pd.DataFrame, number: int = 0, start: lme4.Fit | None = None
    ) -> Self:
        design = Design(formula, rows)
        fit = design.fit(data := design.data(rows), start)
        return cls(Fitted(design, fit), coefficient_shifts(fit, data), number)

    def slope(self, term: Term) -> tuple[float, float]:
        """The estimate for one unit of a term, and its cluster-robust error."""
        design, fit = self.regression
        estimate, _ = self.regression.slope(term)
        if np.isnan(estimate):  # the term is redundant
            return np.nan, np.nan
        column = design.columns_of(term)[0]
        at = 1 + list(fit.slopes.dropna().index).index(column)  # the intercept comes first
        shifts = np.concatenate([by_level[:, at] for by_level in self.shifts.values()])
        return estimate, float(np.linalg.norm(shifts)) / design.scale(column)

    def predict(self, words: pd.DataFrame, scored: pd.DataFrame | None = None) -> pd.DataFrame:
        """Add `time` to described words, with the fillers' scaling, for a new reader and item.

        The error of a contrast of times takes the columns `fit` and PREDICTOR, also added.
        """
        design, fit = self.regression
        if scored is not None:
            words = words.assign(**Places(words, design.formula.names()).measures(scored))
        matrix = design.matrix(words)
        predictors = {
            f"{PREDICTOR}{at}": each for at, each in enumerate(fixed_columns(fit, matrix).T)
        }
        return words.assign(time=fit.predict(matrix), fit=self.number, **predictors)


class Fillers:
    """One set of rows and one baseline, shared by the models of a whole sweep."""

    def __init__(
        self, rows: pd.DataFrame, models: Iterable[pd.DataFrame], analysis: FillerAnalysis
    ) -> None:
        fixed, random = analysis.formula
        if not random:
            random = parse_formula(
                "(1 | reader) + " * ("reader" in rows) + "(1 | sentence_id)"
            ).random
            if "reader" in rows:
                random = random[0]._replace(slopes=analysis.varying), random[1]
        self.tested, self.formula = analysis.tested, Formula(fixed + analysis.tested, random)
        rows = with_variables(rows.assign(**{RESPONSE: rows["time"]}), self.formula.names())
        self.rows, account = exclude(rows, self.formula, models, drop_unseen=False)
        log(f"fillers: {story_of(account)}")
        self._places = Places(self.rows, self.formula.names())
        self.last: lme4.Fit | None = None
        self.baseline = FillerFit.of(_without_measures(self.formula), self.rows)
        self.shifts = [self.baseline.shifts]  # of all fits so far, by number

    def fit(self, scored: pd.DataFrame) -> FillerFit:
        """Each fit starts where the last one ended."""
        rows = self.rows.assign(**self._places.measures(scored))
        fitted = FillerFit.of(self.formula, rows, len(self.shifts), self.last)
        self.last = fitted.regression.fit
        self.shifts.append(fitted.shifts)
        return fitted

    def summary(self, model: FillerFit) -> dict[str, Any]:
        """The slope is in ms for each bit."""
        fitted, baseline = model.regression, self.baseline.regression
        gain = fitted.fit.log_likelihood - baseline.fit.log_likelihood
        warnings = [fitted.fit.warnings, baseline.fit.warnings]
        slope, error = model.slope(self.tested[0])
        return {
            "n": len(self.rows),
            "delta_loglik": gain,
            "delta_loglik_per_token": gain / len(self.rows),
            "slope": slope,
            "slope_se": error,
            "converged": not any(warnings),
            "singular": fitted.fit.singular,
            "warnings": "; ".join(filter(None, warnings)),
            "formula": f"time ~ {fitted.design.written()}",
        }


def _without_measures(formula: Formula) -> Formula:
    random = [
        term._replace(slopes=tuple(slope for slope in term.slopes if not has_measure(slope)))
        for term in formula.random
    ]
    fixed = tuple(term for term in formula.fixed if not has_measure(term))
    return Formula(fixed, tuple(term for term in random if term.intercept or term.slopes))
