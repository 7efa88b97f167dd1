from pathlib import Path

import pandas as pd

from synsurp.corpora.words import KEY
from synsurp.tables.writing import labelled, read_record, write_table


def run(surprisal: list[Path], output: Path) -> None:
    """The best kept parses at each word of each garden-path sentence, free and forced."""
    tables = []
    for path in surprisal:
        record = read_record(path)
        words = pd.read_parquet(
            path, columns=[*KEY, "word", "beam_emptied", "shares", "kept_parses"]
        )
        rows = words.explode(["shares", "kept_parses"])
        rows = rows.rename(columns={"shares": "probability", "kept_parses": "parse"})
        rows.insert(4, "rank", rows.groupby(KEY).cumcount() + 1)
        labels = {key: record[key] for key in ("dataset", "model", "seed", "beam")}
        tables.append(labelled(rows, **labels).assign(note=record["note"]))
    write_table(pd.concat(tables), output)
