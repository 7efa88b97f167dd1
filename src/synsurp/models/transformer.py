"""A memory of GPT-2 blocks, in which each node attends to the nodes on its stack."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from synsurp.models.architectures import Architecture
from synsurp.models.batch import Grid, on_device, padded
from synsurp.models.fused import Rows, stack_attention
from synsurp.models.gold import GoldActions
from synsurp.models.kernels import Dropout, Linear, compute_type
from synsurp.models.stacks import NewNodes


def _fused_attention(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor, rate: float
) -> Tensor:
    """CUDA's kernels that take a mask need heads of a multiple of 8. Zeros change no score."""
    size = query.shape[-1]
    if spare := -size % 8:
        query, key, value = (F.pad(each, (0, spare)) for each in (query, key, value))
    mixed = F.scaled_dot_product_attention(query, key, value, mask, rate, scale=size**-0.5)
    return mixed[..., :size]


class Block(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.query_key_value = Linear(width, 3 * width)
        self.attention_out = Linear(width, width)
        self.mlp_norm = nn.LayerNorm(width)
        self.mlp_in = Linear(width, 4 * width, "gelu")
        self.mlp_out = Linear(4 * width, width)
        self.dropout = Dropout(dropout)

    def project(self, stream: Tensor) -> Tensor:
        """[rows, 3 * width] queries, keys and values."""
        return self.query_key_value(self.attention_norm(stream))

    def forward(self, stream: Tensor, attended: Tensor) -> Tensor:
        """`attended` is [rows, width]: the values that each row's query has mixed."""
        stream = stream + self.dropout(self.attention_out(attended))
        return stream + self.dropout(self.mlp_out(self.mlp_in(self.mlp_norm(stream))))


class TransformerMemory(nn.Module):
    def __init__(self, architecture: Architecture, dropout: float) -> None:
        super().__init__()
        width = architecture.width
        self.heads = architecture.heads
        self.scale = (width // self.heads) ** -0.5
        self.positions = nn.Parameter(torch.randn(architecture.positions, width) * 0.02)
        self.blocks: Any = nn.ModuleList(Block(width, dropout) for _ in range(architecture.layers))
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)
        for module in self.blocks.modules():
            if isinstance(module, Linear):
                nn.init.normal_(module.weight, std=0.02)
                nn.init.zeros_(module.bias)

    def forward(self, vectors: Tensor, gold: GoldActions) -> Tensor:
        """[nodes, width] -> [nodes, width], for a batch of gold trees."""
        grid = Grid.of(gold, vectors)
        query_node, key_node = grid.node[:, None, :, None], grid.node[:, None, None, :]
        visible = (key_node <= query_node) & (
            query_node < on_device(gold.popped_at, vectors)[key_node]
        )
        visible = visible.tril()  # the copies that fill a row must stay unseen
        # [sentences, 1, time, time]
        mask = torch.where(visible, 0.0, -torch.inf).to(compute_type(vectors.device))

        def attend(projected: Tensor) -> Tensor:
            split = grid.spread(projected).unflatten(2, (3, self.heads, -1)).transpose(1, 3)
            query, key, value = split.unbind(2)  # [sentences, heads, time, size]
            if projected.is_cuda or not self.training:
                mixed = _fused_attention(query, key, value, mask, self.dropout.rate)
            else:  # the fused CPU kernel has no dropout, and its backward pass is slow in bfloat16
                scores = (query * self.scale @ key.mT).add_(mask)
                mixed = self.dropout(scores.softmax(-1)) @ value
            return grid.gather(mixed.transpose(1, 2).flatten(2))

        stream = vectors + F.embedding(on_device(padded(gold.depth), vectors), self.positions)
        for block in self.blocks:
            stream = block(stream, attend(block.project(stream)))
        return self.norm(stream)

    def push(self, held: Rows, new: NewNodes, states: Tensor) -> Tensor:
        """As `LstmMemory.push`, with keys and values for states."""
        attend = stack_attention(new, self.heads, states)
        # Nodes that hold one vector at one depth share the first block's query, key and value.
        inputs, at = np.unique(held.at * len(self.positions) + new.depth, return_inverse=True)
        which, depth = np.divmod(padded(inputs), len(self.positions))
        stream = Rows(held.table, which).gather().add_(Rows(self.positions, depth).gather())
        for number, (block, (keys, values)) in enumerate(zip(self.blocks, states, strict=True)):
            attended = attend(Rows(block.project(stream), at), keys, values)
            if number == 0:
                stream, at = Rows(stream, at).gather(), np.arange(len(at))
            stream = block(stream, attended)
        return self.norm(stream)
