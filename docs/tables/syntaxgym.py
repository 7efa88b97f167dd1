"""Which differences in SyntaxGym accuracy the published study can tell from chance."""

import pandas as pd

from synsurp.contrasts.intervals import RESAMPLES
from synsurp.figures.drawing import display
from synsurp.stats.held_out import mean_per_row
from synsurp.stats.significance import StandardError, allowing_for_seeds, holm, sign_flip_p
from tables.cells import Rows, number, p_value
from tables.study import PAIRS, percent_correct


def paired_test(first: pd.DataFrame, second: pd.DataFrame) -> tuple[float, StandardError, float]:
    """The difference of two mean accuracies, its error and p, over families of suites and seeds.

    Suites whose names begin alike, such as `mvrr` and `mvrr_mod`, are built from the same words.
    """
    by_suite = first.mean() - second.mean()
    families = by_suite.groupby(by_suite.index.str.split("_").str[0])
    sums = families.sum().to_numpy()
    mean, over_families = mean_per_row(sums, families.size().to_numpy())
    over_seeds = [
        StandardError.of_mean(seeds.mean(axis=1).std(), len(seeds))
        for seeds in (first, second)
        if len(seeds) > 1
    ]
    return mean, *allowing_for_seeds(mean, over_families, sign_flip_p(sums, RESAMPLES), over_seeds)


def differences() -> Rows:
    yield "", "difference in points", "p", "Holm p", "detectable"
    tests = [paired_test(*map(percent_correct, pair)) for pair in PAIRS]
    corrected = holm(pd.Series([p for *_, p in tests]))
    for pair, (mean, error, p), p_holm in zip(PAIRS, tests, corrected, strict=True):
        lower, upper = (number(end, 1) for end in error.interval(mean))
        yield (
            " − ".join(map(display, pair)),
            f"{number(mean, 1)} ({lower}, {upper})",
            p_value(p),
            p_value(p_holm),
            number(error.detectable(), 1),
        )
