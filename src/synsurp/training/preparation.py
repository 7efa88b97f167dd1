"""From treebank files to a corpus folder."""

from pathlib import Path

from synsurp.corpora.treebank_settings import Treebank
from synsurp.corpora.treebanks import TreeReader
from synsurp.files import replacing
from synsurp.progress import log
from synsurp.text.pieces import PieceSettings
from synsurp.training.corpus import Corpus, write_corpus


def prepare(treebank: Treebank, pieces: PieceSettings, folder: Path) -> Corpus:
    reader = TreeReader(treebank)
    with replacing(folder) as scratch:
        scratch.mkdir()
        trees = write_corpus(scratch, reader.splits(), pieces, treebank.convention)
    reader.report()
    log("trees: " + ", ".join(f"{count:,} {split}" for split, count in trees.items()))
    return Corpus(folder)
