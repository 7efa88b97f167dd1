"""Whether a narrow beam, or a forced parse, changes an effect.

Items differ far more than beams do, so the effects' own intervals overlap even where every item
moves the same way. Here each item is compared with itself at the widest beam.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from synsurp.contrasts.effects import RESAMPLES, SUMMARY, Scorer, effects, of_all_seeds
from synsurp.contrasts.suites import Suite, Weights
from synsurp.stats.significance import DETECTABLE_ERRORS, holm, sign_flip_p
from synsurp.tables.writing import labelled

NARROW = 5  # Timkey & Linzen found their largest effects at word beams up to this
_FAMILY = ["model", "comparison"]  # whose suites and contrasts are corrected together
_COLUMNS = ["unit", *_FAMILY, "against", "suite", *SUMMARY, "detectable", "p", "p_holm"]


def beam_differences(
    suites: Sequence[Suite],
    values: Mapping[Scorer, Sequence[pd.DataFrame]],
    column: str,
    unit: str,
) -> pd.DataFrame:
    """A row for each searching model, comparison and suite, with arguments as `contrast_tables`."""
    found = []
    for model in dict.fromkeys(scorer.model for scorer in values if scorer.beam):
        swept = sorted(scorer for scorer in values if scorer.model == model)
        widest = max(scorer for scorer in swept if not scorer.forced)
        for suite in suites:
            observed = {
                scorer: of_all_seeds([suite.by_region(each, column) for each in values[scorer]])
                for scorer in swept
            }
            for name, scorers in _comparisons(swept, widest):
                shares = dict.fromkeys(scorers, 1 / len(scorers)) | {widest: -1}
                labels = {"comparison": name, "against": widest.beam, "suite": suite.name}
                table = _difference(suite, observed, shares)
                found.append(labelled(table, unit=unit, model=model, **labels))
    if not found:
        return pd.DataFrame(columns=_COLUMNS)
    table = pd.concat(found, ignore_index=True)
    return table.assign(p_holm=table.groupby(_FAMILY)["p"].transform(holm))


def _comparisons(swept: Sequence[Scorer], widest: Scorer) -> Iterator[tuple[str, list[Scorer]]]:
    others = [scorer for scorer in swept if scorer != widest]
    narrow = [scorer for scorer in others if scorer.beam <= NARROW and not scorer.forced]
    if len(narrow) > 1:
        yield "narrow", narrow
    for scorer in others:
        yield "forced" if scorer.forced else f"beam {scorer.beam}", [scorer]


def _difference(
    suite: Suite, observed: Mapping[Scorer, pd.DataFrame], shares: Mapping[Scorer, float]
) -> pd.DataFrame:
    """It is one more contrast, in which each condition under each scorer is a condition."""
    rows = pd.concat(
        observed[scorer].assign(condition=f"{scorer} " + observed[scorer]["condition"])
        for scorer in shares
    )
    contrasts = {
        name: {
            f"{scorer} {condition}": share * weight
            for scorer, share in shares.items()
            for condition, weight in weights.items()
        }
        for name, weights in suite.contrasts.items()
    }
    return paired_test(rows, contrasts, suite.summary)


def paired_test(rows: pd.DataFrame, contrasts: Mapping[str, Weights], summary: str) -> pd.DataFrame:
    """Each contrast's `effects` over all regions, with a test of its items against zero."""
    overall, by_item = (
        each[each["region"] == summary] for each in effects(rows, contrasts, summary)
    )
    items = by_item.groupby("contrast")["estimate"]
    p = items.agg(lambda own: sign_flip_p(own.to_numpy(), RESAMPLES) if len(own) > 1 else np.nan)
    return overall.assign(
        detectable=overall["contrast"].map(DETECTABLE_ERRORS * items.sem()),
        p=overall["contrast"].map(p),
    )
