"""Nested fits on one set of rows: what a model's predictors add to a baseline, or to another's."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc  # the upper tail of chi-square

from synsurp.stats.design import RESPONSE, Design, Fitted
from synsurp.stats.formulas import Formula, RandomTerm, Term, distinct
from synsurp.stats.lme4 import Variances
from synsurp.stats.predictors import Places
from synsurp.stats.random_effects import baseline_for, type_intercepts
from synsurp.stats.settings import Analysis, has_measure, is_measure

_TRIM_SD = 3


class Comparison:
    """Rows that are trimmed and fitted by themselves. Each fit is made once."""

    def __init__(
        self, rows: pd.DataFrame, analysis: Analysis, models: Mapping[Any, pd.DataFrame]
    ) -> None:
        self.analysis, self.models = analysis, dict(models)
        self.baseline, self.tested = baseline_for(analysis, rows), analysis.tested
        names = Formula(self.baseline.fixed + self.tested, self.baseline.random).names()
        self._fits: dict[Hashable, Fitted] = {}
        self._variances: dict[bool, Variances] = {}  # of the last fit in a test, and outside one
        design = Design(self.formula(0), rows)
        data = design.data(rows)
        residual = rows[RESPONSE] - design.fit(data).predict(data, data.columns)
        excess = (residual - residual.mean()) / residual.std()
        is_one_sided = "trimming" in analysis.paper_rules
        self.rows = rows[(excess if is_one_sided else excess.abs()) <= _TRIM_SD]
        self._places = Places(self.rows, names)
        self._measures: dict[Hashable, pd.DataFrame] = {}  # by model, for each place
        self.word_types = type_intercepts(analysis, self.rows)
        self.has_own_test = self.formula(1, in_test=True) != self.formula(1)

    def formula(self, models: int, tested: Sequence[int] = (), in_test: bool = False) -> Formula:
        """For so many models, of which some have their predictors in.

        A test has intercepts for word types, and the random slopes of predictors and measures,
        whether or not those are in.
        """

        def copies(terms: Sequence[Term], places: Sequence[int]) -> list[Term]:
            return [_of_model(term, place) for place in places for term in terms]

        def is_common(term: Term) -> bool:
            return not has_measure(term) and term not in self.tested

        def for_all(terms: Sequence[Term], models: int) -> tuple[Term, ...]:
            return distinct([*filter(is_common, terms), *copies(terms, range(models))])

        random = []
        for group, intercept, terms in self.baseline.random:
            if intercept or len(terms) > 1:
                random.append(RandomTerm(group, intercept, for_all(terms, models * in_test)))
            else:
                slopes = for_all(terms, models * in_test)
                random += [RandomTerm(group, False, (slope,)) for slope in slopes]
        if in_test:
            random += self.word_types
        fixed = distinct([*for_all(self.baseline.fixed, models), *copies(self.tested, tested)])
        return Formula(fixed, tuple(term for term in random if term.intercept or term.slopes))

    def rows_with(self, models: Sequence[Hashable]) -> pd.DataFrame:
        """The first model's measures have their own names."""
        for model in set(models).difference(self._measures):
            self._measures[model] = self._places.look_up(self.models[model])
        measures = [
            self._places.spread(self._measures[model]).add_suffix("'" * place)
            for place, model in enumerate(models)
        ]
        own = self.rows.drop(columns=list(filter(is_measure, self.rows)))
        return pd.concat([own, *measures], axis=1)

    def fit(self, models: Sequence[Hashable], tested: Sequence[Hashable], in_test: bool) -> Fitted:
        if not any(map(is_measure, self.formula(1, in_test=in_test).names())):
            models = [model for model in models if model in tested]
        if (key := (tuple(models), frozenset(tested), in_test)) not in self._fits:
            places = [place for place, model in enumerate(models) if model in tested]
            formula = self.formula(len(models), places, in_test)
            rows, guesses = self.rows_with(models), self._variances.get(in_test)
            self._fits[key] = Fitted.of(formula, rows, guesses=guesses)
            self._variances[in_test] = self._fits[key].fit.relative_variances()
        return self._fits[key]

    def gain(self, added: Hashable, base: Hashable | None = None) -> tuple[float, int]:
        """In log-likelihood, and the degrees of freedom that it takes: 0 if it is redundant."""
        smaller, larger = self._nested(added, base, in_test=False)
        df = larger.fit.slopes.count() - smaller.fit.slopes.count()
        return _gain(smaller, larger) if df else 0.0, df

    def fullest(self, model: Hashable) -> Fitted:
        """The fit whose coefficients are reported."""
        _, df = self.gain(model)
        return self.fit([model], [model], self.has_own_test and df > 0)

    def test(self, added: Hashable, base: Hashable | None = None) -> dict[str, Any]:
        """The gain compares models. Its test has more random effects, so that it generalises."""
        gain, df = self.gain(added, base)
        fits = self._nested(added, base, in_test=False)
        if df and self.has_own_test:
            fits += self._nested(added, base, in_test=True)
        statistic = 2 * _gain(*fits[-2:])
        design, place = fits[-1].design, self._in_order(added, base).index(added)
        terms = [_of_model(term, place) for term in self.tested]
        columns = [column for term in terms for column in design.columns_of(term)]
        slope, error = fits[-1].slope(terms[0]) if df else (np.nan, np.nan)
        cause = "redundant with " + ("the baseline" if base is None else "the base model")
        return {
            "delta_loglik": gain,
            "chi_square": 2 * gain,
            "chi_square_in_test": statistic if len(fits) > 2 else np.nan,
            "df": df or None,
            "p": chdtrc(df, statistic) if df else np.nan,
            "slope": slope,
            "slope_se": error,
            "converged": not any(each.fit.warnings for each in fits),
            "singular": fits[-1].fit.singular,
            "cause": "" if df == len(columns) else f"partly {cause}" if df else cause,
        }

    def _in_order(self, *models: Hashable) -> list[Hashable]:
        """So that both directions of a test share their larger fit."""
        return [model for model in self.models if model in models]

    def _nested(self, added: Hashable, base: Hashable | None, in_test: bool) -> list[Fitted]:
        models = self._in_order(added, base)
        return [self.fit(models, [base], in_test), self.fit(models, models, in_test)]


def _of_model(term: Term, place: int) -> Term:
    return tuple(v._replace(name=v.name + "'" * place) if is_measure(v.name) else v for v in term)


def _gain(smaller: Fitted, larger: Fitted) -> float:
    return max(0.0, larger.fit.log_likelihood - smaller.fit.log_likelihood)
