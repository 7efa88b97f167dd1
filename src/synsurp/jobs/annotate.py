from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from synsurp.files import replacing
from synsurp.models.devices import claim_device
from synsurp.progress import progress
from synsurp.silver.annotation import write_trees
from synsurp.silver.parser_storage import load_parser
from synsurp.silver.shards import read_shard


def run(parser: Path, text: Path, shard: str, tokens: int, device: str, output: Path) -> None:
    """Parse one shard, or only its first `tokens` if that is not 0."""
    sentences = read_shard(text, shard, tokens or None)

    def counted() -> Iterator[list[str]]:
        with progress("sentences", len(sentences)) as advance:
            for sentence in sentences:
                yield sentence
                advance(1)

    with claim_device(device) as where, replacing(output) as scratch:
        write_trees(counted(), load_parser(parser, where), scratch, Counter())
