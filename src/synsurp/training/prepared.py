"""A treebank as arrays of symbols on disk, which every model of a study trains from."""

import json
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers.decoders import ByteLevel

from synsurp.errors import InputError
from synsurp.models.gold import CLOSE, OPEN_SYMBOL, piece_symbols
from synsurp.progress import log
from synsurp.syntax.trees import Tree
from synsurp.text.pieces import Pieces, PieceSettings
from synsurp.text.tokens import Convention
from synsurp.text.vocabulary import Vocabulary

MAX_LABELS = 1000
_CHUNK = 1 << 22  # symbols handled at once


class Split(NamedTuple):
    symbols: np.ndarray  # as `models.gold` defines them; memory-mapped
    bounds: np.ndarray  # [trees, 2]


class PreparedTreebank:
    """A prepared treebank."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.vocabulary = Vocabulary.load(folder)
        self.digest: str = json.loads((folder / "corpus.json").read_bytes())["digest"]
        self.piece_counts: np.ndarray = np.load(folder / "piece_counts.npy")

    def trees(self, name: str, numbers: np.ndarray | None = None) -> Iterator[Tree]:
        """The cleaned trees of a split, or those with these numbers."""
        symbols, bounds = self.split(name)
        tokenizer, decoder = self.vocabulary.pieces.tokenizer, ByteLevel()

        @cache
        def token(pieces: tuple[int, ...]) -> str:
            return decoder.decode([str(tokenizer.id_to_token(piece)) for piece in pieces]).strip()

        for start, end in bounds if numbers is None else bounds[numbers]:
            nodes, pieces = [Tree("", [])], []
            for symbol in symbols[start:end].tolist():
                if symbol == CLOSE:
                    closed = nodes.pop()
                    nodes[-1].children.append(closed)
                elif symbol < 0:
                    nodes.append(Tree(self.vocabulary.labels[OPEN_SYMBOL - symbol], []))
                else:
                    pieces.append(symbol // 2)
                    if symbol % 2:
                        nodes[-1].children.append(token(tuple(pieces)))
                        pieces.clear()
            yield closed

    def silver_trees(self, name: str) -> int:
        """How many trees at the end of a split are model-labelled."""
        path = self.folder / "silver.json"
        return int(json.loads(path.read_bytes()).get(name, 0)) if path.exists() else 0

    def split(self, name: str) -> Split:
        offsets = np.load(self.folder / f"{name}.offsets.npy")
        symbols = np.memmap(self.folder / f"{name}.symbols", np.int32, mode="r")
        return Split(np.asarray(symbols), np.stack([offsets[:-1], offsets[1:]], axis=1))


def write_prepared(
    folder: Path,
    splits: Mapping[str, Iterable[Tree]],
    piece_settings: PieceSettings,
    convention: Convention,
) -> dict[str, int]:
    """Read each tree once, learn the vocabulary from `train`, and return the trees per split."""
    tokens: dict[str, int] = {}
    labels: dict[str, int] = {}
    flat = {name: _flatten(trees, tokens, labels) for name, trees in splits.items()}
    for name, (_, offsets) in flat.items():
        if len(offsets) == 1:
            raise InputError(f"the treebank's {name} split has no usable tree")
    if len(labels) > MAX_LABELS:
        raise InputError(f"the treebank has {len(labels)} labels; the limit is {MAX_LABELS}")

    counts = np.zeros(len(tokens), np.int64)
    for chunk in _chunks(flat["train"][0]):
        counts += np.bincount(chunk[chunk >= 0], minlength=len(tokens))
    _report_cut_tokens(dict(zip(tokens, counts.tolist(), strict=True)), convention)
    pieces = Pieces.build(piece_settings, dict(zip(tokens, counts.tolist(), strict=True)))
    encoded = pieces.encode(list(tokens))
    weights = np.repeat(counts, [len(ids) for ids in encoded])
    np.save(folder / "piece_counts.npy", np.bincount(np.concatenate(encoded), weights, len(pieces)))

    # What each flat symbol becomes. Brackets are negative, so they index from the end.
    ordered = sorted(labels)
    expansions = [piece_symbols(ids, [False] * (len(ids) - 1) + [True]) for ids in encoded]
    expansions += [[OPEN_SYMBOL - ordered.index(label)] for label in reversed(labels)] + [[CLOSE]]
    for name, (symbols, offsets) in flat.items():
        _write_expanded(folder, name, symbols, offsets, expansions)
    Vocabulary(pieces, tuple(ordered), convention).save(folder)

    digest = sha256()
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    trees = {name: len(offsets) - 1 for name, (_, offsets) in flat.items()}
    (folder / "corpus.json").write_text(json.dumps({"digest": digest.hexdigest(), "trees": trees}))
    return trees


def _report_cut_tokens(counts: Mapping[str, int], convention: Convention) -> None:
    """A model would meet these tokens in one piece in training, and in several in stimuli."""
    # A clitic or a dash is a token only as part of a word, so it is tried at the end of one too.
    cut = Counter(
        {
            token: count
            for token, count in counts.items()
            if count and convention.split(token) != [token] != convention.split(f"a{token}")[1:]
        }
    )
    examples = ", ".join(repr(token) for token, _ in cut.most_common(5))
    log(
        f"{cut.total():,} of {sum(counts.values()):,} training tokens would be cut in stimuli"
        + (f", such as {examples}" if cut else "")
    )


def _flatten(
    trees: Iterable[Tree], tokens: dict[str, int], labels: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Brackets and token numbers, and where each tree starts. Adds to `tokens` and `labels`."""
    symbols, offsets = array("i"), array("q", [0])

    def visit(tree: Tree) -> None:
        symbols.append(OPEN_SYMBOL - labels.setdefault(tree.label, len(labels)))
        for child in tree.children:
            if isinstance(child, str):
                symbols.append(tokens.setdefault(child, len(tokens)))
            else:
                visit(child)
        symbols.append(CLOSE)

    for tree in trees:
        visit(tree)
        offsets.append(len(symbols))
    return np.asarray(symbols), np.asarray(offsets)


def _chunks(symbols: np.ndarray) -> list[np.ndarray]:
    return np.split(symbols, range(_CHUNK, len(symbols), _CHUNK))


def _write_expanded(
    folder: Path, name: str, symbols: np.ndarray, offsets: np.ndarray, expansions: list[list[int]]
) -> None:
    table = np.concatenate(expansions).astype(np.int32)
    sizes = np.array([len(expansion) for expansion in expansions])
    table_ends = sizes.cumsum()
    new_offsets, written = np.zeros_like(offsets), 0
    with (folder / f"{name}.symbols").open("wb") as file:
        for number, chunk in enumerate(_chunks(symbols)):
            ends = sizes[chunk].cumsum()
            index = np.repeat(table_ends[chunk] - ends, sizes[chunk]) + np.arange(ends[-1])
            file.write(table[index].tobytes())
            local = offsets - number * _CHUNK
            here = (local > 0) & (local <= len(chunk))
            new_offsets[here] = written + ends[local[here] - 1]
            written += ends[-1]
    np.save(folder / f"{name}.offsets.npy", new_offsets)
