"""Likelihood-ratio tests of what one model's predictors add to another's."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any

import pandas as pd

from synsurp.stats.comparison import Comparison
from synsurp.stats.significance import holm
from synsurp.stats.surprisal_files import Run, seeds_by_model

_OUTCOME = ["chi_square", "chi_square_in_test", "df", "p", "converged", "singular", "cause"]


def between_models(subset: Comparison, models: Mapping[str, Run]) -> Iterator[dict[str, Any]]:
    """What `added` explains beyond `base`, for each model and the baseline, in both directions."""
    for added, run in models.items():
        yield {"base": "baseline", "added": added} | _outcome(subset, run, None)
    for base, added in permutations(models, 2):
        yield {"base": base, "added": added} | _outcome(subset, models[added], models[base])


def with_holm(tests: pd.DataFrame) -> pd.DataFrame:
    """In each subset, the tests against the baseline are one family and the others another."""
    tests = tests.astype({"df": "Int64"})
    families = tests.groupby(["subset", tests["base"] == "baseline"])
    tests.insert(tests.columns.get_loc("p") + 1, "p_holm", families["p"].transform(holm))
    return tests


def between_seeds(subset: Comparison, runs: Sequence[Run]) -> pd.DataFrame:
    """What each seed of a model adds to the one before it, and the first to the last.

    Two noisy estimates of one surprisal add to each other, though neither is better. So this is
    what a test between models can give when their architectures are the same.
    """
    tests = []
    for model, seeds in seeds_by_model(runs).items():
        for base, added in zip(seeds, [*seeds[1:], seeds[0]], strict=True):
            if base != added:
                labels = {"model": model, "base_seed": base.seed, "added_seed": added.seed}
                tests.append(labels | _outcome(subset, added, base))
    columns = ["model", "base_seed", "added_seed", *_OUTCOME, "sign"]
    return pd.DataFrame(tests, columns=columns).astype({"df": "Int64"})


def _outcome(subset: Comparison, added: Run, base: Run | None) -> dict[str, Any]:
    test = subset.test(added, base)
    sign = "positive" if test["slope"] > 0 else "negative" if test["slope"] < 0 else ""
    return {key: test[key] for key in _OUTCOME} | {"sign": sign}
