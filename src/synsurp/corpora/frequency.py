"""Log word frequencies."""

import math
import re
import string
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from synsurp.errors import InputError
from synsurp.files import read_text
from synsurp.tables.reading import read_table

Rules = Literal["default", "paper"]


def read_counts(paths: Sequence[Path]) -> Counter[str]:
    """From lines of word and count with no header (.tsv), or SAP's `word` and `logfreq` (.csv)."""
    counts: Counter[str] = Counter()
    for path in paths:
        if path.suffix.lower() == ".csv":
            table = read_table(path, ["word", "logfreq"])
            known = np.exp(table.numbers("logfreq")).round().groupby(table.text("word").map(_bare))
            counts |= Counter(known.max().dropna().astype(int).to_dict())
            continue
        for number, line in enumerate(read_text(path).split("\n"), start=1):
            if match := re.fullmatch(r"\s*(\S+)\s+(\d+)\s*", line):
                counts[match[1].lower()] += int(match[2])
            elif line.strip():
                raise InputError(f"{path}, line {number}: expected a word, a tab and a count")
    return counts


def log_frequencies(words: pd.Series, counts: Counter[str], rules: Rules) -> pd.Series:
    """Zero for an unseen word."""
    if rules == "default":
        return words.map({word: math.log1p(counts[_bare(word)]) for word in words.unique()})

    from sacremoses import MosesTokenizer

    moses = MosesTokenizer()

    def of_tokens(word: str) -> float:
        tokens = moses.tokenize(word, aggressive_dash_splits=True, escape=True)
        if re.search(r"\d,$", word) and tokens[-1] == ",":
            tokens[-2:] = [tokens[-2] + ","]
        mean = sum(math.log1p(counts[token.lower()]) for token in tokens) / len(tokens)
        return math.log2(mean) if mean else 0.0

    return words.map({word: of_tokens(word) for word in words.unique()})


def _bare(word: str) -> str:
    return word.lower().strip(string.punctuation)
