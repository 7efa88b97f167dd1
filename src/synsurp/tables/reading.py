"""Reading a user's table. Cells stay text until a column is asked for as numbers."""

import csv
import gzip
import lzma
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from synsurp.errors import InputError
from synsurp.files import utf8_errors

HEADER_WITHIN = 50  # rows
_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-"]
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
# Spreadsheets double a quote inside quotes, R's write.table escapes it, and plain TSV has none.
_QUOTINGS: list[dict[str, Any]] = [{}, {"escapechar": "\\"}, {"quoting": csv.QUOTE_NONE}]


def header_key(name: object) -> str:
    """`Sentence ID`, `sentence_id` and R's `Sentence.ID` are one name."""
    return re.sub(r"[\s_.-]", "", str(name).lower())


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # indexed by the row's number in its file
    source: object
    separator: str = ""

    def column(self, name: str) -> pd.Series | None:
        found = [each for each in self.frame.columns if header_key(each) == header_key(name)]
        if len(found) > 1:
            raise InputError(f"{self.source}: {len(found)} columns are called {name!r}")
        return self.frame[found[0]] if found else None

    def has(self, *names: str) -> bool:
        return all(self.column(name) is not None for name in names)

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
        grouped = cells.str.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}")
        for marked, doubtful in ((comma, True), (point, self.separator == ";")):
            if doubtful and marked.any() and grouped[marked].all():
                cause = f"{name} {{}} may be thousands or decimals; save it without separators"
                self.fail(marked, cause, text)
        cells = cells.str.replace(",", ".", regex=False)
        valid = cells.str.fullmatch(r"nan|[-+]?(inf|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)")
        if not valid.all():
            self.fail(~valid, f"{name} {{}} is not a number", text)
        return cells.astype(float)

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


def read_table(path: Path, *headers: Collection[str], only: Collection[str] = ()) -> Table:
    """Read csv, tsv, xlsx or parquet. The header is the first row that has one of `headers`.

    `only` names the columns to keep, which spares memory on large files.
    """
    wanted = [set(header) for header in headers]
    keep = {header_key(name) for name in only}
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            return from_frame(pd.read_parquet(path), path)
        if suffix in (".xlsx", ".xlsm"):
            return _read_workbook(path, wanted, keep)
        with utf8_errors(path):
            return _read_delimited(path, wanted, keep)
    except InputError:
        raise
    except (ValueError, EOFError, zipfile.BadZipFile, lzma.LZMAError) as error:
        raise InputError(f"{path}: not a readable {suffix} file ({error})") from None


def _read_workbook(path: Path, wanted: list[set[str]], keep: set[str]) -> Table:
    sheets = pd.read_excel(path, None, header=None, dtype=str, na_filter=False, engine="openpyxl")
    rows = {name: list(enumerate(sheet.to_numpy().tolist(), 1)) for name, sheet in sheets.items()}
    found = [name for name in rows if _header(iter(rows[name]), wanted)]
    if len(found) > 1:
        raise InputError(f"{path}: the sheets {', '.join(found)} all have the columns; keep one")
    if not found:
        _no_header(path, wanted, [cells for sheet in rows.values() for _, cells in sheet[:1]])
    return Table(_frame(path, iter(rows[found[0]]), wanted, keep), path)


def _read_delimited(path: Path, wanted: list[set[str]], keep: set[str]) -> Table:
    def rows(separator: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
        opener = _OPENERS.get(path.suffix.lower(), open)
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True, **dialect)
            start = 1
            try:
                for cells in reader:
                    if reader.line_num > start and separator == "\t" and "\t" in "".join(cells):
                        raise csv.Error("a quotation mark is never closed")
                    yield start, cells
                    start = reader.line_num + 1
            except csv.Error as error:
                raise InputError(f"{path}, row {start}: {error}") from None

    # A header of one column fits any separator, and then the suffix decides.
    separators = ",;\t|" if ".csv" in map(str.lower, path.suffixes) else "\t,;|"
    found = {each: header for each in separators if (header := _header(rows(each), wanted))}
    if not found:
        _no_header(path, wanted, [cells for _, cells in islice(rows(separators[0]), 1)])
    separator = max(found, key=lambda each: len(found[each]))
    failures = []
    for quoting in _QUOTINGS if separator == "\t" else _QUOTINGS[:2]:
        try:
            frame = _frame(path, rows(separator, strict=True, **quoting), wanted, keep)
            return Table(frame, path, separator)
        except InputError as failure:
            failures.append(failure)
    raise failures[0]


def _header(rows: Iterator[tuple[int, list[str]]], wanted: list[set[str]]) -> list[str]:
    for _, cells in islice(rows, HEADER_WITHIN):
        keys = set(map(header_key, cells))
        if any(set(map(header_key, header)) <= keys for header in wanted):
            return [cell.strip() for cell in cells]
    return []


def _no_header(path: Path, wanted: list[set[str]], first: Sequence[list[str]]) -> NoReturn:
    needed = "; or ".join(", ".join(sorted(header)) for header in wanted)
    seen = f"It starts with: {', '.join(first[0])[:200]}" if first else "It is empty"
    raise InputError(f"{path}: found no header row with the columns {needed}. {seen}")


def _frame(
    path: Path, rows: Iterator[tuple[int, list[str]]], wanted: list[set[str]], keep: set[str]
) -> pd.DataFrame:
    header = _header(rows, wanted)
    if not header:
        _no_header(path, wanted, [])
    kept = [n for n, name in enumerate(header) if not keep or header_key(name) in keep]
    numbers, records = [], []
    for number, cells in rows:
        if not any(map(str.strip, cells)) or cells == header:
            continue
        if len(cells) < len(header) or any(map(str.strip, cells[len(header) :])):
            if len(cells) == 1 and cells[0].startswith("#"):
                continue
            raise InputError(
                f"{path}, row {number}: {len(cells)} cells under a header of {len(header)}. "
                "Quote any cell that holds the separator; in R, write with row.names = FALSE"
            )
        numbers.append(number)
        records.append([cells[n] for n in kept])
    if not records:
        raise InputError(f"{path}: there is a header but no data")
    frame = pd.DataFrame(records, numbers, [header[n] or f"column_{n + 1}" for n in kept], "str")
    blank = [f"column_{n + 1}" for n in kept if not header[n]]
    return frame.drop(columns=[name for name in blank if (frame[name] == "").all()])
