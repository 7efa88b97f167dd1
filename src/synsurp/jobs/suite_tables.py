from collections import defaultdict
from pathlib import Path

from synsurp.contrasts.designs import read_suites
from synsurp.contrasts.effects import Scorer
from synsurp.contrasts.settings import ItemLayout
from synsurp.contrasts.tables import predictions_by_seed, surprisal_tables
from synsurp.stats.surprisal_files import read_runs
from synsurp.tables.writing import write_table


def run(
    sources: list[Path], layout: ItemLayout, surprisal: list[Path], note: str, outputs: list[Path]
) -> None:
    """Every model's regions, contrasts and predictions on a study's suites."""
    suites, runs, scored = read_suites(sources, layout), read_runs(surprisal), defaultdict(list)
    for each, words in runs.items():
        scored[Scorer(each.model, each.beam)].append(words)
    tables = surprisal_tables(suites, scored)
    tables["predictions_by_seed"] = predictions_by_seed(suites, runs)
    for path in outputs:
        write_table(
            tables[path.stem].drop(columns="forced", errors="ignore").assign(note=note), path
        )
