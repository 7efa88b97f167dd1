"""The SAP Benchmark's self-paced reading files (Huang et al. 2024)."""

from pathlib import Path

import pandas as pd

from synsurp.corpora.reading_times import ReadingTimes
from synsurp.corpora.word_columns import word_indices
from synsurp.corpora.words import KEY, word_rows
from synsurp.errors import InputError
from synsurp.tables.reading import read_table
from synsurp.tables.table import Table

ITEM_TIME_COLUMNS = ["MD5", "Type", "item", "ROI", "RT"]
_FILLER_COLUMNS = ["MD5", "item", "Sentence", "WordPosition", "RT"]
_LONGEST_TIME = 7000  # ms


def read_fillers(path: Path) -> ReadingTimes:
    """Fillers.csv. A sentence is known by its item number."""
    table = read_table(path, _FILLER_COLUMNS, only=_FILLER_COLUMNS)
    text = table.shown("Sentence", may_be_empty=True)
    rows = pd.DataFrame(
        {
            "reader": _readers(table),
            "sentence_id": table.text("item"),
            "word_index": word_indices(table, "WordPosition", first=1),
            "time": _times(table),
            "excluded": text == "",
        }
    )
    sentences = text[text != ""].groupby(rows["sentence_id"]).agg(lambda each: each.mode()[0])
    shown = sentences.str.split()
    # An item shown in another wording than its usual one cannot be joined to surprisal.
    rows["excluded"] |= text != rows["sentence_id"].map(sentences)
    beyond = ~rows["excluded"] & (rows["word_index"] >= rows["sentence_id"].map(shown.str.len()))
    if beyond.any():
        table.fail(beyond, "WordPosition is past the end of the sentence")
    words = word_rows(shown.index.tolist(), shown.tolist())
    return ReadingTimes(words, rows[["reader", *KEY, "time", "excluded"]].reset_index(drop=True))


def has_filler_layout(path: Path) -> bool:
    try:
        read_table(path, _FILLER_COLUMNS, only=["item"])
    except InputError:
        return False
    return True


def read_garden_path_times(path: Path) -> pd.DataFrame:
    return garden_path_times(read_table(path, ITEM_TIME_COLUMNS, only=ITEM_TIME_COLUMNS))


def garden_path_times(table: Table) -> pd.DataFrame:
    """ClassicGardenPathSet.csv at the disambiguating word (region 0) and the two after it."""
    kind = table.text("Type").str.upper().str.extract(r"^(\w+?)_(AMB|UAMB)$")
    if kind[0].isna().any():
        table.fail(kind[0].isna(), "Type {} is not like NPZ_AMB or NPZ_UAMB", table.text("Type"))
    rows = pd.DataFrame(
        {
            "reader": _readers(table),
            "suite": kind[0],
            "item": table.text("item"),
            "condition": kind[1].map({"AMB": "ambiguous", "UAMB": "unambiguous"}),
            "region": table.numbers("ROI"),
            "value": _times(table),
        }
    ).dropna()
    return rows[rows["region"].isin([0, 1, 2])].astype({"region": int})


def _readers(table: Table) -> pd.Series:
    """MD5 is a hashed address, so it goes no further than this."""
    addresses = table.text("MD5")
    return pd.Series(pd.factorize(addresses)[0], addresses.index).astype("str")


def _times(table: Table) -> pd.Series:
    time = table.numbers("RT")
    return time.where(time.between(0, _LONGEST_TIME))
