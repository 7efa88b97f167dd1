"""What a regression is: one specification for `compare` and for both studies."""

import re
from typing import Annotated, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from synsurp.settings import Settings
from synsurp.stats.formulas import Formula, Term, distinct, parse_formula

ANALYSIS_TABLES = (
    "ppp",
    "nested",
    "between_seeds",
    "exclusions",
    "heldout",
    "heldout_pairs",
    "fits",
    "coefficients",
    "curve",
)
# The rules in which the published analysis differs from the default.
Rule = Literal["random_effects", "frequency", "unseen_words", "last_words", "trimming"]
RULES: tuple[Rule, ...] = get_args(Rule)
LAGS = {"prev_": 1, "prev2_": 2, "prev3_": 3}
# The columns of `score` that differ from model to model.
MEASURES = {"surp": "surprisal_bits"} | {
    name: name
    for name in (
        "surprisal_bits",
        "surprisal_corrected_bits",
        "entropy_bits",
        "entropy_change_bits",
        "parser_actions",
        "stack_depth",
    )
}
_DEFAULT = re.compile(r"^\s*~?\s*\.(?=\s|[-+*]|$)")


def lag_of(name: str) -> tuple[str, int]:
    """`prev2_freq` is `freq`, two words earlier."""
    for prefix, lag in LAGS.items():
        if name.startswith(prefix):
            return name.removeprefix(prefix), lag
    return name, 0


def is_measure(name: str) -> bool:
    return lag_of(name)[0] in MEASURES


def has_measure(term: Term) -> bool:
    return any(is_measure(variable.name) for variable in term)


def _parses(text: str) -> str:
    parse_formula(_DEFAULT.sub("x", text))
    return text


def _fixed_only(text: str) -> str:
    if (formula := parse_formula(text)).random or not formula.fixed:
        raise ValueError(f"{text!r} is no term: random effects go in the baseline")
    return text


Terms = tuple[Annotated[str, AfterValidator(_fixed_only)], ...]


def _parsed(texts: tuple[str, ...]) -> tuple[Term, ...]:
    return distinct(term for text in texts for term in parse_formula(text).fixed)


class Regression(Settings):
    default_baseline: ClassVar[str]

    baseline: Annotated[str, AfterValidator(_parses)] = "."
    """A formula's right-hand side in lme4's notation. A leading `.` is the default's fixed effects.
    With no random effect of its own, it gets the default's."""
    predictors: Terms = Field(("surp", "prev_surp"), min_length=1)
    """The terms under test. The first one's slope is reported."""
    terms: Terms | None = None
    """All fixed effects as one list, in place of both. Those with a model's measure are tested."""
    reader_slopes: Terms | None = None
    """The predictors whose slopes vary by reader. By default all, but none under `rules: paper`."""

    @property
    def formula(self) -> Formula:
        """The baseline."""
        if self.terms:
            return Formula(tuple(term for term in _parsed(self.terms) if not has_measure(term)))
        return parse_formula(_DEFAULT.sub(f"({self.default_baseline})", self.baseline))

    @property
    def tested(self) -> tuple[Term, ...]:
        if self.terms:
            tested = filter(has_measure, _parsed(self.terms))
            return tuple(sorted(tested, key=lambda term: [v.name for v in term] != ["surp"]))
        return tuple(t for t in _parsed(self.predictors) if t not in self.formula.fixed)

    @property
    def varying(self) -> tuple[Term, ...]:
        return self.tested if self.reader_slopes is None else _parsed(self.reader_slopes)

    def names(self) -> list[str]:
        """The variables of the baseline and the predictors."""
        return Formula(self.formula.fixed + self.tested, self.formula.random).names()

    def measures(self) -> set[str]:
        """The columns of `score` that are needed."""
        return {MEASURES[lag_of(name)[0]] for name in self.names() if is_measure(name)}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.terms and (self.baseline, self.predictors) != (".", ("surp", "prev_surp")):
            raise ValueError("give either terms, or baseline and predictors")
        if not self.tested:
            raise ValueError("nothing is under test: add a term such as surp, outside the baseline")
        if not set(self.varying) <= {*self.tested, *self.formula.fixed}:
            raise ValueError("reader_slopes must be among the terms")
        return self


class Analysis(Regression):
    """An analysis of study 1. docs/analyses.md describes the notation and the defaults."""

    default_baseline = "order + position + length + prev_length + freq + prev_freq"

    response: str = "time"
    """The corpus's `time`, or another of its columns."""
    log_time: bool = True
    """Whether its logarithm is fitted."""
    rules: Literal["default", "paper"] = "default"
    """`paper` takes random effects, frequency, last words and trimming from the authors' code."""
    swapped_rules: tuple[Rule, ...] = ()
    """Rules to take from the other set."""
    folds: int = Field(10, ge=2, le=100)
    """Folds of sentences for held-out predictive power."""
    permutations: int = Field(10_000, ge=1, le=1_000_000)
    """Sign flips in each permutation test."""

    @property
    def paper_rules(self) -> set[Rule]:
        """Those that follow the authors' code."""
        return set(RULES if self.rules == "paper" else ()) ^ set(self.swapped_rules)

    @property
    def varying(self) -> tuple[Term, ...]:
        has_none = "random_effects" in self.paper_rules and self.reader_slopes is None
        return () if has_none else super().varying

    @property
    def word_types(self) -> list[str]:
        """The words whose predictors are under test. In tests, their types get intercepts.

        Whoever writes random effects, or takes the paper's, gets no others.
        """
        if self.formula.random or "random_effects" in self.paper_rules:
            return []
        lags = {lag_of(variable.name)[1] for term in self.tested for variable in term}
        return [f"{prefix}word" for prefix, lag in ({"": 0} | LAGS).items() if lag in lags]

    @property
    def usual_name(self) -> str:
        if self.swapped_rules:
            return "custom"
        return "published" if self.rules == "paper" else "default"

    def with_covariates(self, covariates: tuple[str, ...]) -> Self:
        if self.terms:
            return self.model_copy(update={"terms": self.terms + covariates})
        return self.model_copy(update={"baseline": " + ".join([self.baseline, *covariates])})


class FillerAnalysis(Regression):
    """Study 2's regression on raw ms. By default, readers and sentences have random intercepts."""

    default_baseline = "position + freq + length + prev_freq + prev_length"

    @model_validator(mode="after")
    def _holds_for_items(self) -> Self:
        names = [each.name for each in Formula(self.formula.fixed + self.tested).variables()]
        known = {"position", "freq", "length", *MEASURES}
        if unknown := [name for name in names if lag_of(name)[0] not in known]:
            raise ValueError(f"items have no {unknown[0]}, so it cannot predict their times")
        return self
