"""The numeric side of search: stack nodes, shared by all hypotheses of a batch."""

import torch
import torch.nn.functional as F
from torch import Tensor

from synsurp.models.architectures import Architecture


class NodeStore:
    """A node is computed once and never changes. Node 0 is zeros, and stands for "none"."""

    def __init__(self, architecture: Architecture, device: torch.device) -> None:
        width = architecture.width
        self.states = torch.zeros(architecture.layers, 2, 1, width, device=device)
        self.vectors = torch.zeros(1, width if architecture.composition else 0, device=device)
        self.stacks = torch.zeros(1, 16, dtype=torch.int64, device=device)  # start ... the node
        self.free = self.stacks.new_empty(0)

    @staticmethod
    def bytes_per_node(architecture: Architecture) -> int:
        return 4 * architecture.width * (2 * architecture.layers + architecture.composition)

    def collect(self, tops: Tensor, needed: int) -> None:
        """Free the nodes that are on no stack of `tops`, and grow until `needed` fit easily."""
        used = torch.zeros(len(self.stacks), dtype=torch.bool, device=tops.device)
        used[self.stacks.index_select(0, tops)] = True
        used[0] = True
        if (more := 2 * (int(used.sum()) + needed) - len(used)) > len(used) // 4:
            self.states = F.pad(self.states, (0, 0, 0, more))
            self.vectors = F.pad(self.vectors, (0, 0, 0, more))
            self.stacks = F.pad(self.stacks, (0, 0, 0, more))
            used = F.pad(used, (0, more))
        self.free = (~used).nonzero()[:, 0]

    def allocate(self, tops: Tensor, depth: Tensor) -> tuple[Tensor, Tensor]:
        """Put a new node at `depth` on each stack. Returns the nodes and [rows, deepest] stacks."""
        nodes, self.free = self.free[: len(tops)], self.free[len(tops) :]
        deepest = int(depth.max()) + 1
        if deepest > self.stacks.shape[1]:
            self.stacks = F.pad(self.stacks, (0, 16))
        stacks = self.stacks.index_select(0, tops)
        stacks *= torch.arange(stacks.shape[1], device=tops.device) < depth[:, None]
        stacks.scatter_(1, depth[:, None], nodes[:, None])
        self.stacks.index_copy_(0, nodes, stacks)
        return nodes, stacks[:, :deepest]
