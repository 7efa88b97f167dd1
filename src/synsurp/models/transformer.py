"""A memory of GPT-2 blocks, in which each node attends to the nodes on its stack."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from synsurp.models.architectures import Architecture
from synsurp.models.batch import Grid, on_device, padded
from synsurp.models.gold import GoldActions
from synsurp.models.kernels import Dropout, Linear, compute_type
from synsurp.models.stacks import NewNodes, top_nodes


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

    def forward(self, stream: Tensor, attend: Callable[[Tensor], Tensor]) -> Tensor:
        """`attend` maps [rows, 3 * width] queries, keys and values to [rows, width]."""
        attended = attend(self.query_key_value(self.attention_norm(stream)))
        stream = stream + self.dropout(self.attention_out(attended))
        return stream + self.dropout(self.mlp_out(self.mlp_in(self.mlp_norm(stream))))


class TransformerMemory(nn.Module):
    def __init__(self, architecture: Architecture, dropout: float) -> None:
        super().__init__()
        width = architecture.width
        self.heads = architecture.heads
        self.scale = (width // self.heads) ** -0.5
        self.positions = nn.Parameter(torch.randn(architecture.positions, width) * 0.02)
        self.blocks = nn.ModuleList(Block(width, dropout) for _ in range(architecture.layers))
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
            stream = block(stream, attend)
        return self.norm(stream)

    def push(self, vectors: Tensor, which: Tensor, new: NewNodes, states: Tensor) -> Tensor:
        """As `LstmMemory.push`, with keys and values for states.

        Keys and values are read where they lie. Gathering them would cost more than the blocks.
        """
        rows, heads, height = len(new.node), self.heads, new.depth + 1
        stacks, starts = top_nodes(new.beneath, new.node, height)
        on_stack = np.arange(height.max()) < height[:, None]
        node, depth, seen, offsets, cells = (
            on_device(array, vectors)
            for array in (new.node, new.depth, stacks, starts, np.flatnonzero(on_stack))
        )
        # Each head of each node is a row of its own: queries by head, keys and values by node.
        head = torch.arange(heads, device=vectors.device)[:, None]
        seen = (seen * heads + head).flatten()
        cells = (cells + head * on_stack.size).flatten()
        offsets = F.pad((offsets[1:] + head * len(stacks)).flatten(), (1, 0))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "beta state"
            pattern = torch.sparse_csr_tensor(
                offsets,
                seen,
                vectors.new_zeros(len(seen)),
                (heads * rows, states.shape[2] * heads),
                check_invariants=False,
            )
        scores = vectors.new_full((heads, *on_stack.shape), -torch.inf)

        def attend(keys: Tensor, values: Tensor, projected: Tensor) -> Tensor:
            query, key, value = projected.chunk(3, dim=1)
            size = query.shape[1] // heads
            query = query.view(rows, heads, size).transpose(0, 1).reshape(-1, size)
            keys = keys.index_copy_(0, node, key).view(-1, size)
            values = values.index_copy_(0, node, value).view(-1, size)
            products = torch.sparse.sampled_addmm(pattern, query, keys.T, beta=0, alpha=self.scale)
            weights = scores.put_(cells, products.values()).softmax(-1).take(cells)
            mixed = F.embedding_bag(
                seen,
                values,
                offsets,
                mode="sum",
                per_sample_weights=weights,
                include_last_offset=True,
            )
            return mixed.view(heads, rows, size).transpose(0, 1).flatten(1)

        stream = vectors.index_select(0, which) + self.positions.index_select(0, depth)
        for block, (keys, values) in zip(self.blocks, states, strict=True):
            stream = block(stream, partial(attend, keys, values))
        return self.norm(stream)
