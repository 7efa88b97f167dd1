"""ZuCo 1.0 (Hollenstein et al. 2018): the two natural-reading tasks."""

import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from synsurp.corpora.reading_times import ReadingTimes
from synsurp.corpora.words import KEY, word_rows
from synsurp.errors import InputError
from synsurp.tables.reading import read_table

MEASURES = ["GD", "FFD", "TRT"]
_MS_PER_SAMPLE = 2  # the eye tracker ran at 500 Hz
_TEXTS: dict[str, tuple[str, dict[str, Any]]] = {
    "SR": ("sentiment_labels_task1.csv", {"sep": ";", "skiprows": [1]}),
    "NR": ("relations_labels_task2.csv", {}),
}
_MISALIGNED = "NR-10"  # its text has one word more than its recordings
_SLIPS = {"emp11111ty": "empty", "film.1": "film."}  # in the text of the official files
_COLUMNS = ["reader", "task", "order", "word_index", *MEASURES]


def read_extracts(folder: Path, measure: str) -> ReadingTimes:
    """The public word-level extracts. Their words have lost case, so they join by position."""
    texts = {
        f"{task}-{number}": sentence.split()
        for task, (name, dialect) in _TEXTS.items()
        for number, sentence in enumerate(pd.read_csv(folder / name, **dialect)["sentence"])
    }
    frames = [_sentiment_task(path) for path in sorted(folder.glob("sr/*.csv"))]
    frames += [_relation_task(path, texts) for path in sorted(folder.glob("nr/*.json"))]
    return _assemble(folder, texts, pd.concat(frames, ignore_index=True), measure)


def read_official(folder: Path, measure: str) -> ReadingTimes:
    """The authors' MATLAB files, results<reader>_SR.mat and _NR.mat, anywhere under `folder`."""
    recorded = {path: dict(_recorded_sentences(path)) for path in _official_files(folder)}
    if not recorded:
        raise InputError(f"{folder}: no file here is named like resultsZAB_SR.mat")
    texts: dict[str, list[str]] = {}
    rows = []
    # Some files have no placeholder for an unrecorded sentence, so sentences are known by their
    # text, and numbered as in the file that has most.
    for path, sentences in sorted(recorded.items(), key=lambda each: -max(each[1], default=0)):
        reader, task = path.stem.removeprefix("results").split("_")
        number = -1
        for place, words in sentences.items():
            shown = [_SLIPS.get(word["content"], word["content"]) for word in words]
            number = _number_of(shown, task, max(place, number + 1), texts)
            texts[f"{task}-{number}"] = shown
            for index, word in enumerate(words):
                rows.append((reader, task, number, index, *(_samples(word[m]) for m in MEASURES)))
    table = pd.DataFrame(rows, columns=_COLUMNS).sort_values(["reader"], kind="stable")
    texts = dict(sorted(texts.items(), key=lambda each: (each[0][:2] != "SR", int(each[0][3:]))))
    return _assemble(folder, texts, table.reset_index(drop=True), measure)


def _number_of(shown: list[str], task: str, least: int, texts: dict[str, list[str]]) -> int:
    """That of the next sentence with this text, or else the next that is free."""
    numbers = [int(name[3:]) for name, text in texts.items() if text == shown and name[:2] == task]
    later = [number for number in numbers if number >= least] or numbers
    return min(later) if later else next(n for n in count(least) if f"{task}-{n}" not in texts)


def _official_files(folder: Path) -> list[Path]:
    named = re.compile(r"results[A-Z]+_(SR|NR)")
    return sorted(path for path in folder.rglob("*.mat") if named.fullmatch(path.stem))


def _recorded_sentences(path: Path) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    def listed(value: Any) -> list[Any]:  # a struct array of one is read as its element
        return [value] if isinstance(value, dict) else list(np.atleast_1d(value))

    try:
        sentences = loadmat(path, simplify_cells=True)["sentenceData"]
    except (KeyError, ValueError, NotImplementedError, MatReadError) as error:
        raise InputError(f"{path}: not a MATLAB v5 file with sentenceData ({error})") from None
    for number, sentence in enumerate(listed(sentences)):
        words = listed(sentence["word"])
        if words and isinstance(words[0], dict):  # a lost sentence has NaN
            yield number, words


def _samples(value: Any) -> float:
    """An empty list or array, or null, means that the word was not fixated."""
    return float(value) if isinstance(value, int | float | np.number) else 0.0


def _sentiment_task(path: Path) -> pd.DataFrame:
    table = read_table(path, ["Sent_ID", "Word_ID", *MEASURES])
    order = table.text("Sent_ID").str.split("_").str[0].astype(int)
    if path.stem == "ZDN":  # this extract closed the gap left by the 100 unrecorded sentences
        order += 100 * (order >= 150)
    keys = {"reader": path.stem, "task": "SR", "order": order}
    measures = {measure: table.numbers(measure) for measure in MEASURES}
    return pd.DataFrame(keys | {"word_index": table.whole_numbers("Word_ID")} | measures)


def _relation_task(path: Path, texts: dict[str, list[str]]) -> pd.DataFrame:
    rows, number = [], -1
    for sentence in json.loads(path.read_bytes()):
        number = sentence["sentence_id"] if sentence else number + 1
        # Null stands for a sentence in which no word was fixated.
        unread = [dict.fromkeys(MEASURES, 0)] * len(texts[f"NR-{number}"])
        for index, word in enumerate(sentence["words"] if sentence else unread):
            rows.append((path.stem, "NR", number, index, *(_samples(word[m]) for m in MEASURES)))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _assemble(
    folder: Path, texts: dict[str, list[str]], rows: pd.DataFrame, measure: str
) -> ReadingTimes:
    words = word_rows(list(texts), list(texts.values()))
    rows["sentence_id"] = rows["task"] + "-" + rows["order"].astype(str)
    rows[MEASURES] = rows[MEASURES].where(rows[MEASURES] > 0) * _MS_PER_SAMPLE
    rows["time"] = rows[measure]
    rows["excluded"] = rows["sentence_id"] == _MISALIGNED
    stray = rows[rows.merge(words, on=KEY, how="left")["word"].isna().to_numpy()]
    if len(stray):
        reader, sentence, index = stray.iloc[0][["reader", *KEY]]
        raise InputError(f"{folder}, reader {reader}: sentence {sentence} has no word {index}")
    return ReadingTimes(
        words, rows[["reader", *KEY, "time", "excluded", "order", "task", *MEASURES]]
    )
