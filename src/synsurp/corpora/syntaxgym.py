"""Test suites in SyntaxGym's JSON (Gauthier et al. 2020)."""

import json
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from synsurp.errors import InputError
from synsurp.files import read_text


class Suite(NamedTuple):
    name: str
    regions: pd.DataFrame  # item, condition, region, text; in reading order


def read_suite(path: Path) -> Suite:
    try:
        suite = json.loads(read_text(path))
        rows = [
            (item["item_number"], each["condition_name"], part["region_number"], part["content"])
            for item in suite["items"]
            for each in item["conditions"]
            for part in sorted(each["regions"], key=lambda part: part["region_number"])
        ]
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a SyntaxGym suite ({error!r})") from None
    return Suite(path.stem, pd.DataFrame(rows, columns=["item", "condition", "region", "text"]))
