"""Clean trees from treebank files, with an account of those left out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from synsurp.corpora.treebank_settings import Part, Treebank
from synsurp.errors import InputError
from synsurp.files import utf8_errors
from synsurp.progress import log
from synsurp.syntax.cleaning import MalformedTree
from synsurp.syntax.notation import leaves_of, with_loose_punctuation, with_tags
from synsurp.syntax.trees import Tree, escapes_brackets, read_trees

_MOST_MALFORMED = 0.01  # more than this share means that the files are of another kind
_HELD_OUT_EVERY = 20
_SAMPLE = 200  # trees that show how a file writes its words
_PRINTED_BY_PARSE = re.compile(r"[^\t]*\t(\d+)\t[01]\.\d+\t(?=\()")


class TreeReader:
    def __init__(self, treebank: Treebank, tagged: bool = False) -> None:
        self.treebank, self.tagged = treebank, tagged
        self.malformed: dict[str, str] = {}  # place -> cause
        self.too_long: set[str] = set()
        self.empty: set[Path] = set()

    def splits(self) -> dict[str, Iterator[Tree]]:
        """Trees are read as they are asked for, so no split is ever held in memory."""
        parts = self.treebank.parts()

        def held_out(wanted: bool) -> Iterator[Tree]:
            trees = enumerate(self.read(parts["train"]))
            return (tree for n, tree in trees if (n % _HELD_OUT_EVERY == 1) == wanted)

        def development() -> Iterator[Tree]:
            return self.read(parts["dev"]) if parts["dev"] else held_out(True)

        return {
            "train": self.read(parts["train"]) if parts["dev"] else held_out(False),
            "dev": development(),
            "test": self.read(parts["test"]) if parts["test"] else development(),
        }

    def report(self) -> None:
        for path in sorted(self.empty):
            log(f"skipped {path}: the file holds no tree")
        for place, cause in self.malformed.items():
            log(f"skipped {place}: {cause}")
        log(
            f"skipped {len(self.malformed)} malformed trees, and {len(self.too_long)} of more than "
            f"{self.treebank.max_tokens} tokens"
        )

    def read(self, parts: Sequence[Part]) -> Iterator[Tree]:
        faults: list[str] = []
        count = 0
        for files, most in parts:
            for tree in islice(chain.from_iterable(self._file(f, faults) for f in files), most):
                count += 1
                yield tree
        if len(faults) > _MOST_MALFORMED * count:
            raise InputError(
                f"{faults[0]}: {self.malformed[faults[0]]} "
                f"({len(faults)} of {len(faults) + count} trees are malformed)"
            )

    def _file(self, path: Path, faults: list[str]) -> Iterator[Tree]:
        line = 0
        with utf8_errors(path), path.open(encoding="utf-8-sig") as lines:
            escapes = escapes_brackets(lines)
            lines.seek(0)
            written = with_loose_punctuation(read_trees(_best_parses(lines), path, escapes))
            sample = list(islice(written, _SAMPLE))
            leaves = leaves_of([tree for _, tree in sample])
            for line, annotated in chain(sample, written):
                try:
                    trees = self.treebank.cleaning.apply(with_tags(annotated, leaves), self.tagged)
                except MalformedTree as fault:
                    faults.append(f"{path}, line {line}")
                    self.malformed[faults[-1]] = str(fault)
                    continue
                for tree in trees:
                    if len(tree.words()) <= self.treebank.max_tokens:
                        yield tree
                    else:
                        self.too_long.add(f"{path}, line {line}")
        if not line:
            self.empty.add(path)


def _best_parses(lines: Iterable[str]) -> Iterator[str]:
    """Of the lines that `synsurp parse` prints, only the trees of rank 1. Others pass."""
    for line in lines:
        printed = _PRINTED_BY_PARSE.match(line)
        yield line if not printed else line[printed.end() :] if printed[1] == "1" else ""
