"""Word counts, and the log frequency of a word as a reader saw it."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import regex

from synsurp.corpora.corpus_settings import FrequencyColumns
from synsurp.corpora.sources import data_folder, listing_of_sources, read_sources, retrieve
from synsurp.errors import InputError
from synsurp.files import read_text
from synsurp.tables.reading import HEADER_WITHIN, read_table
from synsurp.tables.table import header_key
from synsurp.text.tokens import normalise

Rules = Literal["default", "paper"]

_WORD_AND_COUNT = re.compile(r'\s*("?)(\S+?)\1(?:\s+|[,;])\1(\d+)\1\s*')
_CORE = regex.compile(r"(?s)[\w\p{N}](?:.*[\w\p{N}])?")
_PART = regex.compile(r"'?[\w\p{N}]+")
_ADVICE = (
    "If the file has a header, name its columns, as in `--frequency-column word=Word "
    "--frequency-column count=Freq`"
)


def word_counts(path: str | Path | None, columns: Mapping[str, object] | None) -> Counter[str]:
    """From the file, or else WikiText-2's, which are downloaded once."""
    if path is None:
        (source,) = read_sources(listing_of_sources(), ("frequency/",))
        path = retrieve(source, data_folder())
    return read_counts([Path(path)], FrequencyColumns.checked(columns or {}, "frequency_columns"))


def read_counts(paths: Sequence[Path], columns: FrequencyColumns | None = None) -> Counter[str]:
    """From lines of word and count, or a table with a header. Later files only raise a count."""
    counts: Counter[str] = Counter()
    columns = columns or FrequencyColumns()
    for path in paths:
        is_text = path.suffix.lower() not in (".xlsx", ".xlsm", ".parquet", ".gz", ".xz")
        lines = read_text(path).split("\n") if is_text else []
        head = list(filter(str.strip, lines[:HEADER_WITHIN]))
        others = [line for line in head if not _WORD_AND_COUNT.fullmatch(line)]
        word = header_key(columns.word)
        if 2 * len(others) < len(head) and not any(word in header_key(line) for line in others):
            counts |= _from_lines(lines, path)
        else:
            counts |= _from_table(path, columns)
    return counts


def _from_lines(lines: list[str], path: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for number, line in enumerate(lines, start=1):
        if match := _WORD_AND_COUNT.fullmatch(line):
            counts[match[2].lower()] += int(match[3])
        elif line.strip(" \t,;"):
            raise InputError(
                f"{path}, line {number}: expected a word, a tab and a count. {_ADVICE}"
            )
    return counts


def _from_table(path: Path, columns: FrequencyColumns) -> Counter[str]:
    names = [columns.count] if columns.count else ["count", "FREQcount", columns.logfreq]
    headers = [[columns.word, name] for name in names]
    table = read_table(path, *headers, only=[columns.word, *names], advice=_ADVICE)
    name, words = next(filter(table.has, names)), table.text(columns.word, True).str.lower()
    if name == columns.logfreq:  # of running text, so a word comes again, and with punctuation
        found = np.exp(table.numbers(name)).groupby(words.map(_core)).max().dropna().round()
    else:
        if (negative := (counts := table.whole_numbers(name)) < 0).any():
            table.fail(negative, f"{name} {{}} is not a count", counts)
        found = counts.groupby(words).sum()
    return Counter(found.astype("int64").to_dict())


def count_of(word: str, counts: Counter[str]) -> int:
    """However the table spells it. A word that the table splits has its rarest part's count."""
    word = normalise(word).lower()
    core = _core(word)
    if whole := max(counts[core], counts[f"{core}."] if f"{core}." in word else 0):
        return whole
    # didn't is "didn 't" in WikiText, "did n't" in the Penn Treebank and "didn t" in SUBTLEX.
    splits = [_PART.findall(core), [part.lstrip("'") for part in _PART.findall(core)]]
    if core.endswith("n't"):
        splits.append([core[:-3], "n't"])
    return max(min((counts[part] for part in parts), default=0) for parts in splits)


def log_frequencies(words: pd.Series, counts: Counter[str], rules: Rules) -> pd.Series:
    """Zero for an unseen word."""
    if rules == "default":
        curly = {key: count for key, count in counts.items() if not key.isascii()}
        counts = counts.copy()
        for key, count in curly.items():
            counts[key] -= count
            counts[normalise(key)] += count
        return words.map({word: math.log1p(count_of(word, counts)) for word in words.unique()})

    from sacremoses import MosesTokenizer

    moses = MosesTokenizer()

    def of_tokens(word: str) -> float:
        tokens = moses.tokenize(word, aggressive_dash_splits=True, escape=True)
        if re.search(r"\d,$", word) and tokens[-1] == ",":
            tokens[-2:] = [tokens[-2] + ","]
        mean = sum(math.log1p(counts[token.lower()]) for token in tokens) / len(tokens)
        return math.log2(mean) if mean else 0.0

    return words.map({word: of_tokens(word) for word in words.unique()})


def _core(word: str) -> str:
    """Without outer punctuation, unless there is nothing else."""
    return found[0] if (found := _CORE.search(word)) else word
