"""Reading surprisal files for the statistics."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from synsurp.corpora.stimuli import KEY
from synsurp.errors import InputError
from synsurp.tables.reading import read_table
from synsurp.tables.writing import read_record


class Run(NamedTuple):
    model: str
    seed: int
    beam: int = 0


def read_surprisal(path: Path) -> pd.DataFrame:
    """KEY, word and surprisal_bits, once for each word."""
    names = [*KEY, "word", "surprisal_bits"]
    table = read_table(path, names, only=names)
    read_record(path)  # refuses a later format
    rows = pd.DataFrame(
        {
            "sentence_id": table.text("sentence_id"),
            "word_index": table.whole_numbers("word_index"),
            "word": table.text("word", may_be_empty=True),
            "surprisal_bits": table.numbers("surprisal_bits"),
        }
    ).drop_duplicates()
    if (again := rows.duplicated(KEY)).any():
        table.fail(again, "an earlier row gives this word another text or surprisal")
    return rows.reset_index(drop=True)


def read_runs(paths: list[Path]) -> dict[Run, pd.DataFrame]:
    """The workflow's files, which record their own model, seed and beam."""
    records = map(read_record, paths)
    runs = [Run(record["model"], record["seed"], record["beam"]) for record in records]
    return dict(zip(runs, map(read_surprisal, paths), strict=True))


def check_words(words: pd.DataFrame, surprisal: pd.DataFrame, source: object) -> None:
    """Refuse surprisal for other words than the ones that were read."""
    both = words.merge(surprisal[surprisal["word"] != ""], on=KEY, suffixes=("", "_scored"))
    if both.empty:
        raise InputError(
            f"{source}: no sentence_id in common with the reading times "
            f"({surprisal['sentence_id'].iloc[0]!r} here, {words['sentence_id'].iloc[0]!r} there)"
        )
    if len(differs := both[both["word"] != both["word_scored"]]):
        sentence, index, read, scored = differs.iloc[0][[*KEY, "word", "word_scored"]]
        raise InputError(
            f"{source}: word {index} of sentence {sentence} is {scored!r}, "
            f"but the reading times have {read!r}"
        )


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
