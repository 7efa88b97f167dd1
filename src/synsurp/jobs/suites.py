from pathlib import Path

from synsurp.contrasts.designs import read_suites
from synsurp.contrasts.settings import ItemLayout
from synsurp.contrasts.tables import words_of
from synsurp.tables.writing import write_table


def run(sources: list[Path], layout: ItemLayout, note: str, output: Path) -> None:
    """Check a study's suites, and list their words."""
    write_table(words_of(read_suites(sources, layout)), output, {"note": note})
