from pathlib import Path

import pandas as pd

from synsurp.tables.writing import write_table


def run(parts: list[Path], output: Path) -> None:
    """Join tables end to end, leaving every cell as it is written."""
    write_table(pd.concat(pd.read_csv(path, dtype=str, na_filter=False) for path in parts), output)
