"""Finding the table in a file as people save it: csv, tsv, xlsx or parquet."""

import csv
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from synsurp.errors import InputError
from synsurp.files import encoding_of
from synsurp.tables.formulas import unguarded
from synsurp.tables.table import Table, from_frame, header_key

HEADER_WITHIN = 50  # rows
TABLE_SUFFIXES = (".csv", ".tsv", ".tok", ".xls", ".xlsx", ".xlsm", ".parquet", ".gz", ".xz")
_UNPACK: dict[str, Callable[[bytes], bytes]] = {".gz": gzip.decompress, ".xz": lzma.decompress}
# Spreadsheets double a quote inside quotes, R's write.table escapes it, and plain TSV has none.
_QUOTINGS: list[dict[str, Any]] = [{}, {"escapechar": "\\"}, {"quoting": csv.QUOTE_NONE}]

Rows = Iterator[tuple[int, list[str]]]  # each with its number in the file


def read_table(
    path: Path,
    *headers: Collection[str],
    only: Collection[str] = (),
    advice: str = "",
    short_rows: bool = False,
) -> Table:
    """The header is the first row that has one of `headers`; `advice` is given if none has.

    `only` names the columns to keep, which spares memory on large files. With `short_rows`, the
    cells that a row lacks at its end are empty.
    """
    reader = _Reader(path, headers, {header_key(name) for name in only}, advice, short_rows)
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            table = from_frame(pd.read_parquet(path), path)
            if not reader.is_header(list(table.frame.columns)):
                reader.no_header([list(map(str, table.frame.columns))])
            return table
        return reader.workbook() if suffix in (".xlsx", ".xlsm") else reader.delimited()
    except InputError:
        raise
    except (ValueError, EOFError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError) as error:
        raise InputError(f"{path}: not a readable {suffix} file ({error})") from None


@dataclass
class _Reader:
    path: Path
    wanted: Sequence[Collection[str]]
    keep: set[str]
    advice: str
    short_rows: bool

    def is_header(self, cells: list[str]) -> bool:
        keys = set(map(header_key, cells))
        return any(set(map(header_key, header)) <= keys for header in self.wanted)

    def header(self, rows: Rows) -> list[str]:
        found = (cells for _, cells in islice(rows, HEADER_WITHIN) if self.is_header(cells))
        return [cell.strip() for cell in next(found, [])]

    def no_header(self, first: Sequence[list[str]]) -> NoReturn:
        needed = "; or ".join(", ".join(sorted(header)) for header in self.wanted)
        seen = f"It starts with: {', '.join(first[0])[:200]}" if first else "It is empty"
        advice = f". {self.advice}" if self.advice else ""
        raise InputError(
            f"{self.path}: found no header row with the columns {needed}. {seen}{advice}"
        )

    def workbook(self) -> Table:
        from synsurp.tables.workbooks import read_sheets

        sheets = read_sheets(self.path)
        found = [name for name, sheet in sheets.items() if self.header(enumerate(sheet.rows))]
        if len(found) > 1:
            names = ", ".join(found)
            raise InputError(f"{self.path}: the sheets {names} all have the columns; keep one")
        if not found:
            self.no_header([cells for sheet in sheets.values() for cells in sheet.rows[:1]])
        sheet = sheets[found[0]]
        header, frame = self.header(enumerate(sheet.rows)), self.frame(enumerate(sheet.rows, 1))
        converted = {
            header_key(header[column]): name
            for row, column, name in reversed(sheet.converted)
            if row >= frame.index[0]
        }
        return Table(frame, self.path, converted=converted)

    def delimited(self) -> Table:
        path = self.path
        content = _UNPACK.get(path.suffix.lower(), bytes)(path.read_bytes())
        encoding = encoding_of(content, path)

        def rows(separator: str, **dialect: Any) -> Rows:
            file = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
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
        found = {each: header for each in separators if (header := self.header(rows(each)))}
        if not found and (header := self.header(islice(rows(" "), 1))):  # as R's write.table has
            found = {" ": header}
        if not found:
            self.no_header([cells for _, cells in islice(rows(separators[0]), 1)])
        separator = max(found, key=lambda each: len(found[each]))
        failures = []
        for quoting in _QUOTINGS if separator == "\t" else _QUOTINGS[:2]:
            try:
                frame = self.frame(rows(separator, strict=True, **quoting), separator in "\t ")
                break
            except InputError as failure:
                failures.append(failure)
        else:
            raise failures[0]
        is_ours = "surprisal_bits" in found[separator]
        table = Table(frame.apply(unguarded, is_ours=is_ours), path, separator)
        is_list = (separator, len(found[separator])) == ("\t", 1)
        if is_list and (joined := frame.iloc[:, 0].str.contains("\n")).any():
            cause = "quotation marks span several lines, which may be one cell or several"
            table.fail(joined, f"{cause}. Add a column of ids, or save it as xlsx")
        return table

    def frame(self, rows: Rows, may_have_row_names: bool = False) -> pd.DataFrame:
        if not (written := self.header(rows)):
            self.no_header([])
        records: list[list[str]] = []
        header, kept, numbers = written, [], []
        for number, cells in rows:
            if not any(map(str.strip, cells)) or cells == written:
                continue
            if len(cells) == 1 < len(header) and cells[0].startswith("#"):
                continue
            if not records:
                if may_have_row_names and len(cells) == len(header) + 1 and cells[0] == "1":
                    header = ["", *header] if cells[-1] else header  # R gives them no heading
                kept = [
                    n
                    for n, name in enumerate(header)
                    if not self.keep or header_key(name) in self.keep
                ]
            if self.short_rows:
                cells += [""] * (len(header) - len(cells))
            if len(cells) < len(header) or any(map(str.strip, cells[len(header) :])):
                raise InputError(
                    f"{self.path}, row {number}: {len(cells)} cells under a header of "
                    f"{len(header)}. Quote any cell that holds the separator; in R, write with "
                    "row.names = FALSE"
                )
            numbers.append(number)
            records.append([cells[n] for n in kept])
        if not records:
            raise InputError(f"{self.path}: there is a header but no data")
        names = [header[n] or f"column_{n + 1}" for n in kept]
        frame = pd.DataFrame(records, numbers, names, "str")
        blank = [f"column_{n + 1}" for n in kept if not header[n]]
        return frame.drop(columns=[name for name in blank if (frame[name] == "").all()])
