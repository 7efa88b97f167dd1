"""Readers' own times for the items of an experiment."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from synsurp.contrasts.designs import conditions_in
from synsurp.contrasts.suites import CELL, Suite
from synsurp.corpora import sap
from synsurp.corpora.reading_times import measured
from synsurp.corpora.word_columns import word_indices
from synsurp.errors import InputError
from synsurp.progress import log
from synsurp.settings import Settings
from synsurp.tables.reading import read_table
from synsurp.tables.table import Table


class TimeColumns(Settings):
    suite: str = "suite"
    reader: str = "reader"
    item: str = "item"
    condition: str | tuple[str, ...] = "condition"
    region: str = "region"
    word_index: str = "word_index"
    time: str = "time"


def read_item_times(
    path: Path, suites: Sequence[Suite], columns: TimeColumns
) -> dict[str, pd.DataFrame]:
    """By suite: CELL, region, `value` and any `reader`, one row for each reading of a region."""
    advice = "Name them, as in `--human-column time=RT`"
    table = read_table(path, [columns.item, columns.time], sap.ITEM_TIME_COLUMNS, advice=advice)
    if table.has(*sap.ITEM_TIME_COLUMNS) and not columns.model_fields_set:
        rows = sap.garden_path_times(table)
    else:
        rows = _by_columns(table, columns, suites)
    known = {suite.name: suite for suite in suites}
    found = {}
    for name, own in rows.groupby("suite"):
        if name not in known:
            table.fail(rows["suite"] == name, "the items have no suite {}", rows["suite"])
        own = _in_cells_of(known[name], own, table)
        if "reader" not in own:
            _require_means(own, table)
        found[name] = own if "region" in own else _summed(own, known[name], table)
        found[name] = found[name][found[name]["region"].isin(known[name].regions)].dropna()
        if found[name].empty:
            raise InputError(f"{path}: it has no time in the regions {list(known[name].regions)}")
        log(f"{name}: readers' effects rest on {len(found[name]):,} readings of a region")
    return {name: each.filter([*CELL, "region", "value", "reader"]) for name, each in found.items()}


def _by_columns(table: Table, columns: TimeColumns, suites: Sequence[Suite]) -> pd.DataFrame:
    is_one = len(suites) == 1 and not table.has(columns.suite)
    rows = pd.DataFrame(
        {
            "suite": suites[0].name if is_one else table.text(columns.suite),
            "item": table.text(columns.item),
            "condition": conditions_in(table, columns.condition, "--human-column"),
            "value": measured(table.numbers(columns.time), signed=None),
        }
    )
    by_region = table.has(columns.region) and "word_index" not in columns.model_fields_set
    if not by_region or table.has(columns.reader) or "reader" in columns.model_fields_set:
        rows["reader"] = table.text(columns.reader)
    if by_region:
        return rows.assign(region=table.whole_numbers(columns.region))
    return rows.assign(word_index=word_indices(table, columns.word_index))


def _in_cells_of(suite: Suite, rows: pd.DataFrame, table: Table) -> pd.DataFrame:
    """With conditions spelled as the suite's are, unless those differ only in letter case."""
    cells = pd.MultiIndex.from_tuples([sentence[:2] for sentence in suite.sentences])
    conditions = cells.unique(level=1)
    if (folded := conditions.str.casefold()).is_unique:
        spelled = rows["condition"].str.casefold().map(dict(zip(folded, conditions, strict=True)))
        rows = rows.assign(condition=spelled.fillna(rows["condition"]))
    stray = pd.Series(~pd.MultiIndex.from_frame(rows[CELL]).isin(cells), rows.index)
    if stray.any():
        table.fail(stray, "the items have no {}", rows["item"] + ", " + rows["condition"])
    return rows


def _require_means(rows: pd.DataFrame, table: Table) -> None:
    """Single readings need their readers, or the intervals would be far too short."""
    if (again := rows.duplicated([*CELL, "region"])).any():
        table.fail(
            again,
            "this item, condition and region already have a time, and no column is called reader. "
            "Name it, as in `--human-column reader=Subject`, or give means over readers",
        )


def _summed(rows: pd.DataFrame, suite: Suite, table: Table) -> pd.DataFrame:
    """Only where a reader has a time for every word of the region."""
    if (again := rows.duplicated(["reader", *CELL, "word_index"])).any():
        table.fail(again, "reader {} already has a row for this word", rows["reader"])
    words = suite.words().set_index([*CELL, "word_index"])[["word", "region"]]
    words["size"] = words.groupby([*CELL, "region"])["word"].transform("size")
    rows = rows.join(words, on=[*CELL, "word_index"])
    if rows["word"].isna().any():
        table.fail(rows["word"].isna(), "this position is past the end of its sentence")
    if table.has("word") and (other := table.shown("word")[rows.index] != rows["word"]).any():
        table.fail(other, "the items have the word {} here", rows["word"])
    sums = (
        rows.groupby(["reader", *CELL, "region", "size"])["value"]
        .agg(["sum", "count"])
        .reset_index()
    )
    return sums[sums["count"] == sums["size"]].rename(columns={"sum": "value"})
