"""Batches of trees of about the same length."""

import numpy as np
import torch

from synsurp.models.gold import GoldActions
from synsurp.models.stack_model import StackModel
from synsurp.syntax.transitions import SHIFT
from synsurp.training.prepared import Split

_BATCHES_PER_POOL = 32  # sorting within pools wastes little padding and leaves batches random
_TREES_MEASURED_AT_ONCE = 4096


class Batches:
    """The trees of a split that fit a model's stack. The others are skipped and counted."""

    def __init__(self, model: StackModel, split: Split, batch_size: int) -> None:
        self.model, self.symbols, self.batch_size = model, split.symbols, batch_size
        measures = []
        for start in range(0, len(split.bounds), _TREES_MEASURED_AT_ONCE):
            bounds = split.bounds[start : start + _TREES_MEASURED_AT_ONCE]
            gold = model.lay_out(split.symbols, bounds)
            firsts = gold.offsets[:-1]
            deepest = np.maximum.reduceat(gold.depth, firsts)
            pieces = np.add.reduceat(gold.action == SHIFT, firsts)
            measures.append(np.stack([deepest, np.diff(gold.offsets), pieces]))
        deepest, nodes, pieces = np.concatenate(measures, axis=1)
        fits = deepest < model.architecture.positions
        self.bounds, self.nodes = split.bounds[fits], nodes[fits]
        self.pieces, self.skipped = int(pieces[fits].sum()), int((~fits).sum())

    def __len__(self) -> int:
        return -(-len(self.bounds) // self.batch_size)

    def order(self, seed: int, epoch: int) -> list[np.ndarray]:
        """Each batch's trees. They depend on nothing else, so a resumed run sees the same."""
        random = np.random.default_rng([seed, epoch])
        trees = random.permutation(len(self.bounds))
        pool = np.arange(len(trees)) // (self.batch_size * _BATCHES_PER_POOL)
        trees = trees[np.lexsort([self.nodes[trees], pool])]
        batches = np.split(trees, range(self.batch_size, len(trees), self.batch_size))
        return [batches[number] for number in random.permutation(len(batches))]

    def layout(self, trees: np.ndarray) -> GoldActions:
        return self.model.lay_out(self.symbols, self.bounds[trees])


def loss_per_piece(batches: Batches) -> float:
    """Nats a piece, for words and gold trees together."""
    model = batches.model.eval()
    sums = [model.log_probs(batches.layout(trees)).sum() for trees in batches.order(0, 0)]
    return -float(torch.stack(sums).double().sum()) / batches.pieces
