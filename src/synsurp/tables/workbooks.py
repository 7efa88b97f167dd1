"""The cells of an xlsx file as text."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import openpyxl
from openpyxl.utils.escape import unescape


class Sheet(NamedTuple):
    rows: list[list[str]]  # all of one length
    # Cells that show something else than their value: row from 1, column from 0, and name.
    converted: list[tuple[int, int, str]]


def read_sheets(path: Path) -> dict[str, Sheet]:
    sheets = {}
    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as workbook:
        for cells in workbook.worksheets:
            cells.reset_dimensions()  # some programs record them wrongly
            sheets[cells.title] = sheet = Sheet([], [])
            for row in cells.iter_rows():
                sheet.rows.append(["" if c.value is None else unescape(str(c.value)) for c in row])
                sheet.converted.extend(
                    (cell.row, cell.column - 1, cell.coordinate)
                    for cell in row
                    if cell.data_type != "s"
                    and cell.value is not None
                    and (cell.data_type != "n" or cell.number_format not in ("General", "@", "0"))
                )
            width = max(map(len, sheet.rows), default=0)
            for texts in sheet.rows:
                texts += [""] * (width - len(texts))
    return sheets
