from pathlib import Path

from synsurp.corpora.garden_paths import read_items
from synsurp.corpora.words import word_rows
from synsurp.tables.writing import write_table


def run(source: Path, note: str, words: Path, items: Path) -> None:
    """Check the garden-path items, and list their words."""
    table = read_items(source)
    sentences = table["sentence"].str.split().tolist()
    write_table(word_rows(table["sentence_id"].tolist(), sentences), words, {"note": note})
    write_table(table, items, {"note": note})
