"""What lies between matrix products on a CPU, each as one pass over rows where they lie.

torch takes a pass over memory for every gather, sum and activation. These loops are compiled to
vector instructions, and let other threads run. `models/fused.py` says what they compute.
"""

from typing import Any

import numpy as np
from numba import float32, int32, njit

# Sums may be reordered and fused with products. Infinities keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
_kernel = njit(cache=True, nogil=True, **_OPTIONS)
_inline = njit(inline="always", **_OPTIONS)

_ONE, _TWO, _HALF, _LN2 = np.array([1, 2, 0.5, np.log(2)], np.float32)
_LARGEST_EXPONENT = np.float32(80)
_SERIES = tuple(1 / np.cumprod([1, *range(1, 7)], dtype=np.float32)[::-1])  # 1/6!, ..., 1/0!


@_inline
def _exp(x: Any) -> Any:
    """As a power of 2 times a series. The library's is not vectorised."""
    x = min(max(x, -_LARGEST_EXPONENT), _LARGEST_EXPONENT)
    power = np.floor(x * (_ONE / _LN2) + _HALF)
    rest = x - power * _LN2
    a, b, c, d, e, f, g = _SERIES
    series = (((((a * rest + b) * rest + c) * rest + d) * rest + e) * rest + f) * rest + g
    return series * np.int32((int32(power) + 127) << 23).view(np.float32)


@_inline
def _sigmoid(x: float) -> float:
    return _ONE / (_ONE + _exp(-x))


@_inline
def _tanh(x: float) -> float:
    return _TWO * _sigmoid(_TWO * x) - _ONE


@_inline
def _cell(gates: np.ndarray, previous: np.ndarray, hidden: np.ndarray, cell: np.ndarray) -> None:
    """The sums of the input, forget, candidate and output gates become their activations."""
    width = len(previous)
    for unit in range(4 * width):  # in one loop, so that no width leaves much unvectorised
        scale = _TWO if 2 * width <= unit < 3 * width else _ONE  # tanh x = 2 sigmoid 2x - 1
        gates[unit] = scale * _sigmoid(scale * gates[unit]) - (scale - _ONE)
    input_gate, forget_gate, candidate, output_gate = _quarters(gates)
    for unit in range(width):
        cell[unit] = forget_gate[unit] * previous[unit] + input_gate[unit] * candidate[unit]
    for unit in range(width):
        hidden[unit] = output_gate[unit] * _tanh(cell[unit])


@_inline
def _quarters(row: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    width = len(row) // 4
    return row[:width], row[width : 2 * width], row[2 * width : 3 * width], row[3 * width :]


@_kernel
def lstm_cell(
    gates: np.ndarray, previous: np.ndarray, hidden: np.ndarray, cell: np.ndarray
) -> None:
    for row in range(len(gates)):
        _cell(gates[row], previous[row], hidden[row], cell[row])


@_kernel
def lstm_cell_backward(
    gates: np.ndarray,
    previous: np.ndarray,
    cell: np.ndarray,
    d_hidden: np.ndarray,
    d_cell: np.ndarray,
) -> None:
    """`gates` become the gradients of their sums, and `previous` its own."""
    width = cell.shape[1]
    squashed, d_whole = np.empty((2, width), np.float32)
    for row in range(len(gates)):
        input_gate, forget_gate, candidate, output_gate = _quarters(gates[row])
        for unit in range(width):
            squashed[unit] = _tanh(cell[row, unit])
        for unit in range(width):
            gate, d_out = output_gate[unit], d_hidden[row, unit]
            d_whole[unit] = d_cell[row, unit] + d_out * gate * (_ONE - squashed[unit] ** 2)
            output_gate[unit] = d_out * squashed[unit] * gate * (_ONE - gate)
        for unit in range(width):
            gate, value = input_gate[unit], candidate[unit]
            input_gate[unit] = d_whole[unit] * value * gate * (_ONE - gate)
            candidate[unit] = d_whole[unit] * gate * (_ONE - value * value)
        for unit in range(width):
            gate = forget_gate[unit]
            forget_gate[unit] = d_whole[unit] * previous[row, unit] * gate * (_ONE - gate)
            previous[row, unit] = d_whole[unit] * gate


@_kernel
def lstm_step(
    from_input: np.ndarray,
    input_row: np.ndarray,
    from_state: np.ndarray,
    state_row: np.ndarray,
    cells: np.ndarray,
    cell_row: np.ndarray,
    hidden: np.ndarray,
    cell: np.ndarray,
) -> None:
    gates = np.empty(from_input.shape[1], np.float32)
    for row in range(len(input_row)):
        one, other = from_input[input_row[row]], from_state[state_row[row]]
        for unit in range(len(gates)):
            gates[unit] = one[unit] + other[unit]
        _cell(gates, cells[cell_row[row]], hidden[row], cell[row])


@_kernel
def attend(
    projected: np.ndarray,
    projected_row: np.ndarray,
    nodes: np.ndarray,
    depths: np.ndarray,
    beneath: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    mixed: np.ndarray,
) -> None:
    """`projected` is [rows, 3, heads, size], and the other tables [rows, heads, size]."""
    heads, size = keys.shape[1:]
    scale = float32(size**-0.5)
    stack = np.empty(depths.max() + 1, np.int64)
    weights = np.empty(heads * len(stack), np.float32)  # [height, heads]
    highest, total = np.empty((2, heads), np.float32)
    for row, node in enumerate(nodes):
        own, height = projected[projected_row[row]], depths[row] + 1
        for head in range(heads):
            for unit in range(size):
                keys[node, head, unit] = own[1, head, unit]
                values[node, head, unit] = own[2, head, unit]
                mixed[row, head, unit] = 0
            highest[head], total[head] = -np.inf, 0
        for place in range(height):
            stack[place] = node
            for head in range(heads):
                product = float32(0)
                for unit in range(size):
                    product += own[0, head, unit] * keys[node, head, unit]
                weights[place * heads + head] = product
                highest[head] = max(highest[head], product)
            node = beneath[node]
        for place in range(height):
            for head in range(heads):
                weights[place * heads + head] -= highest[head]
        for cell in range(height * heads):
            weights[cell] = _exp(weights[cell] * scale)
        for place in range(height):
            for head in range(heads):
                total[head] += weights[place * heads + head]
        for place in range(height):
            for head in range(heads):
                share, seen = weights[place * heads + head] / total[head], stack[place]
                for unit in range(size):
                    mixed[row, head, unit] += share * values[seen, head, unit]
