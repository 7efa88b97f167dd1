"""LSTM cells and attention over stacks: compiled for a CPU, and from torch's kernels on a GPU."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from synsurp.models import cpu_kernels
from synsurp.models.batch import on_device
from synsurp.models.stacks import NewNodes, top_nodes

# What nn.LSTMCell runs on CUDA, in one launch each.
_library_cell = torch.ops.aten._thnn_fused_lstm_cell
_library_cell_backward = torch.ops.aten._thnn_fused_lstm_cell_backward_impl


class Rows(NamedTuple):
    """`table[at]`, not yet gathered."""

    table: Tensor
    at: np.ndarray

    def gather(self) -> Tensor:
        return self.table.index_select(0, on_device(self.at, self.table))

    def put(self, values: Tensor) -> None:
        if runs_compiled(values):
            self.table.numpy()[self.at] = values.numpy()
        else:
            self.table.index_copy_(0, on_device(self.at, values), values)


def runs_compiled(tensor: Tensor) -> bool:
    return tensor.is_cpu


def lstm_cell(sums: Tensor, previous_cell: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Hidden state, cell and the gates' activations, from [rows, 4 * width] sums, now spent."""
    if not runs_compiled(sums):
        return _library_cell(sums, torch.zeros_like(sums), previous_cell)
    new = sums.new_empty(2, *previous_cell.shape)
    cpu_kernels.lstm_cell(sums.numpy(), previous_cell.numpy(), *new.numpy())
    return new[0], new[1], sums


def lstm_cell_backward(
    gates: Tensor, previous_cell: Tensor, cell: Tensor, d_hidden: Tensor, d_cell: Tensor
) -> tuple[Tensor, Tensor]:
    """Gradients of the gates' sums and of the previous cell. It spends the first two arguments."""
    if not runs_compiled(gates):
        return _library_cell_backward(d_hidden, d_cell, previous_cell, cell, gates, False)[:2]
    operands = gates, previous_cell, cell, d_hidden, d_cell
    cpu_kernels.lstm_cell_backward(*(each.numpy() for each in operands))
    return gates, previous_cell


def lstm_step(from_input: Rows, from_state: Rows, previous_cell: Rows) -> tuple[Tensor, Tensor]:
    """Hidden state and cell in search, from the two parts of the gates' sums."""
    operands, cells = (from_input, from_state, previous_cell), previous_cell.table
    if not runs_compiled(cells):
        return _library_cell(*(each.gather() for each in operands))[:2]
    new = cells.new_empty(2, len(previous_cell.at), cells.shape[1])
    arrays = [array for table, at in operands for array in (table.numpy(), at)]
    cpu_kernels.lstm_step(*arrays, *new.numpy())
    return new[0], new[1]


# From [rows, 3 * width] queries, keys and values, and the store's [nodes, width] keys and values,
# which gain the new nodes', to [rows, width].
StackAttention = Callable[[Rows, Tensor, Tensor], Tensor]


def stack_attention(new: NewNodes, heads: int, like: Tensor) -> StackAttention:
    """Each new node attends to itself and to the nodes beneath it."""
    if not runs_compiled(like):
        return _sparse_attention(new, heads, like)

    def attend(projected: Rows, keys: Tensor, values: Tensor) -> Tensor:
        mixed = keys.new_empty(len(new.node), keys.shape[1])
        by_head = [each.numpy().reshape(len(each), heads, -1) for each in (keys, values, mixed)]
        own = projected.table.numpy().reshape(len(projected.table), 3, heads, -1)
        cpu_kernels.attend(own, projected.at, *new, *by_head)
        return mixed

    return attend


def _sparse_attention(new: NewNodes, heads: int, like: Tensor) -> StackAttention:
    """Keys and values are read where they lie. Gathering them would cost more than the blocks."""
    rows, height = len(new.node), new.depth + 1
    stacks, starts = top_nodes(new.beneath, new.node, height)
    on_stack = np.arange(height.max()) < height[:, None]
    node, seen, offsets, cells = (
        on_device(array, like) for array in (new.node, stacks, starts, np.flatnonzero(on_stack))
    )
    # Each head of each node is a row of its own: queries by head, keys and values by node.
    head = torch.arange(heads, device=like.device)[:, None]
    seen = (seen * heads + head).flatten()
    cells = (cells + head * on_stack.size).flatten()
    offsets = F.pad((offsets[1:] + head * len(stacks)).flatten(), (1, 0))
    shape = heads * rows, len(new.beneath) * heads
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # "beta state"
        pattern = torch.sparse_csr_tensor(
            offsets, seen, like.new_zeros(len(seen)), shape, check_invariants=False
        )
    scores = like.new_full((heads, *on_stack.shape), -torch.inf)

    def attend(projected: Rows, keys: Tensor, values: Tensor) -> Tensor:
        query, key, value = projected.gather().chunk(3, dim=1)
        size = query.shape[1] // heads
        query = query.view(rows, heads, size).transpose(0, 1).reshape(-1, size)
        keys = keys.index_copy_(0, node, key).view(-1, size)
        values = values.index_copy_(0, node, value).view(-1, size)
        products = torch.sparse.sampled_addmm(pattern, query, keys.T, beta=0, alpha=size**-0.5)
        weights = scores.put_(cells, products.values()).softmax(-1).take(cells)
        mixed = F.embedding_bag(
            seen, values, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
        )
        return mixed.view(heads, rows, size).transpose(0, 1).flatten(1)

    return attend
