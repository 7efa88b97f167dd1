"""Reading times predicted from a regression on filler sentences."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit  # a quantile of Student's t

from synsurp.progress import log
from synsurp.stats import lme4
from synsurp.stats.design import RESPONSE, Design, Fitted
from synsurp.stats.formulas import Formula, parse_formula
from synsurp.stats.predictors import Places, exclude, story_of, with_variables
from synsurp.stats.sandwich import clustered_covariances, fixed_columns
from synsurp.stats.settings import FillerAnalysis, has_measure
from synsurp.stats.significance import FIT_MARGIN


class FillerFit(NamedTuple):
    regression: Fitted
    margins: np.ndarray  # [coefficients, independent errors]: how far each moves them, at 95%

    @classmethod
    def of(cls, formula: Formula, rows: pd.DataFrame, start: lme4.Fit | None = None) -> Self:
        design = Design(formula, rows)
        fit = design.fit(data := design.data(rows), start)
        parts = clustered_covariances(fit, data)
        squares, axes = np.linalg.eigh(sum(stdtrit(df, 0.975) ** 2 * each for each, df in parts))
        # The symmetric root, so that a column is nearly the same error in each seed's fit.
        return cls(Fitted(design, fit), axes * np.sqrt(squares.clip(0)) @ axes.T)

    def predict(self, words: pd.DataFrame, scored: pd.DataFrame | None = None) -> pd.DataFrame:
        """Add `time` to described words, with the fillers' scaling, for a new reader and item.

        The margin of a contrast of times is the norm of that contrast of the FIT_MARGIN columns.
        """
        design, fit = self.regression
        if scored is not None:
            words = words.assign(**Places(words, design.formula.names()).measures(scored))
        matrix = design.matrix(words)
        moves = (fixed_columns(fit, matrix) @ self.margins).T
        margins = {f"{FIT_MARGIN}{number}": each for number, each in enumerate(moves)}
        return words.assign(time=fit.predict(matrix), **margins)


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

    def fit(self, scored: pd.DataFrame) -> FillerFit:
        """Each fit starts where the last one ended."""
        rows = self.rows.assign(**self._places.measures(scored))
        fitted = FillerFit.of(self.formula, rows, self.last)
        self.last = fitted.regression.fit
        return fitted

    def summary(self, model: FillerFit) -> dict[str, Any]:
        """The slope is in ms for each bit."""
        fitted, baseline = model.regression, self.baseline.regression
        gain = fitted.fit.log_likelihood - baseline.fit.log_likelihood
        warnings = [fitted.fit.warnings, baseline.fit.warnings]
        slope, error = fitted.slope(self.tested[0])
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
