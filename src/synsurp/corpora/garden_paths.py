"""Pairs of ambiguous and unambiguous sentences."""

from pathlib import Path

import pandas as pd

from synsurp.errors import InputError
from synsurp.tables.reading import read_table
from synsurp.tables.table import Table

REGIONS = 3  # the disambiguating word and two of spillover
# The ambiguous verb, from the first word at which a pair differs: "who was", "that" or "verb,".
_VERB_OFFSET = {"MVRR": 0, "NPS": -1, "NPZ": 0}
_SHARED = ["item", "ambiguity", "sentence"]
HEADERS = (
    [*_SHARED, "construction", "disambiguating_index"],
    [*_SHARED, "condition", "disambPosition_0idx"],  # the SAP Benchmark's
)


def read_items(path: Path) -> pd.DataFrame:
    return items_in(read_table(path, *HEADERS))


def items_in(table: Table) -> pd.DataFrame:
    """One row a sentence. `verb` is -1 unless it is ambiguous and of a known construction."""
    *_, kind, position = next(header for header in HEADERS if table.has(*header))
    construction = table.text(kind).str.upper().str.replace("/", "")
    ambiguity = table.text("ambiguity").str.lower()
    if (unknown := ~ambiguity.isin(["ambiguous", "unambiguous"])).any():
        table.fail(unknown, "ambiguity is {}, not ambiguous or unambiguous", ambiguity)
    items = pd.DataFrame(
        {
            "construction": construction.str.replace("_U?AMB$", "", regex=True),
            "item": table.text("item"),
            "ambiguous": ambiguity == "ambiguous",
            "sentence": table.shown("sentence"),
            "disambiguating": table.whole_numbers(position),
            "verb": -1,
        }
    )
    items.insert(0, "sentence_id", items["construction"] + "-" + items["item"] + "-" + ambiguity)
    words = items["sentence"].str.split()
    if (outside := ~items["disambiguating"].between(1, words.str.len() - REGIONS)).any():
        table.fail(outside, f"{position} counts from 0, and needs a word before and two after it")
    for (name, item), pair in items.groupby(["construction", "item"]):
        place = f"{table.source}, row {pair.index[0]}: item {item} {name}"
        if sorted(pair["ambiguous"]) != [False, True]:
            raise InputError(f"{place} needs one ambiguous and one unambiguous sentence")
        control, ambiguous = pair.sort_values("ambiguous").index
        critical = {words[row][pair.at[row, "disambiguating"]] for row in pair.index}
        if len(critical) > 1:
            raise InputError(f"{place} has two disambiguating words: {' and '.join(critical)}")
        same = [a == b for a, b in zip(words[ambiguous], words[control], strict=False)]
        if name in _VERB_OFFSET:
            verb = [*same, False].index(False) + _VERB_OFFSET[name]
            if not 0 <= verb < pair.at[ambiguous, "disambiguating"]:
                raise InputError(f"{place} must differ between its verb and disambiguating word")
            items.at[ambiguous, "verb"] = verb
    return items.reset_index(drop=True)
