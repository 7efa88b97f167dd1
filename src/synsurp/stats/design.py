"""A formula as columns of numbers, and its fit."""

from itertools import product
from math import prod
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from synsurp.errors import InputError
from synsurp.stats import lme4
from synsurp.stats.formulas import Formula, Term, Variable

RESPONSE = "response"
_MAX_LEVELS, _MAX_COLUMNS = 50, 500
_LOGARITHMS = {"log": np.log, "log2": np.log2, "log10": np.log10}


def values_of(variable: Variable, rows: pd.DataFrame) -> pd.Series:
    """Numbers, with NaN for the logarithm of what has none; or text, for a factor."""
    values = rows[variable.name]
    is_number = pd.api.types.is_numeric_dtype(values)
    if variable.transform == "factor":
        return values.astype("category")
    if not is_number:
        numbers = pd.to_numeric(values.dropna().str.replace(",", "."), errors="coerce")
        if variable.transform or numbers.notna().mean() > 0.5:
            example = values[numbers.isna().idxmax()]
            raise InputError(
                f"the column {variable.name} has cells that are no plain numbers, such as "
                f"{example!r}. Mend them, or write factor({variable.name})"
            )
        return values.astype("category")
    numbers = values.astype(float).replace([np.inf, -np.inf], np.nan)
    if variable.transform:
        return _LOGARITHMS[variable.transform](numbers.where(numbers > 0))
    return numbers


class Design:
    """Numbers are z-scored, and factors coded against their first level, as on the rows given."""

    def __init__(self, formula: Formula, rows: pd.DataFrame) -> None:
        self.formula = formula
        self.levels: dict[Variable, list[object]] = {}
        self.moments: dict[Variable, tuple[float, float]] = {}  # mean and standard deviation
        for variable in formula.variables():
            values = values_of(variable, rows)
            if values.dtype != "category":
                varies = values.max() > values.min()
                self.moments[variable] = values.mean(), values.std() if varies else np.inf
            elif len(levels := list(values.cat.categories)) <= _MAX_LEVELS:
                self.levels[variable] = levels
            else:
                raise InputError(
                    f"the factor {variable.name} has {len(levels):,} levels, and the limit is "
                    f"{_MAX_LEVELS}. Make it a random effect: (1 | {variable.name})"
                )
        # By a column's name: its term, and the level of each of the term's factors.
        self.columns: dict[str, tuple[Term, tuple[object, ...]]] = {}
        self.fixed = self._add_columns(formula.fixed, intercept=True)
        self.random = [
            lme4.RandomEffect(
                f"({':'.join(map(str, group))})", intercept, self._add_columns(slopes, intercept)
            )
            for group, intercept, slopes in formula.random
        ]

    def _add_columns(self, terms: tuple[Term, ...], intercept: bool) -> tuple[str, ...]:
        """As in R, a factor loses its first level where the term without it is there too."""
        margins, names = [*map(set, terms), *[set()] * intercept], []
        for term in terms:
            choices = [
                self.levels[each][set(term) - {each} in margins :]
                if each in self.levels
                else [None]
                for each in term
            ]
            if len(self.columns) + prod(map(len, choices)) > _MAX_COLUMNS:
                raise InputError(f"the formula makes over {_MAX_COLUMNS} columns")
            for levels in product(*choices):
                parts = zip(term, levels, strict=True)
                names.append(":".join(f"{v}" if at is None else f"{v}[{at}]" for v, at in parts))
                self.columns[names[-1]] = term, levels
        return tuple(names)

    def matrix(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The columns of fixed effects and random slopes, for these or any other rows."""
        values = {variable: values_of(variable, rows) for variable in self.formula.variables()}

        def coded(variable: Variable, level: object) -> np.ndarray:
            if level is not None:
                return np.where(values[variable].isna(), np.nan, values[variable] == level)
            mean, deviation = self.moments[variable]
            return np.asarray((values[variable] - mean) / deviation)

        columns = {name: prod(map(coded, *parts)) for name, parts in self.columns.items()}
        return pd.DataFrame(columns, index=rows.index)

    def data(self, rows: pd.DataFrame) -> pd.DataFrame:
        """All that lme4 needs: the matrix, the response, and a number for each group's levels."""
        groups = {
            effect.group: rows.groupby([each.name for each in term.group]).ngroup()
            for effect, term in zip(self.random, self.formula.random, strict=True)
        }
        return pd.concat([self.matrix(rows), pd.DataFrame(groups), rows[RESPONSE]], axis=1)

    def fit(
        self,
        data: pd.DataFrame,
        start: lme4.Fit | None = None,
        guesses: lme4.Variances | None = None,
    ) -> lme4.Fit:
        return lme4.fit(data, RESPONSE, self.fixed, self.random, start, guesses)

    def columns_of(self, term: Term) -> list[str]:
        return [name for name in self.fixed if self.columns[name][0] == term]

    def scale(self, column: str) -> float:
        """What a coefficient is divided by to be for one unit of each of its variables."""
        return prod(self.moments[v][1] for v in self.columns[column][0] if v in self.moments)

    def written(self) -> str:
        """As lme4 would take it, on the same rows."""
        return self.formula.written(lambda v: f"scale({v})" if v in self.moments else str(v))


class Fitted(NamedTuple):
    design: Design
    fit: lme4.Fit

    @classmethod
    def of(
        cls,
        formula: Formula,
        rows: pd.DataFrame,
        start: lme4.Fit | None = None,
        guesses: lme4.Variances | None = None,
    ) -> Self:
        design = Design(formula, rows)
        return cls(design, design.fit(design.data(rows), start, guesses))

    def slope(self, term: Term) -> tuple[float, float]:
        """The estimate for one unit of a term, and its standard error."""
        for column in self.design.columns_of(term):
            scale = self.design.scale(column)
            return self.fit.slopes[column] / scale, self.fit.errors[column] / scale
        return np.nan, np.nan

    def coefficients(self) -> pd.DataFrame:
        fit = self.fit
        table = pd.DataFrame(
            {
                "term": ["(Intercept)", *fit.slopes.index],
                "estimate": [fit.intercept, *fit.slopes],
                "se": [fit.intercept_error, *fit.errors],
                "scale": [1, *map(self.design.scale, fit.slopes.index)],
            }
        )
        return table.assign(t=table["estimate"] / table["se"]).replace(np.inf, np.nan)
