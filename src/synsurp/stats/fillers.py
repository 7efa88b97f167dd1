"""Reading times predicted from a regression on filler sentences."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from synsurp.progress import log
from synsurp.stats import lme4
from synsurp.stats.design import RESPONSE, Fitted
from synsurp.stats.formulas import Formula, parse_formula
from synsurp.stats.predictors import Places, exclude, story_of, with_variables
from synsurp.stats.settings import FillerAnalysis, has_measure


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
        self.baseline = Fitted.of(_without_measures(self.formula), self.rows)

    def fit(self, scored: pd.DataFrame) -> Fitted:
        """Each fit starts where the last one ended."""
        rows = self.rows.assign(**self._places.measures(scored))
        fitted = Fitted.of(self.formula, rows, self.last)
        self.last = fitted.fit
        return fitted

    def summary(self, fitted: Fitted) -> dict[str, Any]:
        """The slope is in ms for each bit."""
        gain = fitted.fit.log_likelihood - self.baseline.fit.log_likelihood
        warnings = [fitted.fit.warnings, self.baseline.fit.warnings]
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


def predicted_times(
    fitted: Fitted, words: pd.DataFrame, scored: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Add `time` to described words, with the fillers' scaling, for a new reader and item."""
    if scored is not None:
        words = words.assign(**Places(words, fitted.design.formula.names()).measures(scored))
    return words.assign(time=fitted.fit.predict(fitted.design.matrix(words)))


def _without_measures(formula: Formula) -> Formula:
    random = [
        term._replace(slopes=tuple(slope for slope in term.slopes if not has_measure(slope)))
        for term in formula.random
    ]
    fixed = tuple(term for term in formula.fixed if not has_measure(term))
    return Formula(fixed, tuple(term for term in random if term.intercept or term.slopes))
