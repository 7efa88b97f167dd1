"""Reading surprisal files for the statistics."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from synsurp.corpora.reading_times import ReadingTimes, own_column
from synsurp.corpora.words import KEY, check_same_words
from synsurp.errors import InputError
from synsurp.stats.settings import MEASURES
from synsurp.tables.reading import read_table
from synsurp.tables.writing import read_record

_COMPUTED = ("order", "position", "length", "freq", "reader", "time")  # never taken from stimuli


class Run(NamedTuple):
    model: str
    seed: int
    beam: int = 0


def seeds_by_model(runs: Iterable[Run]) -> dict[str, list[Run]]:
    seeds: dict[str, list[Run]] = {}
    for run in runs:
        seeds.setdefault(run.model, []).append(run)
    return seeds


def read_surprisal(
    path: Path, measures: Collection[str] = ("surprisal_bits",), own: Collection[str] = ()
) -> pd.DataFrame:
    """A word table with `measures`, and those of the stimuli's `own` columns that are there."""
    needed = [*KEY, "word", *measures]
    table = read_table(path, [*KEY, "word"], only=[*needed, "sentence_index", *own])
    read_record(path)  # refuses a later format
    rows = pd.DataFrame(
        {
            "sentence_id": table.text("sentence_id"),
            "word_index": table.whole_numbers("word_index"),
            "word": table.shown("word", may_be_empty=True),
        }
    )
    if lacking := [name for name in measures if not table.has(name)]:
        raise InputError(f"{path}: no column {lacking[0]!r}, which the analysis needs")
    rows = rows.assign(**{name: table.numbers(name) for name in measures}).drop_duplicates()
    if (again := rows.duplicated(KEY)).any():
        table.fail(again, "an earlier row gives this word another text or surprisal")
    for name in table.others(*needed, *_COMPUTED, *MEASURES).columns:
        rows[name] = own_column(table, name)
    return rows.reset_index(drop=True)


def check_scored(corpus: ReadingTimes, scored: pd.DataFrame, source: object) -> None:
    """Sentences of which every row is excluded need no surprisal."""
    used = corpus.times.loc[~corpus.times["excluded"], "sentence_id"].unique()
    check_same_words(corpus.words[corpus.words["sentence_id"].isin(used)], scored, source)


def read_runs(paths: list[Path], corpus: ReadingTimes | None = None) -> dict[Run, pd.DataFrame]:
    """The workflow's files, which record their own model, seed and beam."""
    runs = {}
    for path in paths:
        record, scored = read_record(path), pd.read_parquet(path)
        scored = scored.filter([*KEY, "word", *MEASURES]).fillna({"word": ""})
        if corpus:
            check_scored(corpus, scored, path)
        runs[Run(record["model"], record["seed"], record["beam"])] = scored
    return runs


def by_model(paths: list[Path]) -> dict[str, list[Path]]:
    """Name each file by its stem. The workflow's files know their model, so seeds come together."""
    models: dict[str, list[Path]] = {}
    for path in paths:
        record = read_record(path)
        name = path.stem
        if "seed" in record:
            name = record["model"] + (f" (beam {record['beam']})" if record["beam"] else "")
        elif name in models:
            raise InputError(f"{path} and {models[name][0]} would both be called {name}")
        models.setdefault(name, []).append(path)
    return models
