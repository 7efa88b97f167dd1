"""What the backbone says at each position of some texts. It runs once, for every hypothesis."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from synsurp.backbone.classes import CLASSES
from synsurp.pretrained.loading import Pretrained
from synsurp.pretrained.running import Runner

_MIDDLE = 0.6  # of the layers; syntax is easiest to read about there
_LEAST_MASS = 1e-20


class Contexts(NamedTuple):
    """A row for each piece of each text, about what comes before it; and one for the text's end."""

    piece: np.ndarray  # [rows] the backbone's id
    predictions: np.ndarray  # [rows, 1 + CLASSES] log-probability of the piece, and of each class
    states: np.ndarray  # [rows, 2 * the backbone's width] a middle layer and the last, normalised

    @classmethod
    def empty(cls, pretrained: Pretrained, texts: Sequence[list[int]]) -> "Contexts":
        piece = np.array([token for text in texts for token in (*text, 0)], np.int64)
        shapes = [(len(piece), 1 + CLASSES), (len(piece), 2 * state_width(pretrained))]
        return cls(piece, *(np.zeros(shape, np.float32) for shape in shapes))


def state_width(pretrained: Pretrained) -> int:
    return int(pretrained.model.get_output_embeddings().weight.shape[1])


def fill(
    contexts: Contexts,
    runner: Runner,
    shares: Tensor,
    texts: Sequence[list[int]],
    first_row: int = 0,
) -> Iterator[int]:
    """Write the rows of `texts`, yielding how many as it goes. `shares` is q(class | piece)."""
    width = contexts.states.shape[1] // 2

    def measure(probabilities: Tensor, layers: Sequence[Tensor]) -> Tensor:
        of_class = (probabilities @ shares.to(probabilities.dtype)).float()
        chosen = layers[round(_MIDDLE * (len(layers) - 1))], layers[-1]
        # A few models are wider inside than at their output, and are read in part.
        states = [F.layer_norm(F.pad(h.float(), (0, width - h.shape[1])), [width]) for h in chosen]
        return torch.cat([of_class.clamp(min=_LEAST_MASS).log(), *states], dim=1)

    starts = first_row + np.cumsum([0, *(len(text) + 1 for text in texts)])
    for text, position, found in runner.run(texts, measure):
        rows = slice(starts[text] + position, starts[text] + position + len(found))
        contexts.predictions[rows], contexts.states[rows] = np.hsplit(found, [1 + CLASSES])
        yield len(found)
