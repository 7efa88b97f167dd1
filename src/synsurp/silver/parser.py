"""A constituency parser: a pretrained encoder that tags words and the gaps between them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch import Tensor, nn

from synsurp.models.batch import on_device, on_host
from synsurp.settings import Settings
from synsurp.silver.tetra_tags import Tag, best_sides, tree_of
from synsurp.syntax.trees import TaggedWord, Tree
from synsurp.text.tokens import Convention

# An uncased encoder is told each token's capitals, at its first piece.
_CONTINUES, _UNCAPITALISED, _CAPITALISED, _ALL_CAPITALS = _SHAPES = range(4)
_PIECES_AT_ONCE = {"cpu": 768, "cuda": 65_536}


class Tagset(Settings):
    """What a parser learns from its treebank, besides weights."""

    parts_of_speech: tuple[str, ...]
    word_chains: tuple[tuple[str, ...], ...]
    gap_chains: tuple[tuple[str, ...], ...]
    root: str
    convention: Convention


class Encoded(NamedTuple):
    """A sentence in the encoder's own pieces, between its start and end marks."""

    pieces: list[int]
    shapes: list[int]
    word_starts: list[int]  # each word's first piece, and then the end mark


class Logits(NamedTuple):
    """One row a word. A tag's number is 2 * its chain's, plus 1 for a right child."""

    part_of_speech: Tensor
    word: Tensor
    gap: Tensor  # after the word, so a sentence's last row means nothing


class Parser(nn.Module):
    def __init__(self, encoder: Any, tokenizer: Tokenizer, tagset: Tagset) -> None:
        super().__init__()
        self.encoder, self.tokenizer, self.tagset = encoder, tokenizer, tagset
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a literal "[SEP]" stays text
        self.start, self.end = tokenizer.encode("").ids
        self.most_pieces: int = encoder.config.max_position_embeddings - 2  # RoBERTa's offset
        self._pieces_of = lru_cache(maxsize=1 << 16)(self._encode_token)
        width = encoder.config.hidden_size
        self.shape_vectors = nn.Embedding(
            len(_SHAPES), encoder.get_input_embeddings().embedding_dim
        )
        nn.init.zeros_(self.shape_vectors.weight)
        self.sizes = [
            len(tagset.parts_of_speech),
            2 * len(tagset.word_chains),
            2 * len(tagset.gap_chains),
        ]
        # It reads a word's first and last pieces, and the next word's first.
        self.head = nn.Sequential(
            nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, sum(self.sizes))
        )

    @property
    def device(self) -> torch.device:
        return self.shape_vectors.weight.device

    def encode(self, tokens: Sequence[str]) -> Encoded:
        encoded = Encoded([self.start], [_CONTINUES], [1])
        for token in tokens:
            pieces, shapes = self._pieces_of(token)
            encoded.pieces.extend(pieces)
            encoded.shapes.extend(shapes)
            encoded.word_starts.append(len(encoded.pieces))
        encoded.pieces.append(self.end)
        encoded.shapes.append(_CONTINUES)
        return encoded

    def fits(self, tokens: Sequence[str]) -> bool:
        return 2 + sum(len(self._pieces_of(token)[0]) for token in tokens) <= self.most_pieces

    def _encode_token(self, token: str) -> tuple[list[int], list[int]]:
        # A normaliser may leave nothing of a token, and each needs a place.
        pieces = self.tokenizer.encode(token, add_special_tokens=False).ids or [self.end]
        capitals = _ALL_CAPITALS if len(token) > 1 and token.isupper() else _CAPITALISED
        first = capitals if token[0].isupper() else _UNCAPITALISED
        return pieces, [first] + [_CONTINUES] * (len(pieces) - 1)

    def forward(self, sentences: Sequence[Encoded]) -> Logits:
        lengths = np.array([len(sentence.pieces) for sentence in sentences])
        real = np.arange(lengths.max()) < lengths[:, None]  # [sentences, pieces]
        inputs = np.zeros((2, *real.shape), np.int64)
        read = []
        for row, (pieces, shapes, word_starts) in enumerate(sentences):
            inputs[:, row, : len(pieces)] = pieces, shapes
            starts = np.array(word_starts) + row * real.shape[1]
            read.append(np.stack([starts[:-1], starts[1:] - 1, starts[1:]], axis=1))
        like = self.shape_vectors.weight
        piece, shape = on_device(inputs, like)
        vectors = self.encoder.get_input_embeddings()(piece) + self.shape_vectors(shape)
        mask = None if real.all() else on_device(real, like)
        states = self.encoder(inputs_embeds=vectors, attention_mask=mask).last_hidden_state
        features = F.embedding(on_device(np.concatenate(read), like), states.flatten(0, 1))
        return Logits(*self.head(features.flatten(1)).float().split(self.sizes, dim=1))

    @torch.inference_mode()
    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """The best tree, with tags, for each list of tokens. Each must be one that `fits`."""
        encoded = list(map(self.encode, sentences))
        lengths = np.array([len(each.pieces) for each in encoded])
        trees: dict[int, Tree] = {}
        for batch in batches_by_length(lengths, _PIECES_AT_ONCE[self.device.type]):
            logits = self([encoded[number] for number in batch])
            # A softmax would shift all of a row alike, so the best tree is the same without it.
            by_side = [each.unflatten(1, (-1, 2)).max(1) for each in (logits.word, logits.gap)]
            # [words and gaps in turn, side]
            scores, chains = (
                on_host(torch.stack(pair, dim=1).flatten(0, 1))
                for pair in zip(*by_side, strict=True)
            )
            parts_of_speech, start = on_host(logits.part_of_speech.argmax(1)), 0
            for number in batch:
                end = start + len(sentences[number])
                places = slice(2 * start, 2 * end - 1)
                trees[number] = self._tree(
                    sentences[number], parts_of_speech[start:end], scores[places], chains[places]
                )
                start = end
        return [trees[number] for number in range(len(sentences))]

    def _tree(
        self, tokens: Sequence[str], parts: np.ndarray, scores: np.ndarray, chains: np.ndarray
    ) -> Tree:
        tagset, sides = self.tagset, best_sides(scores)
        chosen = zip(sides.tolist(), chains[np.arange(len(sides)), sides].tolist(), strict=True)
        tags = [
            Tag(bool(side), (tagset.gap_chains if place % 2 else tagset.word_chains)[chain])
            for place, (side, chain) in enumerate(chosen)
        ]
        words = map(TaggedWord, tokens, (tagset.parts_of_speech[part] for part in parts))
        return tree_of(tags, list(words), tagset.root)


def batches_by_length(
    lengths: np.ndarray, most_pieces: int, random: np.random.Generator | None = None
) -> list[np.ndarray]:
    """Sentences of about one length that, with padding, fill `most_pieces`; or one longer one."""
    order = np.arange(len(lengths)) if random is None else random.permutation(len(lengths))
    order = order[np.argsort(-lengths[order], kind="stable")]
    batches = []
    while len(order):
        batch, order = np.split(order, [max(1, most_pieces // lengths[order[0]])])
        batches.append(batch)
    return batches
