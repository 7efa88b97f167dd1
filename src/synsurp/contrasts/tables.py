"""The tables of an experiment, from the surprisal of its words."""

from collections.abc import Mapping, Sequence

import pandas as pd

from synsurp.contrasts.accuracy import ACCURACY, accuracies
from synsurp.contrasts.effects import Scorer, labelled_effects, of_all_seeds
from synsurp.contrasts.suites import CELL, Suite
from synsurp.corpora.words import KEY, with_sentences
from synsurp.errors import InputError
from synsurp.stats.surprisal_files import Run
from synsurp.tables.writing import labelled


def words_of(suites: Sequence[Suite]) -> pd.DataFrame:
    """One word table for all."""
    tables = [with_sentences(each.words()[[*KEY, "word"]], each.may_split) for each in suites]
    words = pd.concat(tables, ignore_index=True)
    if len(clash := words[words.duplicated(KEY)]):
        name = clash["sentence_id"].iloc[0]
        raise InputError(f"two combinations of suite, item and condition are both called {name}")
    return words


def surprisal_tables(
    suites: Sequence[Suite], scored: Mapping[Scorer, Sequence[pd.DataFrame]]
) -> dict[str, pd.DataFrame]:
    """From each scorer's word tables, one for each seed."""
    regions, effects, predictions = [], [], []
    texts = [suite.words().groupby([*CELL, "region"])["word"].agg(" ".join) for suite in suites]
    for scorer, seeds in scored.items():
        for suite, text in zip(suites, texts, strict=True):
            by_seed = [suite.by_region(each, "surprisal_bits") for each in seeds]
            rows, names = of_all_seeds(by_seed), {"suite": suite.name, "model": scorer.model}
            means = rows.groupby([*CELL, "region"], sort=False)["value"].mean()
            table = means.to_frame("surprisal_bits").join(text.rename("text")).reset_index()
            table.insert(3, "region_name", table["region"].map(suite.regions))
            regions.append(labelled(table, **names, beam=scorer.beam))
            effects.append(labelled_effects(suite, rows, scorer, "bits"))
            held = labelled(accuracies(suite, by_seed), **names)
            predictions.append(held.assign(beam=scorer.beam))
    contrasts, by_item = map(pd.concat, zip(*effects, strict=True))
    held = pd.concat(predictions).astype(dict.fromkeys(ACCURACY[1:4], float))
    return {
        "regions": pd.concat(regions),
        "contrasts": contrasts,
        "contrast_items": by_item,
        "predictions": held,
    }


def predictions_by_seed(suites: Sequence[Suite], runs: Mapping[Run, pd.DataFrame]) -> pd.DataFrame:
    """A seed errs alike in many suites, so the spread of a mean over suites takes these."""
    return pd.concat(
        labelled(
            accuracies(suite, [suite.by_region(words, "surprisal_bits")]),
            suite=suite.name,
            **run._asdict(),
        )
        for run, words in runs.items()
        for suite in suites
    )
