import random
from pathlib import Path

from synsurp.files import replacing
from synsurp.simulation.encoder import save_tiny_encoder
from synsurp.simulation.grammar import draw_tree, shown
from synsurp.simulation.settings import SimulatedTrees

_SENTENCES_IN_A_DOCUMENT = 5


def run(settings: SimulatedTrees, text: Path, encoder: Path) -> None:
    """Write raw text from the grammar, as Wikipedia's is laid out, and an encoder for it."""
    chance = random.Random(f"text {settings.seed}")
    with replacing(text) as scratch, scratch.open("w") as file:
        for number in range(settings.sentences // 2 // _SENTENCES_IN_A_DOCUMENT):
            trees = (draw_tree(chance) for _ in range(_SENTENCES_IN_A_DOCUMENT))
            lines = "\n".join(" ".join(shown(tree.words())) for tree in trees)
            file.write(f'<doc title="simulated {number}">\n{lines}\n</doc>\n')
    with replacing(encoder) as scratch:
        save_tiny_encoder(scratch, settings.seed)
