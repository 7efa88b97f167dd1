"""A text as a pretrained model's tokens, none of which belongs to two words."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from synsurp.errors import InputError
from synsurp.pretrained.loading import Pretrained
from synsurp.text.spacing import Shown

Tokens = list[tuple[int, int, int]]  # id, first character, and one past the last


def encode(
    pretrained: Pretrained, texts: Sequence[Shown], places: Sequence[str]
) -> list[np.ndarray]:
    """For each text, [tokens, 3] as in `Tokens`.

    A token that would reach into the next word, such as `."`, would tell of it, so it is cut.
    """
    encoded = []
    whole = tokenise(pretrained, [each.text for each in texts])
    for shown, tokens, place in zip(texts, whole, places, strict=True):
        _, starts, ends = np.array(tokens).reshape(-1, 3).T
        between = np.array(shown.ends[:-1], int)
        last = np.searchsorted(starts, between) - 1
        if len(tokens) and len(cuts := between[ends[last] > np.array(shown.starts[1:], int)]):
            tokens = tokenise(pretrained, [shown.text[: cuts[0]]])[0]
            for start, end in pairwise([*cuts.tolist(), len(shown.text)]):
                # After a line break, no tokenizer adds the space that it gives a text's first word.
                (after,) = tokenise(pretrained, ["\n" + shown.text[start:end]])
                tokens += [(n, start + max(a, 1) - 1, start + b - 1) for n, a, b in after if b > 1]
        encoded.append(np.array(tokens).reshape(-1, 3))
        if len(empty := np.flatnonzero(np.diff(word_ends(shown, encoded[-1]), prepend=0) == 0)):
            word = shown.text[shown.starts[empty[0]] : shown.ends[empty[0]]]
            raise InputError(f"{place}: the word {word!r} gets no token of its own")
    return encoded


def word_ends(shown: Shown, tokens: np.ndarray) -> np.ndarray:
    """How many tokens have been read when each word is over."""
    return np.searchsorted(tokens[:, 1], shown.ends)


def tokenise(pretrained: Pretrained, texts: list[str]) -> list[Tokens]:
    found = pretrained.tokenizer(
        texts,
        add_special_tokens=False,
        split_special_tokens=True,
        return_offsets_mapping=True,
        verbose=False,
    )
    return [
        [(token, *span) for token, span in zip(ids, spans, strict=True)]
        for ids, spans in zip(found["input_ids"], found["offset_mapping"], strict=True)
    ]
