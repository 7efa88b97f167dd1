"""Classes of pieces. A parser re-weights these, and leaves the rest to the backbone.

The commonest pieces are a class each. The others are classed by where they stand in a tree: under
which label, and whether first or last there. That needs no part-of-speech tags.
"""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

COMMON_PIECES, PLACES = 80, 48
CLASSES = COMMON_PIECES + PLACES
_HIDDEN, _STEPS, _PIECES_IN_A_STEP = 128, 1500, 512


class PieceClasses(nn.Module):
    """q(class | piece), from the backbone's embedding, so that unseen pieces have one too."""

    common: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("common", torch.zeros(COMMON_PIECES, dtype=torch.int64))
        self.places = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, PLACES)
        )

    def fit(
        self, embeddings: Tensor, pieces: np.ndarray, places: Sequence[int] | np.ndarray
    ) -> None:
        """From each piece of a treebank, and a number for the kind of place where it stands."""
        _, kind, seen = np.unique(places, return_inverse=True, return_counts=True)
        rank = np.argsort(np.argsort(-seen, kind="stable")).clip(max=PLACES - 1)  # the rare as one
        counts = np.bincount(pieces * PLACES + rank[kind], minlength=len(embeddings) * PLACES)
        table = torch.from_numpy(counts).view(-1, PLACES).float().to(embeddings.device)
        totals = table.sum(1)
        self.common.copy_(totals.argsort(descending=True, stable=True)[:COMMON_PIECES])
        optimiser = torch.optim.AdamW(self.places.requires_grad_(True).parameters(), 3e-3)
        # By the root of their counts, so that rare pieces teach what unseen ones are like.
        drawn = totals.sqrt().multinomial(_STEPS * _PIECES_IN_A_STEP, replacement=True)
        for step, chosen in enumerate(drawn.view(_STEPS, -1)):
            optimiser.param_groups[0]["lr"] = 3e-3 * (1 - step / _STEPS)
            shares = table[chosen] / totals[chosen, None]
            F.cross_entropy(
                self.places(embeddings[chosen]), shares, label_smoothing=0.005
            ).backward()
            optimiser.step()
            optimiser.zero_grad()
        for weights in self.places.requires_grad_(False).parameters():
            weights.copy_(weights.half())  # so that a model stored in half precision has the same

    @torch.no_grad()
    def forward(self, embeddings: Tensor) -> Tensor:
        """[pieces, CLASSES], each row summing to 1."""
        places = [self.places(part).softmax(1) for part in embeddings.split(_PIECES_IN_A_STEP)]
        shares = F.pad(torch.cat(places), (COMMON_PIECES, 0))
        shares[self.common] = torch.eye(COMMON_PIECES, CLASSES, device=shares.device)
        return shares
