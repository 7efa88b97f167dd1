from pathlib import Path
from typing import Any

from synsurp.corpora.corpus_settings import ReadingCorpus, ReadySurprisal
from synsurp.corpora.reading_times import read_ready_surprisal
from synsurp.tables.writing import write_table


def run(corpus: ReadingCorpus, ready: ReadySurprisal, record: dict[str, Any], output: Path) -> None:
    """Take one model's surprisal from the columns of a reading-time table."""
    table = read_ready_surprisal(corpus, ready, record["seed"])
    write_table(table, output, record | {"ready": ready.model_dump()})
