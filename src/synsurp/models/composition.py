"""One vector for a whole constituent."""

import numpy as np
import torch
from torch import Tensor, nn

from synsurp.models.batch import on_device, padded
from synsurp.models.circuit import Circuit, Unit, lstm_unit
from synsurp.models.gold import GoldActions
from synsurp.models.kernels import Dropout, Linear, linear, lstm_cell, rounded

_DIRECTIONS = ("l0", "l0_reverse")


class Composition(nn.Module):
    """Each direction of a BiLSTM reads the label, then the children from its own side."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width, bidirectional=True)
        self.dropout = Dropout(dropout)
        self.merge = Linear(2 * width, width, "relu")

    def forward(self, vectors: Tensor, labels: Tensor, gold: GoldActions) -> Tensor:
        """Fill in the [nodes, width] vectors that REDUCE pushes, for a batch of gold trees."""
        inputs = torch.cat([vectors[: len(gold.action)], labels])
        units = [lstm_unit(self.lstm, direction) for direction in _DIRECTIONS]
        units.append(Unit(self.merge.weight, self.merge.bias, self.dropout.rate))
        circuit = Circuit.schedule(
            len(inputs), gold.operations, padded(gold.vector_row), inputs.device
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

    def __call__(
        self, label: np.ndarray, children: np.ndarray, count: np.ndarray, vectors: Tensor
    ) -> Tensor:
        """`children` is [constituents, most] rows of `vectors`, of which `count` are real."""
        width, time = vectors.shape[1], np.arange(children.shape[1])
        order = np.argsort(-count, kind="stable")  # so each step works on the first so many
        reading = [*(count[:, None] > time).sum(0).tolist(), 0]
        mirrored = np.take_along_axis(children, np.maximum(count[:, None] - 1 - time, 0), axis=1)
        sides = np.stack([2 * children, 2 * mirrored + 1])[:, padded(order)]
        inputs = on_device(sides.T.reshape(len(time), -1), vectors)
        from_input = linear(vectors, *self.input_layer).view(-1, 4 * width)
        labels = on_device(label[padded(order)], vectors)
        from_state, cell = (each.index_select(0, labels) for each in self.after_label)
        cell, final = cell.view(-1, width), vectors.new_zeros(len(labels), 2, width)
        for step in range(len(time)):
            rows, going_on = rounded(reading[step]), reading[step + 1]
            gates = from_input.index_select(0, inputs[step, : 2 * rows])
            hidden, cell = lstm_cell(gates.add_(from_state.view_as(gates)), cell[: 2 * rows])
            hidden = hidden.view(rows, 2, width)
            final[going_on : reading[step]] = hidden[going_on : reading[step]]
            if going_on:
                from_state = self._from_state(hidden[: rounded(going_on)])
        return self.merge(final.flatten(1))[on_device(np.argsort(order), vectors)]

    def _from_state(self, hidden: Tensor) -> Tensor:
        sides = zip(hidden.unbind(1), self.state_weights, strict=True)
        return torch.stack([linear(side.contiguous(), weight) for side, weight in sides], dim=1)
