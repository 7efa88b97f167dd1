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
    """Composition during search, when the weights are fixed and children are at hand."""

    def __init__(self, composition: Composition, labels: Tensor) -> None:
        self.merge = composition.merge
        self.directions = []
        for direction in _DIRECTIONS:
            weight, bias, _ = lstm_unit(composition.lstm, direction)
            weight_in, weight_state = (half.contiguous() for half in weight.chunk(2, dim=1))
            hidden, cell = lstm_cell(linear(labels, weight_in, bias), torch.zeros_like(labels))
            after_label = linear(hidden, weight_state)
            self.directions.append((weight_in, weight_state, bias, after_label, cell))

    def __call__(self, label: Tensor, children: Tensor, count: Tensor, vectors: Tensor) -> Tensor:
        """`children` is [constituents, most] rows of `vectors`, of which `count` are real."""
        count, order = count.sort(descending=True)  # so each step works on a prefix
        label = label[order]
        distinct, children = children[order].unique(return_inverse=True)
        inputs = vectors.index_select(0, distinct)
        still_reading = np.bincount(count.cpu().numpy())[::-1].cumsum()[::-1][1:].tolist()
        time = torch.arange(children.shape[1], device=children.device)
        mirrored = children.gather(1, (count[:, None] - 1 - time).clamp_(min=0))
        finals = inputs.new_empty(len(label), 2, inputs.shape[1])
        for side, sequence in enumerate((children, mirrored)):
            weight_in, weight_state, bias, after_label, label_cell = self.directions[side]
            from_input, cell = linear(inputs, weight_in, bias), label_cell.index_select(0, label)
            for step, rows in enumerate(still_reading):
                gates = from_input.index_select(0, sequence[:rows, step])
                if step:
                    gates += linear(finals[:rows, side].contiguous(), weight_state)
                else:
                    gates += after_label.index_select(0, label)
                finals[:rows, side], cell = lstm_cell(gates, cell[:rows])
        composed = self.merge(finals.flatten(1)).relu_()
        return torch.empty_like(composed).index_copy_(0, order, composed)
