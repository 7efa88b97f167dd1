"""Writing a table in the format that its suffix names, whole or not at all."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from synsurp.errors import InputError
from synsurp.files import replacing
from synsurp.tables.formulas import guarded, unguarded

FORMAT_VERSION = 1  # of the record in a parquet file, and of the columns it describes
SUFFIXES = (".parquet", ".csv", ".tsv", ".xlsx")
_XLSX_ROWS = 1_048_575


def labelled(table: pd.DataFrame, **labels: object) -> pd.DataFrame:
    """`table` with constant columns in front."""
    return table.assign(**labels)[[*labels, *table.columns]]


def check_output(path: Path, *inputs: Path, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    """Refuse before the work is done, not after."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the output's name must end in one of {', '.join(suffixes)}")
    if path.is_dir():
        raise InputError(f"{path}: this is a folder")
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path}: the output would replace the input")


def write_table(frame: pd.DataFrame, path: Path, record: Mapping[str, Any] | None = None) -> None:
    """A parquet file keeps `record`, its units and settings, under the metadata key `synsurp`."""
    check_output(path)
    frame = frame.reset_index(drop=True)
    suffix = path.suffix.lower()
    with replacing(path) as scratch:
        if suffix == ".parquet":
            table = pa.Table.from_pandas(frame, preserve_index=False)
            ours = json.dumps({"format_version": FORMAT_VERSION, **(record or {})})
            metadata = table.schema.metadata | {b"synsurp": ours.encode()}
            pq.write_table(table.replace_schema_metadata(metadata), scratch)
        elif suffix == ".xlsx":
            _write_workbook(frame, scratch, path)
        else:
            cells = pd.DataFrame({n: guarded(each) for n, (_, each) in enumerate(frame.items())})
            header = guarded(frame.columns.to_series()).tolist()
            cells.to_csv(scratch, sep="\t" if suffix == ".tsv" else ",", header=header, index=False)


def read_cells(path: Path) -> pd.DataFrame:
    """A csv file that `write_table` wrote, with every cell as text."""
    cells = pd.read_csv(path, dtype="str", na_filter=False)
    return cells.apply(unguarded, is_ours=True) if len(cells) else cells


def read_record(path: Path) -> dict[str, Any]:
    """What `write_table` recorded in a parquet file; empty for any other file."""
    metadata = pq.read_schema(path).metadata if path.suffix.lower() == ".parquet" else None
    record: dict[str, Any] = json.loads((metadata or {}).get(b"synsurp", "{}"))
    if record.get("format_version", 0) > FORMAT_VERSION:
        raise InputError(f"{path}: format {record['format_version']} needs a later synsurp")
    return record


def _write_workbook(frame: pd.DataFrame, scratch: Path, path: Path) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(frame) > _XLSX_ROWS:
        raise InputError(f"{path}: a sheet holds {_XLSX_ROWS:,} rows; write parquet or csv")
    with pd.ExcelWriter(scratch, engine="openpyxl") as workbook:
        try:
            frame.to_excel(workbook, index=False)
        except IllegalCharacterError as error:
            raise InputError(f"{path}: {error} Write parquet or csv") from None
        for row in workbook.book.active.iter_rows():
            for cell in row:
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # or `=A1` would be a formula and `#N/A` an error
