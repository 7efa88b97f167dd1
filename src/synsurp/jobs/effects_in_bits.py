from collections import defaultdict
from pathlib import Path

from synsurp.contrasts.effects import Scorer
from synsurp.contrasts.garden_paths import effect_tables, write_effects
from synsurp.stats.surprisal_files import read_runs


def run(items: Path, free: list[Path], forced: list[Path], note: str, outputs: list[Path]) -> None:
    """Garden-path effects on surprisal."""
    scored = defaultdict(list)
    for is_forced, paths in (False, free), (True, forced):
        for each, words in read_runs(paths).items():
            scored[Scorer(each.model, each.beam, is_forced)].append(words)
    write_effects(effect_tables(items, scored, "surprisal_bits", "bits", free), note, outputs)
