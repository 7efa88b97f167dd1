"""Sentences as pieces, with the way back to the words that a reader saw."""

from collections.abc import Sequence
from typing import NamedTuple

from synsurp.text.pieces import Pieces
from synsurp.text.tokens import Convention


class Aligned(NamedTuple):
    pieces: list[int]
    token_ending_at: list[str | None]  # per piece: the token that it completes
    word_ends: list[int]  # per shown word: how many pieces have been read when it is over

    @property
    def ends_token(self) -> list[bool]:
        return [token is not None for token in self.token_ending_at]


def align(
    sentences: Sequence[Sequence[str]], pieces: Pieces, convention: Convention | None
) -> list[Aligned]:
    """Encode lists of words. Without a convention, each word is a treebank token already."""
    words = {word for sentence in sentences for word in sentence}
    tokens_of = {word: convention.split(word) if convention else [word] for word in words}
    tokens = list({token for split in tokens_of.values() for token in split})
    pieces_of = dict(zip(tokens, pieces.encode(tokens), strict=True))
    aligned = []
    for sentence in sentences:
        row = Aligned([], [], [])
        for word in sentence:
            for token in tokens_of[word]:
                row.pieces.extend(pieces_of[token])
                row.token_ending_at.extend([None] * (len(pieces_of[token]) - 1) + [token])
            row.word_ends.append(len(row.pieces))
        aligned.append(row)
    return aligned
