from itertools import chain
from pathlib import Path

from synsurp.corpora.treebank_settings import Treebank
from synsurp.corpora.treebanks import TreeReader
from synsurp.files import replacing
from synsurp.progress import log
from synsurp.silver.overlap import runs_in_file, runs_of
from synsurp.silver.settings import Silver
from synsurp.silver.shards import write_shards


def run(
    text: list[Path], unseen: list[Path], settings: Silver, treebank: Treebank, output: Path
) -> None:
    """Select, tokenise and shard the text of the silver treebank."""
    splits = TreeReader(treebank).splits()
    runs = {run for tree in chain(splits["dev"], splits["test"]) for run in runs_of(tree.words())}
    runs = runs.union(*(runs_in_file(path, treebank.convention) for path in unseen))
    with replacing(output) as scratch:
        scratch.mkdir()
        write_shards(text, runs, settings, treebank.convention, scratch)
    log((output / "counts.csv").read_text())
