from pathlib import Path

import pandas as pd

from synsurp.corpora.sap import read_garden_path_times
from synsurp.stats.garden_paths import ITEM_COLUMNS, SUMMARY_COLUMNS, sweep_tables
from synsurp.tables.writing import labelled, write_table


def run(times: list[Path], published: dict[str, float], note: str, outputs: list[Path]) -> None:
    """Readers' own garden-path effects: from their rows if there are any, or else as published."""
    if times:
        tables = sweep_tables([(("human", 0, False), read_garden_path_times(times[0]))], "ms")
    else:
        rows = [
            {"construction": name, "region": "mean", "gpe": ms} for name, ms in published.items()
        ]
        tables = [
            labelled(table, unit="ms", model="human", beam=0, forced=False)
            for table in (
                pd.DataFrame(rows, columns=SUMMARY_COLUMNS),
                pd.DataFrame(columns=ITEM_COLUMNS),
            )
        ]
        note = "published value"
    for table, path in zip(tables, outputs, strict=True):
        write_table(table.assign(note=note), path)
