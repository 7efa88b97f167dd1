from pathlib import Path

from synsurp.corpora.treebank_settings import Treebank
from synsurp.text.pieces import PieceSettings
from synsurp.training.preparation import prepare


def run(
    treebank: Treebank,
    silver_train: list[Path],
    silver_dev: list[Path],
    pieces: PieceSettings,
    output: Path,
) -> None:
    """Clean the trees, learn the vocabulary, and store both."""
    prepare(treebank, pieces, output, {"train": silver_train, "dev": silver_dev})
