"""Keeping a spreadsheet from taking the text of a csv file for a formula."""

import pandas as pd

# Apostrophes that are there already count too, so that taking one off always undoes the guard.
_RISKY = r"'*\s*[=+@-]"
_HARMLESS = r"'*\s*(?:[^\pL\pN]*|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"


def _needs_guard(cells: pd.Series) -> pd.Series:
    text = cells.astype("string[pyarrow]")
    return (text.str.match(_RISKY) & ~text.str.fullmatch(_HARMLESS)).fillna(False).astype(bool)


def guarded(cells: pd.Series) -> pd.Series:
    """With an apostrophe before `=1+1` or `-s`, but not before a number or lone punctuation."""
    if pd.api.types.is_numeric_dtype(cells) or not (risky := _needs_guard(cells)).any():
        return cells
    return cells.astype(object).mask(risky, "'" + cells.astype("str"))


def unguarded(cells: pd.Series, is_ours: bool) -> pd.Series:
    """Undo `guarded`. In anyone else's file, an apostrophe that has a partner opens a quotation."""
    if not (marked := cells.str.startswith("'")).any():
        return cells
    bare = cells.str[1:]
    return cells.mask(marked & _needs_guard(bare) & (is_ours | ~bare.str.contains("'")), bare)
