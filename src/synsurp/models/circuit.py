"""Running many LSTM steps that depend on each other in no regular way.

A stack LSTM and tree composition are both circuits. Each row of a table is computed from two
earlier rows by one of a few units, and rows that do not wait for each other form a wave, which
costs one matrix product a unit. The backward pass is written out, because autograd would make a
table-sized gradient and a weight gradient for every wave.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from synsurp.models.fused import lstm_cell, lstm_cell_backward
from synsurp.models.kernels import compute_type, dropout_mask, rounded


class Unit(NamedTuple):
    """An LSTM cell on (input, previous state) if it has 4 * width outputs, else a ReLU layer."""

    weight: Tensor  # [outputs, 2 * width]
    bias: Tensor  # [outputs]
    dropout: float = 0.0  # on its inputs


def lstm_unit(lstm: torch.nn.LSTM, layer: str) -> Unit:
    """One layer of a library LSTM, named as its parameters are: "l0", "l0_reverse", "l1"."""
    weight_in, weight_state, bias_in, bias_state = (
        getattr(lstm, f"{name}_{layer}")
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    return Unit(torch.cat([weight_in, weight_state], dim=1), bias_in + bias_state)


class Circuit(NamedTuple):
    """Row 0 of the table is zeros, then come the inputs, then each unit's rows, wave by wave."""

    sources: Tensor  # [rows, 2] the rows that each row reads
    steps: list[tuple[int, slice]]  # unit and rows, in an order that can be run
    blocks: list[slice]  # all the rows of each unit
    results: Tensor  # the rows to return

    @classmethod
    def schedule(
        cls, inputs: int, operations: np.ndarray, results: np.ndarray, device: torch.device
    ) -> "Circuit":
        """Lay out [n, 4] operations (unit, wave, source, source), which are rows 1 + inputs on.

        Within a wave, a unit may read what a lower-numbered unit computes.
        """
        unit, wave = operations[:, 0], operations[:, 1]
        waves = wave.max() + 1
        key = unit * waves + wave
        order = np.argsort(key, kind="stable")
        keys, firsts, counts = np.unique(key[order], return_index=True, return_counts=True)
        starts = np.empty_like(keys)
        steps, blocks, end = [], [], 1 + inputs
        for number in range(unit.max() + 1):
            block_start = end
            for group in np.flatnonzero(keys // waves == number):
                starts[group] = start = end
                end += rounded(int(counts[group]))  # spare rows read row 0, and nothing reads them
                steps.append((keys[group] % waves, number, slice(start, end)))
            end = block_start + rounded(end - block_start)
            blocks.append(slice(block_start, end))
        moved = np.arange(1 + inputs + len(operations))
        moved[1 + inputs + order] = np.arange(len(order)) + np.repeat(starts - firsts, counts)
        sources = np.zeros((end, 2), dtype=np.int64)
        sources[moved[1 + inputs :]] = moved[operations[:, 2:]]
        return cls(
            torch.from_numpy(sources).to(device, non_blocking=True),
            [step[1:] for step in sorted(steps, key=lambda step: step[:2])],
            blocks,
            torch.from_numpy(moved[results]).to(device, non_blocking=True),
        )

    def run(self, inputs: Tensor, units: Sequence[Unit]) -> Tensor:
        """[inputs, width] -> [results, width]"""
        dtype = compute_type(inputs.device)
        parameters = [tensor.to(dtype) for unit in units for tensor in (unit.weight, unit.bias)]
        with torch.autocast(inputs.device.type, enabled=False):
            rates = [unit.dropout for unit in units]
            return _Run.apply(self, rates, inputs.to(dtype), *parameters)


class _Run(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, circuit: Circuit, rates: list[float], inputs: Tensor, *parameters: Tensor
    ) -> Tensor:
        weights, biases = parameters[::2], parameters[1::2]
        rows, width = len(circuit.sources), inputs.shape[1]
        values = inputs.new_zeros(rows, width)
        values[1 : 1 + len(inputs)] = inputs
        cells = torch.zeros_like(values, dtype=torch.float32)
        read = inputs.new_zeros(rows, 2 * width)
        kept: list[tuple[Tensor, Tensor | None, Tensor | None]] = []
        for unit, step in circuit.steps:
            sources = circuit.sources[step]
            pair = read[step]
            torch.index_select(values, 0, sources.flatten(), out=pair.view(-1, width))
            mask = dropout_mask(pair, rates[unit]) if rates[unit] else None
            if mask is not None:
                pair.mul_(mask)
            sums = torch.addmm(biases[unit], pair, weights[unit].T)
            if sums.shape[1] == width:
                values[step] = sums.relu_()
                kept.append((sums, None, mask))
            else:
                previous_cell = cells.index_select(0, sources[:, 1])
                values[step], cells[step], gates = lstm_cell(sums.float(), previous_cell)
                kept.append((gates, previous_cell, mask))
        ctx.state = circuit, len(inputs), weights, cells, read, kept
        return values.index_select(0, circuit.results)

    @staticmethod
    def backward(ctx: Any, *d_results: Tensor) -> tuple[Tensor | None, ...]:
        circuit, inputs, weights, cells, read, kept = ctx.state
        del ctx.state
        width = cells.shape[1]
        d_values = torch.zeros_like(cells).index_add_(0, circuit.results, d_results[0].float())
        d_cells = torch.zeros_like(cells)
        d_sums = [
            weight.new_zeros(block.stop - block.start, len(weight))
            for weight, block in zip(weights, circuit.blocks, strict=True)
        ]
        for unit, step in reversed(circuit.steps):
            activations, previous_cell, mask = kept.pop()
            sources, d_value = circuit.sources[step], d_values[step]
            offset = circuit.blocks[unit].start
            d_sum = d_sums[unit][step.start - offset : step.stop - offset]
            if previous_cell is None:
                d_sum.copy_(torch.ops.aten.threshold_backward(d_value, activations.float(), 0))
            else:
                d_gates, d_previous = lstm_cell_backward(
                    activations, previous_cell, cells[step], d_value, d_cells[step]
                )
                d_sum.copy_(d_gates)
                d_cells.index_add_(0, sources[:, 1], d_previous)
            d_pair = d_sum @ weights[unit]
            if mask is not None:
                d_pair.mul_(mask)
            d_values.index_add_(0, sources.flatten(), d_pair.view(-1, width).float())
        d_parameters = [
            gradient
            for d_sum, block in zip(d_sums, circuit.blocks, strict=True)
            for gradient in (d_sum.T @ read[block], d_sum.sum(0))
        ]
        return None, None, d_values[1 : 1 + inputs].to(read.dtype), *d_parameters
