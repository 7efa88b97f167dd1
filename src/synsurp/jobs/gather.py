from pathlib import Path

import pandas as pd

from synsurp.tables.writing import read_cells, write_table


def run(parts: list[Path], output: Path) -> None:
    """Join tables end to end, leaving every cell as it is written."""
    write_table(pd.concat(map(read_cells, parts)), output)
