"""Plain CPU stand-ins for torch's two CUDA-only LSTM kernels, so that a GPU's path runs here."""

import torch

_library = torch.library.Library("aten", "IMPL")


def _cell(from_input, from_state, previous, input_bias=None, state_bias=None):
    assert from_input.dtype == from_state.dtype == previous.dtype  # the kernel does not promote
    sums = from_input + from_state + (0 if input_bias is None else input_bias + state_bias)
    write, forget, candidate, output = sums.chunk(4, 1)
    gates = write.sigmoid(), forget.sigmoid(), candidate.tanh(), output.sigmoid()
    cell = gates[1] * previous + gates[0] * gates[2]
    return gates[3] * cell.tanh(), cell, torch.cat(gates, 1)


def _cell_backward(d_hidden, d_cell, previous, cell, gates, has_bias):
    assert d_hidden.dtype == previous.dtype == cell.dtype == gates.dtype
    write, forget, candidate, output = gates.chunk(4, 1)
    d_cell = (0 if d_cell is None else d_cell) + d_hidden * output / cell.cosh() ** 2
    d_gates = torch.cat([d_cell * candidate, d_cell * previous, d_cell * write], 1)
    slopes = gates * (1 - gates)
    slopes.chunk(4, 1)[2].copy_(1 - candidate**2)
    d_sums = torch.cat([d_gates, d_hidden * cell.tanh()], 1) * slopes
    return d_sums, d_cell * forget, d_sums.sum(0) if has_bias else None


_library.impl("_thnn_fused_lstm_cell", _cell, "CPU")
_library.impl("_thnn_fused_lstm_cell_backward_impl", _cell_backward, "CPU")
