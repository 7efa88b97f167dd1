"""From treebank files to a corpus folder."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from synsurp.corpora.treebank_settings import Part, Treebank
from synsurp.corpora.treebanks import TreeReader
from synsurp.files import replacing
from synsurp.progress import log
from synsurp.syntax.trees import Tree
from synsurp.text.pieces import PieceSettings
from synsurp.training.prepared import PreparedTreebank, write_prepared


def prepare(
    treebank: Treebank,
    pieces: PieceSettings,
    folder: Path,
    silver: Mapping[str, Sequence[Path]] | None = None,
) -> PreparedTreebank:
    """`silver` has further files for some splits. None of their trees is held out for another."""
    reader = TreeReader(treebank)
    splits: dict[str, Iterable[Tree]] = dict(reader.splits())
    silver_trees: Counter[str] = Counter()

    def counted(name: str, files: Sequence[Path]) -> Iterator[Tree]:
        for tree in reader.read([Part(list(files))]):
            silver_trees[name] += 1
            yield tree

    for name, files in (silver or {}).items():
        splits[name] = chain(splits[name], counted(name, files))
    with replacing(folder) as scratch:
        scratch.mkdir()
        trees = write_prepared(scratch, splits, pieces, treebank.convention)
        (scratch / "silver.json").write_text(json.dumps(silver_trees))
    reader.report()
    prepared = PreparedTreebank(folder)
    log("trees: " + ", ".join(f"{count:,} {split}" for split, count in trees.items()))
    log(f"digest: {prepared.digest}")
    return prepared
