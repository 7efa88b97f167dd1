"""Study 2 as contrasts: its suites, and its own names for their columns."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from synsurp.contrasts.designs import suites_of_pairs
from synsurp.contrasts.suites import Suite
from synsurp.tables.writing import write_table


def load_pairs(path: Path) -> list[Suite]:
    return suites_of_pairs(pd.read_parquet(path), path)


def write_effects(tables: Iterable[pd.DataFrame], note: str, paths: Iterable[Path]) -> None:
    for table, path in zip(tables, paths, strict=True):
        named = table.rename(columns={"suite": "construction", "estimate": "gpe"})
        write_table(named.drop(columns="contrast").assign(note=note), path)
