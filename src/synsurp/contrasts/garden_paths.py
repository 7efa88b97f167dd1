"""Study 2 as contrasts: its suites, and its own names for their columns."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from synsurp.contrasts.beam_differences import beam_differences
from synsurp.contrasts.designs import suites_of_pairs
from synsurp.contrasts.effects import Scorer, contrast_tables
from synsurp.contrasts.fit_errors import Shifts
from synsurp.tables.writing import read_record, write_table


def effect_tables(
    pairs: Path,
    values: Mapping[Scorer, Sequence[pd.DataFrame]],
    column: str,
    unit: str,
    surprisal_files: Iterable[Path],
    shifts: Shifts = (),
) -> list[pd.DataFrame]:
    """The effects, those of each item, and the differences between beams."""
    searches = [each["search"] for each in map(read_record, surprisal_files) if "search" in each]
    action_beams = {search["word_beam"]: search["action_beam"] for search in searches}
    arguments = suites_of_pairs(pd.read_parquet(pairs), pairs), values, column, unit, shifts
    differences = beam_differences(*arguments, action_beams=action_beams).drop(columns="region")
    return [*contrast_tables(*arguments), differences]


def write_effects(tables: Iterable[pd.DataFrame], note: str, paths: Iterable[Path]) -> None:
    for table, path in zip(tables, paths, strict=True):
        named = table.rename(columns={"suite": "construction", "estimate": "gpe"})
        write_table(named.drop(columns="contrast").assign(note=note), path)
