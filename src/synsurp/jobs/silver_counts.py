from pathlib import Path

import pandas as pd

from synsurp.silver.shards import read_shard
from synsurp.tables.writing import write_table


def run(text: Path, shards: dict[str, int | None], note: str, output: Path) -> None:
    """What became of the raw text, and how much of it the budget takes."""
    lengths = [len(each) for shard in shards.items() for each in read_shard(text, *shard)]
    used = {"unit": ["sentences", "tokens"], "count": [len(lengths), sum(lengths)]}
    budgeted = pd.DataFrame(used).assign(fate="training, within the budget")
    counts = pd.concat([pd.read_csv(text / "counts.csv"), budgeted])
    write_table(counts.sort_values("unit", kind="stable").assign(note=note), output)
