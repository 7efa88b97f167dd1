from pathlib import Path

from synsurp.corpora.treebank_settings import Treebank
from synsurp.text.pieces import PieceSettings
from synsurp.training.preparation import prepare


def run(treebank: Treebank, pieces: PieceSettings, output: Path) -> None:
    """Clean the trees, learn the vocabulary, and store both."""
    prepare(treebank, pieces, output)
