"""One vector for a whole constituent."""

import numpy as np
import torch
from torch import Tensor, nn

from synsurp.models.batch import padded
from synsurp.models.circuit import Circuit, Unit, lstm_unit
from synsurp.models.fused import Rows, lstm_cell, lstm_step
from synsurp.models.gold import GoldActions
from synsurp.models.kernels import Dropout, Linear, linear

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

    Both directions go through each step together, and arrays are [direction, constituent].
    Constituents that have read the same so far share a state.
    """

    def __init__(self, composition: Composition, labels: Tensor) -> None:
        self.merge = composition.merge
        units = [lstm_unit(composition.lstm, direction) for direction in _DIRECTIONS]
        weight_in, weight_state = torch.cat([unit.weight for unit in units]).chunk(2, dim=1)
        self.input_layer = weight_in.contiguous(), torch.cat([unit.bias for unit in units])
        self.state_weights = [half.contiguous() for half in weight_state.chunk(2)]
        # The first step reads only the label, so it is taken once.
        gates = self._from_input(labels)
        hidden, cell, _ = lstm_cell(gates, labels.new_zeros(len(gates), labels.shape[1]))
        self.label_state = np.arange(len(gates)).reshape(-1, 2).T
        self.after_label = self._from_state(hidden, self.label_state), cell

    def __call__(
        self, label: np.ndarray, children: np.ndarray, count: np.ndarray, vectors: Tensor
    ) -> Tensor:
        """`children` is [constituents, most] rows of `vectors`, of which `count` are real."""
        from_input, time = self._from_input(vectors), np.arange(children.shape[1])
        mirrored = np.take_along_axis(children, np.maximum(count[:, None] - 1 - time, 0), axis=1)
        inputs = np.stack([2 * children, 2 * mirrored + 1])
        (from_state, product), cell = self.after_label
        state, product = self.label_state[:, label], product[:, label]
        reading, last = np.arange(len(label)), np.empty_like(state)
        hiddens: list[Tensor] = []
        for step in time:
            read = inputs[:, reading, step].ravel()
            _, first, after = np.unique(
                state.ravel() * len(from_input) + read, return_index=True, return_inverse=True
            )
            hidden, cell = lstm_step(
                Rows(from_input, read[first]),
                Rows(from_state, product.ravel()[first]),
                Rows(cell, state.ravel()[first]),
            )
            state = after.reshape(2, -1)
            last[:, reading] = sum(map(len, hiddens)) + state
            hiddens.append(hidden)
            goes_on = count[reading] > step + 1
            reading, state = reading[goes_on], state[:, goes_on]
            if len(reading):
                from_state, product = self._from_state(hidden, state)
        both = Rows(torch.cat(hiddens), last.T.ravel()).gather()
        return self.merge(both.view(len(label), -1))

    def _from_input(self, vectors: Tensor) -> Tensor:
        """[2 * rows, 4 * width] each vector's part of the gates' sums, forward and backward."""
        return linear(vectors, *self.input_layer).view(2 * len(vectors), -1)

    def _from_state(self, hidden: Tensor, state: np.ndarray) -> Rows:
        """The part of each state, which is a row of `hidden`."""
        products: list[Tensor] = []
        places = np.empty_like(state)
        for direction, weight in enumerate(self.state_weights):
            distinct, place = np.unique(state[direction], return_inverse=True)
            places[direction] = sum(map(len, products)) + place
            products.append(linear(Rows(hidden, padded(distinct)).gather(), weight))
        return Rows(torch.cat(products), places)
