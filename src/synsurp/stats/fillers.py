"""Study 2: reading times predicted from a regression on filler sentences."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd

from synsurp.stats import lme4
from synsurp.stats.predictors import Scaling, exclude, surprisal_at, variables_of
from synsurp.stats.settings import FillerAnalysis


class FillerModel(NamedTuple):
    fit: lme4.Fit
    scaling: Scaling

    def predict(self, words: pd.DataFrame, surprisal: pd.DataFrame | None = None) -> pd.DataFrame:
        """Add `time` to described words, with the fillers' scaling, for a new reader and item."""
        terms = list(self.fit.slopes.index)
        if surprisal is not None:
            words = words.join(surprisal_at(words, surprisal, variables_of(terms)))
        return words.assign(time=self.fit.predict(self.scaling.design(words, terms)))


class Fillers:
    """One set of rows and one baseline, shared by the models of a whole sweep."""

    def __init__(
        self, rows: pd.DataFrame, surprisals: Iterable[pd.DataFrame], analysis: FillerAnalysis
    ) -> None:
        self.analysis, self.variables = analysis, variables_of(analysis.terms)
        self.rows, _ = exclude(rows, self.variables, surprisals, drop_unseen=False)
        self.last: lme4.Fit | None = None
        self.baseline = self._fit(self.rows, analysis.baseline)

    def fit(self, surprisal: pd.DataFrame) -> FillerModel:
        rows = self.rows.join(surprisal_at(self.rows, surprisal, self.variables))
        model = self._fit(rows, list(self.analysis.terms))
        self.last = model.fit
        return model

    def summary(self, model: FillerModel) -> dict[str, Any]:
        """The slope is in ms for each bit."""
        fit, deviation = model.fit, model.scaling.deviation["surp"]
        gain = fit.log_likelihood - self.baseline.fit.log_likelihood
        warnings = [fit.warnings, self.baseline.fit.warnings]
        return {
            "n": len(self.rows),
            "delta_loglik": gain,
            "delta_loglik_per_token": gain / len(self.rows),
            "slope": fit.slopes["surp"] / deviation,
            "slope_se": fit.errors["surp"] / deviation,
            "converged": not any(warnings),
            "singular": fit.singular,
            "warnings": "; ".join(filter(None, warnings)),
        }

    def _fit(self, rows: pd.DataFrame, terms: list[str]) -> FillerModel:
        scaling = Scaling.of(rows, terms)
        design = scaling.design(rows, terms).join(rows[["time", "reader", "sentence_id"]])
        slopes = [term for term in self.analysis.reader_slopes if term in terms]
        random = {"reader": slopes, "sentence_id": []}
        return FillerModel(lme4.fit(design, "time", terms, random, self.last), scaling)
