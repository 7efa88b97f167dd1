"""One vector for a whole constituent."""

import numpy as np
import torch
from torch import Tensor, nn

from synsurp.models.batch import padded
from synsurp.models.circuit import Circuit, Unit, lstm_unit
from synsurp.models.kernels import Dropout, Linear, linear, lstm_cell
from synsurp.models.layout import Layout

_DIRECTIONS = ("l0", "l0_reverse")


class Composition(nn.Module):
    """Each direction of a BiLSTM reads the label, then the children from its own side."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width, bidirectional=True)
        self.dropout = Dropout(dropout)
        self.merge = Linear(2 * width, width)

    def forward(self, vectors: Tensor, labels: Tensor, layout: Layout) -> Tensor:
        """Fill in the [nodes, width] vectors that REDUCE pushes, for a batch of gold trees."""
        inputs = torch.cat([vectors[: len(layout.action)], labels])
        units = [lstm_unit(self.lstm, direction) for direction in _DIRECTIONS]
        units.append(Unit(self.merge.weight, self.merge.bias, self.dropout.rate))
        circuit = Circuit.schedule(
            len(inputs), layout.operations, padded(layout.vector_row), inputs.device
        )
        return circuit.run(inputs, units[: len(circuit.blocks)])


class Composer:
    """Composition during search, when the weights are fixed and children are at hand.

    Both directions go through each step together: rows are [constituents, direction].
    """

    def __init__(self, composition: Composition, labels: Tensor) -> None:
        self.merge = composition.merge
        units = [lstm_unit(composition.lstm, direction) for direction in _DIRECTIONS]
        weight_in, weight_state = torch.cat([unit.weight for unit in units]).chunk(2, dim=1)
        self.input_layer = weight_in.contiguous(), torch.cat([unit.bias for unit in units])
        self.state_weights = [half.contiguous() for half in weight_state.chunk(2)]
        # The first step reads only the label, so it is taken once.
        width = labels.shape[1]
        gates = linear(labels, *self.input_layer).view(-1, 4 * width)
        hidden, cell = lstm_cell(gates, labels.new_zeros(1, width))
        self.after_label = self._from_state(hidden.view(-1, 2, width)), cell.view(-1, 2, width)

    def __call__(self, label: Tensor, children: Tensor, count: Tensor, vectors: Tensor) -> Tensor:
        """`children` is [constituents, most] rows of `vectors`, of which `count` are real."""
        width, device = vectors.shape[1], vectors.device
        count, order = count.sort(descending=True)  # so each step works on a prefix
        still_reading = np.bincount(count.cpu().numpy())[::-1].cumsum()[::-1][1:].tolist()
        distinct, children = children[order].unique(return_inverse=True)
        from_input = linear(vectors.index_select(0, distinct), *self.input_layer).view(
            -1, 4 * width
        )
        time = torch.arange(children.shape[1], device=device)
        mirrored = children.gather(1, (count[:, None] - 1 - time).clamp_(min=0))
        inputs = torch.stack([2 * children.T, 2 * mirrored.T + 1], dim=2).flatten(1)
        from_state, cell = (each.index_select(0, label[order]) for each in self.after_label)
        cell, hidden = cell.view(-1, width), vectors.new_empty(len(label), 2, width)
        for step, rows in enumerate(still_reading):
            if step:
                from_state = self._from_state(hidden[:rows])
            gates = from_input.index_select(0, inputs[step, : 2 * rows])
            gates += from_state.view_as(gates)
            hidden.view(-1, width)[: 2 * rows], cell = lstm_cell(gates, cell[: 2 * rows])
        composed = self.merge(hidden.flatten(1)).relu_()
        return torch.empty_like(composed).index_copy_(0, order, composed)

    def _from_state(self, hidden: Tensor) -> Tensor:
        sides = zip(hidden.unbind(1), self.state_weights, strict=True)
        return torch.stack([linear(side.contiguous(), weight) for side, weight in sides], dim=1)
