"""Marks that divide a sentence into regions, which readers do not see."""

import re

import pandas as pd

from synsurp.tables.table import Table

_UNNAMED_MARK = re.compile(r"\s/\s|\S ?\| ?\S|(?:[^\W\d]{2}/[^\W\d]{2}.*){2}|(?:\w_[^\W_].*){2}")


def refuse_unnamed_marks(table: Table, text: pd.Series) -> None:
    marked = text.map(lambda line: bool(_UNNAMED_MARK.search(line[:2000])))
    if 2 * marked.sum() >= len(text):
        table.fail(
            marked,
            "{} seems to have marks between its regions. Name them, as in `--region-marks '/|'`; "
            "or give `--region-marks ''` if readers saw them",
            text,
        )


def split_regions(text: str, marks: str) -> list[list[str]]:
    """The words of each region. As in Linger, `_` joins words, and then spaces divide regions."""
    joins = "_" in marks and "_" in text
    dividers = marks.replace("_", "") + " " * joins
    regions = re.split(f"[{re.escape(dividers)}]", text) if dividers else [text]
    return [(region.replace("_", " ") if joins else region).split() for region in regions if region]
