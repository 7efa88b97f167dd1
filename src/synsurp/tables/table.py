"""A user's table. Cells stay text until a column is asked for as numbers."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np
import pandas as pd

from synsurp.errors import InputError

_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-"]
_NUMBER = r"[-+]?(inf|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)"


def header_key(name: object) -> str:
    """`Sentence ID`, `sentence_id` and R's `Sentence.ID` are one name."""
    return re.sub(r"[\s_.-]", "", str(name).lower())


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # indexed by the row's number in its file
    source: object
    separator: str = ""
    # By a header's key: the first cell of that column which a spreadsheet did not keep as typed.
    converted: Mapping[str, str] = field(default_factory=dict)

    def column(self, name: str) -> pd.Series | None:
        found = [each for each in self.frame.columns if header_key(each) == header_key(name)]
        if len(found) > 1:
            raise InputError(f"{self.source}: {len(found)} columns are called {name!r}")
        return self.frame[found[0]] if found else None

    def has(self, *names: str) -> bool:
        return all(self.column(name) is not None for name in names)

    def others(self, *used: str) -> pd.DataFrame:
        """The columns apart from `used`."""
        keys = set(map(header_key, used))
        others = self.frame.loc[:, [header_key(name) not in keys for name in self.frame.columns]]
        if others.columns.has_duplicates:
            name = others.columns[others.columns.duplicated()][0]
            raise InputError(f"{self.source}: two columns are called {name!r}")
        return others

    def fail(self, faulty: pd.Series, cause: str, cells: pd.Series | None = None) -> NoReturn:
        """Report the first faulty row; `{}` in `cause` stands for its entry of `cells`."""
        row = faulty.idxmax()
        cause = cause if cells is None else cause.replace("{}", repr(str(cells[row])[:60]), 1)
        raise InputError(f"{self.source}, row {row}: {cause}")

    def text(self, name: str, may_be_empty: bool = False) -> pd.Series:
        if (column := self.column(name)) is None:
            present = ", ".join(map(str, self.frame.columns))
            raise InputError(f"{self.source}: no column {name!r} among: {present}")
        text = column.astype("str").fillna("").str.strip()
        if not may_be_empty and (empty := text == "").any():
            self.fail(empty, f"{name} is empty")
        return text

    def shown(self, name: str, may_be_empty: bool = False) -> pd.Series:
        """Text that readers saw. Ibex, and so the SAP Benchmark, writes its commas as %2C."""
        if cell := self.converted.get(header_key(name)):
            raise InputError(
                f"{self.source}, cell {cell}: the spreadsheet has turned this {name} into a date, "
                "a truth value or a formatted number. Format the column as text, and type it again"
            )
        return self.text(name, may_be_empty).str.replace("%2C", ",", regex=False)

    def numbers(self, name: str) -> pd.Series:
        """Floats, with NaN for a missing value. A decimal comma is read unless it is ambiguous."""
        column = self.column(name)
        if column is not None and pd.api.types.is_numeric_dtype(column):
            return column.astype(float)
        text = self.text(name, may_be_empty=True)
        cells = _truth_as_digits(text)
        cells = cells.mask(cells.isin(_MISSING), "nan")
        comma, point = cells.str.contains(",", regex=False), cells.str.contains(".", regex=False)
        if comma.any() and point.any():
            self.fail(comma, f"{name} mixes decimal points with commas, as in {{}}", text)
        cells, marked = cells.str.replace(",", ".", regex=False), comma | point
        if not (valid := cells.str.fullmatch(f"nan|{_NUMBER}")).all():
            self.fail(~valid, f"{name} {{}} is not a number", text)
        numbers = cells.astype(float)
        if marked.any() and cells[marked].str.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}").all():
            # A point is doubted only where it is not the usual decimal mark, or beside 822 and 726.
            whole = numbers[~marked & (numbers != 0)].abs().median()
            if comma.any() or self.separator == ";" or whole > 20 * numbers[marked].abs().median():
                cause = f"{name} {{}} may be thousands or decimals; save it without separators"
                self.fail(marked, cause, text)
        return numbers

    def is_among(self, name: str, values: Collection[object]) -> pd.Series:
        """TRUE matches 1, and so does the 1.0 that a column with empty cells is often saved as."""
        cells, wanted = (
            _truth_as_digits(text).str.replace(r"^(-?\d+)[.,]0{1,2}$", r"\1", regex=True)
            for text in (self.text(name, True), pd.Series(map(str, values), dtype="str"))
        )
        return cells.isin(wanted)

    def whole_numbers(self, name: str) -> pd.Series:
        numbers = self.numbers(name)
        if (faulty := ~np.isfinite(numbers) | (numbers % 1 != 0) | (numbers.abs() > 1e15)).any():
            self.fail(faulty, f"{name} {{}} is not a whole number", self.text(name, True))
        return numbers.astype("int64")


def _truth_as_digits(text: pd.Series) -> pd.Series:
    return text.str.lower().replace({"true": "1", "false": "0"})


def from_frame(frame: pd.DataFrame, source: object) -> Table:
    return Table(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), source)
