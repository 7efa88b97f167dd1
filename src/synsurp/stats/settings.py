"""The regressions of both studies."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from synsurp.settings import Settings

LAGS = {"": 0, "prev_": 1, "prev2_": 2, "prev3_": 3}
_VARIABLE = rf"(order|position|({'|'.join(LAGS)})(surp|freq|length))"


def _term(text: str) -> str:
    if not re.fullmatch(rf"{_VARIABLE}(:{_VARIABLE})*", text):
        raise ValueError(
            f"{text!r} is no term. Use order, position, or surp, freq or length with an optional "
            "prev_, prev2_ or prev3_, and join them with : for a product"
        )
    return text


Term = Annotated[str, AfterValidator(_term)]


def has_surprisal(term: str) -> bool:
    return "surp" in term


class Regression(Settings):
    terms: tuple[Term, ...]

    @property
    def baseline(self) -> list[str]:
        return [term for term in self.terms if not has_surprisal(term)]

    @property
    def surprisal_terms(self) -> list[str]:
        return [term for term in self.terms if has_surprisal(term)]

    @model_validator(mode="after")
    def _tests_surprisal(self) -> Self:
        if "surp" not in self.terms or len(set(self.terms)) < len(self.terms):
            raise ValueError("terms must include surp, and none twice")
        return self


class PowerAnalysis(Regression):
    """Study 1's regression, which has an intercept for each reader."""

    terms: tuple[Term, ...] = tuple(
        "order position length prev_length freq prev_freq surp prev_surp".split()
    )
    """The fixed effects, each z-scored. The baseline has all but those with `surp`."""
    log_time: bool = True
    """Whether the response is the logarithm of the reading time."""
    rules: Literal["default", "paper"] = "default"
    """`paper` takes frequency, last words and trimming from the authors' released code."""
    folds: int = Field(10, ge=2, le=100)
    """Folds of sentences for held-out predictive power."""
    permutations: int = Field(10_000, ge=1, le=1_000_000)
    """Sign flips in each permutation test."""


class FillerAnalysis(Regression):
    """Study 2's regression on raw ms, which has intercepts for readers and sentences."""

    terms: tuple[Term, ...] = tuple(
        "surp prev_surp position freq length prev_freq prev_length".split()
    )
    """The fixed effects, each z-scored on the fillers."""
    reader_slopes: tuple[Term, ...] = ("surp", "prev_surp")
    """The terms that also vary by reader."""

    @model_validator(mode="after")
    def _slopes_are_terms(self) -> Self:
        if not set(self.reader_slopes) <= set(self.terms) or "order" in ":".join(self.terms):
            raise ValueError("reader_slopes must be among the terms, and items have no order")
        return self
