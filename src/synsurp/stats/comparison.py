"""Nested fits on one set of rows: what a model's predictors add to a baseline, or to another's."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2

from synsurp.stats.design import RESPONSE, Design, Fitted
from synsurp.stats.formulas import Formula, RandomTerm, Term, Variable, distinct, parse_formula
from synsurp.stats.predictors import measures_at
from synsurp.stats.settings import Analysis, has_measure, is_measure

_TRIM_SD = 3
_READER, _WORD, _SENTENCE = parse_formula(
    "(1 | reader) + (1 | sentence_id:word_index) + (1 | sentence_id:sentence_index)"
).random


def baseline_for(analysis: Analysis, rows: pd.DataFrame) -> Formula:
    """With its random effects written out, the readers' slopes included."""
    fixed, random = analysis.formula
    if "order" not in rows:
        fixed = tuple(term for term in fixed if term != (Variable("order"),))

    def is_estimable(term: RandomTerm) -> bool:
        names = [variable.name for variable in term.group]
        return set(names) <= set(rows) and 1 < rows.groupby(names).ngroups < len(rows)

    if not random:
        random = tuple(filter(is_estimable, [_READER]))
        if "random_effects" not in analysis.paper_rules:
            # Words, unless each has one row; then their sentences.
            random += tuple(filter(is_estimable, [_WORD, _SENTENCE]))[:1]
    for group in dict.fromkeys(term.group for term in random if _is_reader(term.group, rows)):
        given = [slope for term in random if term.group == group for slope in term.slopes]
        random += tuple(RandomTerm(group, False, (t,)) for t in analysis.varying if t not in given)
    return Formula(fixed, random)


def _is_reader(group: Term, rows: pd.DataFrame) -> bool:
    """Under its role's name or the table's own."""
    if "reader" not in rows or len(group) > 1:
        return False
    return bool((pd.factorize(rows[group[0].name])[0] == pd.factorize(rows["reader"])[0]).all())


class Comparison:
    """Rows that are trimmed and fitted by themselves. Each fit is made once."""

    def __init__(
        self, rows: pd.DataFrame, analysis: Analysis, models: Mapping[Any, pd.DataFrame]
    ) -> None:
        self.analysis, self.models = analysis, dict(models)
        self.baseline, self.tested = baseline_for(analysis, rows), analysis.tested
        self.names = Formula(self.baseline.fixed + self.tested, self.baseline.random).names()
        self.has_slopes = self.formula(1, slopes=True) != self.formula(1)
        self._fits: dict[Hashable, Fitted] = {}
        design = Design(self.formula(0), rows)
        data = design.data(rows)
        residual = rows[RESPONSE] - design.fit(data).predict(data, data.columns)
        excess = (residual - residual.mean()) / residual.std()
        is_one_sided = "trimming" in analysis.paper_rules
        self.rows = rows[(excess if is_one_sided else excess.abs()) <= _TRIM_SD]

    def formula(self, models: int, tested: Sequence[int] = (), slopes: bool = False) -> Formula:
        """For so many models, of which some have their predictors in.

        `slopes` keeps the random slopes of predictors and measures, whether or not those are in.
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
                random.append(RandomTerm(group, intercept, for_all(terms, models * slopes)))
            else:
                random += [RandomTerm(group, False, (t,)) for t in for_all(terms, models * slopes)]
        fixed = distinct([*for_all(self.baseline.fixed, models), *copies(self.tested, tested)])
        return Formula(fixed, tuple(term for term in random if term.intercept or term.slopes))

    def rows_with(self, models: Sequence[Hashable]) -> pd.DataFrame:
        """The first model's measures have their own names."""
        measures = [
            measures_at(self.rows, self.models[model], self.names).add_suffix("'" * place)
            for place, model in enumerate(models)
        ]
        own = self.rows.drop(columns=list(filter(is_measure, self.rows)))
        return pd.concat([own, *measures], axis=1)

    def fit(self, models: Sequence[Hashable], tested: Sequence[Hashable], slopes: bool) -> Fitted:
        if not slopes and not any(map(has_measure, self.baseline.fixed)):
            models = [model for model in models if model in tested]
        if (key := (tuple(models), frozenset(tested), slopes)) not in self._fits:
            places = [place for place, model in enumerate(models) if model in tested]
            formula = self.formula(len(models), places, slopes)
            self._fits[key] = Fitted.of(formula, self.rows_with(models))
        return self._fits[key]

    def fullest(self, model: Hashable) -> Fitted:
        """The fit whose coefficients are reported."""
        is_redundant = self.fit([model], [model], False).fit.slopes.count() == (
            self.fit([model], [], False).fit.slopes.count()
        )
        return self.fit([model], [model], self.has_slopes and not is_redundant)

    def test(self, added: Hashable, base: Hashable | None = None) -> dict[str, Any]:
        """The gain is measured without random slopes of the predictors, and tested with them."""
        models = [model for model in self.models if model in (base, added)]
        fits = [self.fit(models, [base], False), self.fit(models, models, False)]
        df = fits[1].fit.slopes.count() - fits[0].fit.slopes.count()
        gain = _gain(*fits) if df else 0.0
        if df and self.has_slopes:
            fits += [self.fit(models, [base], True), self.fit(models, models, True)]
        statistic = 2 * _gain(*fits[-2:])
        design, place = fits[-1].design, models.index(added)
        terms = [_of_model(term, place) for term in self.tested]
        columns = [column for term in terms for column in design.columns_of(term)]
        slope, error = fits[-1].slope(terms[0]) if df else (np.nan, np.nan)
        cause = "redundant with " + ("the baseline" if base is None else "the base model")
        return {
            "delta_loglik": gain,
            "chi_square": 2 * gain,
            "chi_square_with_slopes": statistic if len(fits) > 2 else np.nan,
            "df": df or None,
            "p": chi2.sf(statistic, df) if df else np.nan,
            "slope": slope,
            "slope_se": error,
            "converged": not any(each.fit.warnings for each in fits),
            "singular": fits[-1].fit.singular,
            "cause": "" if df == len(columns) else f"partly {cause}" if df else cause,
        }


def _of_model(term: Term, place: int) -> Term:
    return tuple(v._replace(name=v.name + "'" * place) if is_measure(v.name) else v for v in term)


def _gain(smaller: Fitted, larger: Fitted) -> float:
    return max(0.0, larger.fit.log_likelihood - smaller.fit.log_likelihood)
