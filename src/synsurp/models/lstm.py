"""A memory in which each node's state follows from the state of the node beneath it."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from synsurp.models.architectures import Architecture
from synsurp.models.batch import Grid, padded
from synsurp.models.circuit import Circuit, lstm_unit
from synsurp.models.fused import Rows, lstm_step
from synsurp.models.gold import GoldActions
from synsurp.models.kernels import Dropout, linear
from synsurp.models.stacks import NewNodes


def _run_library_lstm(layer: nn.LSTM, inputs: Tensor) -> Tensor:
    """Autocast would run cuDNN's LSTM in float16, where unscaled gradients underflow."""
    with torch.autocast("cuda", enabled=False):
        return layer(inputs.float() if inputs.is_cuda else inputs)[0]


class LstmMemory(nn.Module):
    def __init__(self, architecture: Architecture, dropout: float) -> None:
        super().__init__()
        width = architecture.width
        self.layers: Any = nn.ModuleList(
            nn.LSTM(width, width, batch_first=True) for _ in range(architecture.layers)
        )
        self.dropout = Dropout(dropout)
        self.branches = architecture.composition  # otherwise a stack only ever grows

    def forward(self, vectors: Tensor, gold: GoldActions) -> Tensor:
        """[nodes, width] -> [nodes, width], for a batch of gold trees."""
        if not self.branches:
            grid = Grid.of(gold, vectors)
            states = grid.spread(vectors)
            for number, layer in enumerate(self.layers):
                states = _run_library_lstm(layer, self.dropout(states) if number else states)
            return grid.gather(states)
        node, first_state = np.arange(len(gold.parent)), 1 + len(vectors)
        parent_state = np.where(gold.parent < 0, 0, first_state + gold.parent)
        operations = np.stack([np.zeros_like(node), gold.depth, 1 + node, parent_state], axis=1)
        results = padded(first_state + node)
        circuit = Circuit.schedule(len(vectors), operations, results, vectors.device)
        for number, layer in enumerate(self.layers):
            inputs = self.dropout(vectors) if number else vectors
            vectors = circuit.run(inputs, [lstm_unit(layer, "l0")])
        return vectors

    def push(self, held: Rows, new: NewNodes, states: Tensor) -> Tensor:
        """Compute the nodes that hold these vectors in search. Returns [rows, width] outputs.

        `states` is [layers, 2, nodes, width], here hidden states and cells; node 0's are zeros.
        """
        beneath = new.beneath[new.node]
        parents, sibling_of = np.unique(beneath, return_inverse=True)  # siblings share a product
        inputs, at = np.unique(held.at, return_inverse=True)  # as do nodes that hold one vector
        parents, vectors = padded(parents), Rows(held.table, padded(inputs)).gather()
        for layer, (hidden, cells) in zip(self.layers, states, strict=True):
            from_input = linear(vectors, layer.weight_ih_l0, layer.bias_ih_l0)
            below = linear(Rows(hidden, parents).gather(), layer.weight_hh_l0, layer.bias_hh_l0)
            vectors, cell = lstm_step(
                Rows(from_input, at), Rows(below, sibling_of), Rows(cells, beneath)
            )
            Rows(hidden, new.node).put(vectors)
            Rows(cells, new.node).put(cell)
            at = np.arange(len(vectors))
        return vectors
