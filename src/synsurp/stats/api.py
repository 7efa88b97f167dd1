"""Comparing surprisal files on a table of reading times."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from synsurp.corpora.corpus_settings import ReadingCorpus
from synsurp.corpora.frequency import Rules, word_counts
from synsurp.corpora.reading_times import ReadingTimes, read_mapped
from synsurp.corpora.stimuli import Roles
from synsurp.corpora.words import KEY
from synsurp.errors import InputError
from synsurp.stats.predictive_power import analyse
from synsurp.stats.settings import MEASURES, Analysis, lag_of
from synsurp.stats.surprisal_files import Run, check_scored, read_surprisal
from synsurp.tables.table import header_key
from synsurp.tables.writing import labelled


def compare(
    times: str | Path,
    surprisal: Mapping[str, str | Path | Sequence[str | Path]],
    *,
    columns: Roles | None = None,
    baseline: str = ".",
    predictors: str | Sequence[str] = ("surp", "prev_surp"),
    exclude: Mapping[str, Sequence[str | int]] | None = None,
    first_index: int | None = None,
    frequency: str | Path | None = None,
    frequency_columns: Roles | None = None,
    log_time: bool = True,
    rules: Rules = "default",
    unigram: bool = False,
    name: str | None = None,
) -> dict[str, pd.DataFrame]:
    """Study 1's tables for your own data, as docs/analyses.md describes them.

    `surprisal` gives each model's file, or its files if it has several seeds. `columns` maps roles
    to the columns of `times`. Frequencies are WikiText-2's, unless a column or a file gives them.
    """
    layout = {"columns": columns or {}, "exclude": exclude or {}, "first_index": first_index}
    corpus = ReadingCorpus.checked({"path": times, **layout}, "compare")
    tested = [predictors] if isinstance(predictors, str) else predictors
    terms = {"baseline": baseline, "predictors": tested}
    analysis = Analysis.checked({**terms, "log_time": log_time, "rules": rules}, "compare")
    if not surprisal:
        raise InputError("give at least one surprisal file")
    if taken := {"baseline", *["unigram"] * unigram} & set(surprisal):
        raise InputError(f"a model cannot be called {min(taken)}; give its file another name")
    own = {each for name in analysis.names() for each in (name, lag_of(name)[0])}
    own |= {name.removeprefix("input_") for name in own}
    read = read_mapped(corpus, own)
    runs = {}
    for model, files in surprisal.items():
        for seed, path in enumerate([files] if isinstance(files, str | Path) else files):
            runs[Run(model, seed)] = read_surprisal(Path(path), analysis.measures(), own)
            check_scored(read, runs[Run(model, seed)], path)
    counts = Counter() if "freq" in read.times else word_counts(frequency, frequency_columns)
    try:
        tables = analyse(_completed(read, list(runs.values())), counts, runs, analysis, unigram)
    except InputError as error:
        raise InputError(f"{times}: {error}") from None
    is_usual = analysis == Analysis(rules=rules, log_time=log_time)
    labels = {"dataset": corpus.path.stem}
    labels["analysis"] = name or (analysis.usual_name if is_usual else "custom")
    return {key: labelled(table, **labels).reset_index(drop=True) for key, table in tables.items()}


def _completed(read: ReadingTimes, scored: list[pd.DataFrame]) -> ReadingTimes:
    """The scored text adds the words that nobody has a row for, and the stimuli's own columns."""
    present = set(map(header_key, read.times))
    own = [each.drop(columns=list(MEASURES), errors="ignore") for each in scored]
    words = pd.concat([read.words, *(each[each["word"] != ""] for each in own)])
    words = words[words["sentence_id"].isin(read.words["sentence_id"])].groupby(KEY).first()
    if "sentence_index" in words:
        words["sentence_index"] = words["sentence_index"].groupby("sentence_id").ffill().fillna(0)
    kept = [name for name in words if header_key(name) not in present or name == "word"]
    return ReadingTimes(words[kept].reset_index(), read.times)
