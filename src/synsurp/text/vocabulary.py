"""All that a model needs to know about its treebank's symbols."""

import json
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from synsurp.text.pieces import Pieces
from synsurp.text.tokens import Convention


class Vocabulary(NamedTuple):
    pieces: Pieces
    labels: tuple[str, ...]
    convention: Convention

    def equals(self, other: "Vocabulary") -> bool:
        ours, theirs = (each.pieces.tokenizer.get_vocab() for each in (self, other))
        return (ours, self.labels) == (theirs, other.labels)

    def save(self, folder: Path) -> None:
        (folder / "tokenizer.json").write_text(self.pieces.tokenizer.to_str(), encoding="utf-8")
        rest = {
            "marker": self.pieces.marker,
            "labels": self.labels,
            "convention": self.convention.model_dump(),
        }
        (folder / "vocabulary.json").write_text(json.dumps(rest) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        rest = json.loads((folder / "vocabulary.json").read_bytes())
        pieces = Pieces(Tokenizer.from_file(str(folder / "tokenizer.json")), rest["marker"])
        return cls(pieces, tuple(rest["labels"]), Convention(**rest["convention"]))
