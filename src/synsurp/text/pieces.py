"""The subword pieces that models predict."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from synsurp.settings import Settings

Marker = Literal["end", "start"]
_SPACE = "Ġ"  # how a byte-level vocabulary writes a space


class PieceSettings(Settings):
    """The vocabulary that all trained models of a study share."""

    kind: Literal["bpe", "gpt2"] = "bpe"
    """`bpe` is trained on the treebank; `gpt2` downloads GPT-2's 50,257 pieces."""
    size: int = Field(8000, ge=256, le=250_000)
    """The most pieces that `bpe` learns, its 256 bytes included."""


class Pieces:
    """A byte-level BPE, so no text is unknown. A space marks each token's end or its start."""

    def __init__(self, tokenizer: Tokenizer, marker: Marker) -> None:
        tokenizer.encode_special_tokens = True  # a literal "<|endoftext|>" stays text
        self.tokenizer = tokenizer
        self.marker = marker

    @classmethod
    def build(cls, settings: PieceSettings, token_counts: Mapping[str, int]) -> "Pieces":
        if settings.kind == "gpt2":
            return cls(Tokenizer.from_pretrained("openai-community/gpt2"), "start")
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(" ", "merged_with_previous"),
                pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        )
        trainer = trainers.BpeTrainer(
            vocab_size=settings.size,
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            show_progress=False,
        )
        running_text = (
            f"{token} " * min(1000, count - done)
            for token, count in token_counts.items()
            for done in range(0, count, 1000)
        )
        tokenizer.train_from_iterator(running_text, trainer)
        return cls(tokenizer, "end")

    def __len__(self) -> int:
        return self.tokenizer.get_vocab_size()

    def encode(self, tokens: Sequence[str]) -> list[list[int]]:
        marked = [f"{token} " if self.marker == "end" else f" {token}" for token in tokens]
        return [each.ids for each in self.tokenizer.encode_batch(marked, add_special_tokens=False)]

    @cached_property
    def unfinished(self) -> np.ndarray:
        """[pieces] Whether the piece itself shows that its token goes on."""
        shows = np.zeros(len(self), dtype=bool)
        if self.marker == "end":
            for piece, index in self.tokenizer.get_vocab().items():
                shows[index] = not piece.endswith(_SPACE)
        return shows
