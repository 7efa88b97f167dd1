"""Plain CPU stand-ins for torch's two CUDA-only LSTM kernels, so that a GPU's path runs here."""

import torch

_library = torch.library.Library("aten", "IMPL")


def _cell(from_input, from_state, previous, *biases):
    write, forget, candidate, output = (from_input + from_state).chunk(4, 1)
    gates = write.sigmoid(), forget.sigmoid(), candidate.tanh(), output.sigmoid()
    cell = gates[1] * previous + gates[0] * gates[2]
    return gates[3] * cell.tanh(), cell, torch.cat(gates, 1)


def _cell_backward(d_hidden, d_cell, previous, cell, gates, has_bias):
    write, forget, candidate, output = gates.chunk(4, 1)
    d_cell = d_cell + d_hidden * output / cell.cosh() ** 2
    d_gates = torch.cat([d_cell * candidate, d_cell * previous, d_cell * write], 1)
    slopes = gates * (1 - gates)
    slopes.chunk(4, 1)[2].copy_(1 - candidate**2)
    return torch.cat([d_gates, d_hidden * cell.tanh()], 1) * slopes, d_cell * forget, torch.empty(0)


_library.impl("_thnn_fused_lstm_cell", _cell, "CPU")
_library.impl("_thnn_fused_lstm_cell_backward_impl", _cell_backward, "CPU")
