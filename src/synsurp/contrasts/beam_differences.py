"""Whether a narrow beam, or a forced parse, changes an effect.

Items differ far more than beams do, so the effects' own intervals overlap even where every item
moves the same way. Here each item is compared with itself at the widest beam.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from synsurp.contrasts.effects import SUMMARY, Scorer, effects, regions_of_seeds
from synsurp.contrasts.fit_errors import Shifts, allowing_for_fit
from synsurp.contrasts.intervals import RESAMPLES
from synsurp.contrasts.suites import Suite, Weights
from synsurp.stats.significance import StandardError, allowing_for_seeds, holm, sign_flip_p
from synsurp.tables.writing import labelled

NARROW = 5  # Timkey & Linzen found their largest effects at word beams up to this
_FAMILY = ["model", "comparison"]  # whose suites and contrasts are corrected together
_OUTCOME = ["detectable", "p_for_these_seeds", "p"]
_COLUMNS = ["unit", *_FAMILY, "against", "suite", *SUMMARY, *_OUTCOME, "p_holm"]


def beam_differences(
    suites: Sequence[Suite],
    values: Mapping[Scorer, Sequence[pd.DataFrame]],
    column: str,
    unit: str,
    shifts: Shifts = (),
    *,
    action_beams: Mapping[int, int],
) -> pd.DataFrame:
    """A row for each searching model, comparison and suite.

    `action_beams` has each word beam's, and the other arguments are as for `contrast_tables`.
    """
    found = []
    for model in dict.fromkeys(scorer.model for scorer in values if scorer.beam):
        swept = sorted(scorer for scorer in values if scorer.model == model)
        for suite in suites:
            observed = {scorer: regions_of_seeds(suite, values[scorer], column) for scorer in swept}
            for name, scorers, against in _comparisons(swept, action_beams):
                shares = dict.fromkeys(scorers, 1 / len(scorers)) | {against: -1}
                labels = {"comparison": name, "against": against.beam, "suite": suite.name}
                table = _difference(suite, observed, shares, shifts)
                found.append(labelled(table, unit=unit, model=model, **labels))
    if not found:
        return pd.DataFrame(columns=_COLUMNS)
    table = pd.concat(found, ignore_index=True)
    return table.assign(p_holm=table.groupby(_FAMILY)["p"].transform(holm))


def _comparisons(
    swept: Sequence[Scorer], action_beams: Mapping[int, int]
) -> Iterator[tuple[str, list[Scorer], Scorer]]:
    """Each has a name, the scorers whose mean it tests, and the one that they are set against."""
    *free, widest = (scorer for scorer in swept if not scorer.forced)
    if len(narrow := [scorer for scorer in free if scorer.beam <= NARROW]) > 1:
        yield "narrow", narrow, widest
        alike = [each for each in swept if action_beams[each.beam] == action_beams[swept[0].beam]]
        if narrow[-1] < alike[-1] < widest:
            yield "narrow at one action beam", narrow, alike[-1]
    for scorer in swept:
        if scorer != widest:
            yield "forced" if scorer.forced else f"beam {scorer.beam}", [scorer], widest


def _difference(
    suite: Suite,
    observed: Mapping[Scorer, pd.DataFrame],
    shares: Mapping[Scorer, float],
    shifts: Shifts,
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
    return _paired_test(rows, contrasts, suite.summary, shifts)


def _paired_test(
    rows: pd.DataFrame, contrasts: Mapping[str, Weights], summary: str, shifts: Shifts
) -> pd.DataFrame:
    """Each contrast's `effects` over all regions, tested over items, seeds and any filler fit."""
    overall, by_item = (
        each[each["region"] == summary] for each in effects(rows, contrasts, summary, shifts)
    )
    seeds, tests = rows["seed"].nunique(), overall.to_dict("records")
    for test in tests:
        items = by_item.loc[by_item["contrast"] == test["contrast"], "estimate"]
        if len(items) < 2:
            continue
        over_items = StandardError.of_mean(items.std(), len(items))
        over_seeds = [StandardError.of_mean(test["sd_over_seeds"], seeds)] if seeds > 1 else []
        flipped = sign_flip_p(items.to_numpy(), RESAMPLES)
        error, p = allowing_for_seeds(test["estimate"], over_items, flipped, over_seeds)
        detectable = error.detectable()
        if shifts:
            of_fit = StandardError(test["fit_se"], test["fit_df"])
            p = allowing_for_fit(test["estimate"], error, p, of_fit)
            detectable = np.hypot(detectable, of_fit.detectable())
        test |= {"detectable": detectable, "p_for_these_seeds": flipped, "p": p}
    return pd.DataFrame(tests, columns=[*overall, *_OUTCOME])
