import random
from pathlib import Path

from synsurp.files import replacing
from synsurp.simulation.grammar import draw_tree
from synsurp.simulation.settings import SimulatedTrees


def run(settings: SimulatedTrees, outputs: list[Path]) -> None:
    """Draw the training, development and test trees."""
    for path, share in zip(outputs, (1, 20, 20), strict=True):
        chance = random.Random(f"{path.stem} {settings.seed}")
        with replacing(path) as scratch, scratch.open("w") as file:
            file.writelines(f"{draw_tree(chance)}\n" for _ in range(settings.sentences // share))
