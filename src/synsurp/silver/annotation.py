"""Parsing any amount of text into a file of trees, in constant memory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path

from synsurp.errors import InputError
from synsurp.files import replacing
from synsurp.progress import log, progress
from synsurp.silver.parser import Parser
from synsurp.silver.raw_text import read_paragraphs
from synsurp.silver.selection import Selection

_SENTENCES_AT_ONCE = {"cpu": 2048, "cuda": 32_768}  # sorted by length, so that few are padded


def annotate(
    files: Sequence[Path], parser: Parser, output: Path, min_tokens: int, max_tokens: int
) -> None:
    """Write one tagged tree a line, in the order of the text."""
    selection = Selection(parser.tagset.convention, min_tokens, max_tokens)

    def sentences() -> Iterator[list[str]]:
        with progress("bytes read", sum(path.stat().st_size for path in files)) as advance:
            for path in files:
                for paragraph in read_paragraphs(path):
                    yield from selection.sentences(paragraph)
                    advance(len(paragraph.text.encode()) + 1)

    with replacing(output) as scratch:
        trees = write_trees(sentences(), parser, scratch, selection.skipped)
        if not trees:
            causes = "".join(f"; {count:,} {cause}" for cause, count in selection.skipped.items())
            raise InputError(f"{', '.join(map(str, files))}: no sentence to parse{causes}")


def write_trees(
    sentences: Iterable[list[str]], parser: Parser, output: Path, skipped: Counter[str]
) -> int:
    """Return how many were written. `skipped` gains those that do not fit, and is reported."""
    trees = tokens = 0
    with output.open("w", encoding="utf-8") as file:
        for batch in batched(sentences, _SENTENCES_AT_ONCE[parser.device.type]):
            fitting = list(filter(parser.fits, batch))
            skipped += Counter({"too long for the encoder": len(batch) - len(fitting)})
            file.writelines(f"{tree}\n" for tree in parser.parse(fitting))
            trees, tokens = trees + len(fitting), tokens + sum(map(len, fitting))
    log(f"wrote {trees:,} model-labelled trees of {tokens:,} tokens")
    for cause, count in skipped.most_common():
        log(f"skipped {count:,} sentences: {cause}")
    return trees
