"""The tables of an experiment, from the surprisal of its words."""

from collections.abc import Mapping, Sequence

import pandas as pd

from synsurp.contrasts.effects import ACCURACY, Scorer, accuracies, contrast_tables
from synsurp.contrasts.suites import CELL, Suite
from synsurp.corpora.words import KEY, with_sentences
from synsurp.errors import InputError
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
    regions, predictions = [], []
    for (model, beam, _), seeds in scored.items():
        for suite in suites:
            rows = pd.concat(suite.by_region(each, "surprisal_bits") for each in seeds)
            means = rows.groupby([*CELL, "region"], sort=False)["value"].mean()
            texts = suite.words().groupby([*CELL, "region"])["word"].agg(" ".join)
            table = means.to_frame("surprisal_bits").join(texts.rename("text")).reset_index()
            table.insert(3, "region_name", table["region"].map(suite.regions))
            regions.append(labelled(table, suite=suite.name, model=model, beam=beam))
            held = accuracies(suite, seeds)
            predictions.append(labelled(held, suite=suite.name, model=model).assign(beam=beam))
    contrasts, by_item = contrast_tables(suites, scored, "surprisal_bits", "bits")
    held = pd.concat(predictions).astype(dict.fromkeys(ACCURACY[1:4], float))
    return {
        "regions": pd.concat(regions),
        "contrasts": contrasts,
        "contrast_items": by_item,
        "predictions": held,
    }
