"""Stimuli in a text file: one passage a line, or Linger's items. Anything else is no prose."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from synsurp.errors import InputError
from synsurp.tables.reading import HEADER_WITHIN
from synsurp.tables.table import Table, header_key
from synsurp.text.tokens import visible

_LINGER_ITEM = re.compile(r"#\s*(\S+)\s+(\S*\d\S*)\s+(\S+)")
_SIGNS_OF_A_TABLE = {
    "hold tabs": r"\S *\t",
    "hold commas or semicolons with no space after them": r"(?a)[\w\"][,;](?!\d{3}\b)(?:\w|\"\w)",
    "hold several quoted cells": r'^(?:"[^"]*" +|[\d.]+ +)+"[^"]*"$',
    "start with a number": r"^\d+[a-z]?[.,:;)]?\s",
    "end with a number": r"\s\d+$",
}
_NAMED = "Name its columns, as in `--column sentence=NAME`, or leave only the sentences in it"


def has_header(lines: Sequence[str]) -> bool:
    """Whether a row names one of our columns, as when a spreadsheet is saved as .txt."""
    for line in map(str.strip, lines[:HEADER_WITHIN]):
        cells = re.split(r'[\t,;|]|" "', line)
        names = {header_key(cell.strip('" ')) for cell in cells}
        is_prose = "\t" not in line and re.search(r"[.!?]\W*$", line)
        if not is_prose and (names & {"sentence", "sentenceid"} or "sentence_id" in line.split()):
            return True
    return False


def read_lines(lines: Sequence[str], path: Path) -> Table:
    """A column `sentence`, with Linger's `experiment`, `item` and `condition` if it has them."""
    numbered = {n: line for n, line in enumerate(map(str.strip, lines), 1) if visible(line).strip()}
    if any(map(_LINGER_ITEM.fullmatch, numbered.values())):
        return _linger(numbered, path)
    text = pd.Series(numbered, dtype="str")
    table = Table(text.to_frame("sentence"), path)
    if (comment := text.str.match(r"#(\s|$)")).any():
        table.fail(comment, "{} is a comment, and would be scored. Remove it", text)
    for sign, pattern in _SIGNS_OF_A_TABLE.items():
        found = sum(bool(re.search(pattern, line)) for line in text)
        if 2 * found >= len(text) > (sign != "hold tabs") and found > ("number" in sign):
            raise InputError(f"{path}: this looks like a table, as its lines {sign}. {_NAMED}")
    return table


def _linger(lines: dict[int, str], path: Path) -> Table:
    items: dict[int, list[str]] = {}
    for number, line in lines.items():
        if heading := _LINGER_ITEM.fullmatch(line):
            items[number] = item = [*heading.groups(), ""]
        elif line.startswith("#") or not items:
            raise InputError(
                f"{path}, row {number}: a Linger item starts `# experiment 1 condition`"
            )
        elif not line.startswith(("?", "!")):  # questions, with and without feedback
            item[-1] += f" {line}"
    columns = ["experiment", "item", "condition", "sentence"]
    return Table(pd.DataFrame(list(items.values()), list(items), columns, "str"), path)
