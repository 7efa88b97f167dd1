"""Muon (Jordan et al. 2024): momentum whose singular values are all brought near 1.

torch's own always multiplies in bfloat16, which is many times slower than float32 on a processor
without those instructions. In bfloat16, this one takes the very same steps.
"""

import math
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

_MOMENTUM = 0.95
# Of s, s**3 and s**5: each Newton-Schulz iteration maps a singular value s through this polynomial.
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315
_ITERATIONS = 5
_ADAM_RMS = 0.2  # the size of Adam's usual update, so that both take one rate (Liu et al. 2025)


def orthogonalised(matrix: Tensor) -> Tensor:
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide = matrix.T if is_tall else matrix  # so that the Gram matrix is the smaller one
    wide = wide / wide.norm().clamp(min=1e-7)
    if wide.dtype == torch.float32 and wide.shape[1] >= 2 * wide.shape[0]:
        wide = _all_iterations(wide @ wide.T) @ wide
    else:
        for _ in range(_ITERATIONS):
            wide = wide.addmm(_higher_powers(wide @ wide.T), wide, beta=_LINEAR)
    return wide.T if is_tall else wide


def _higher_powers(gram: Tensor) -> Tensor:
    return gram.addmm(gram, gram, beta=_CUBIC, alpha=_QUINTIC)


def _all_iterations(gram: Tensor) -> Tensor:
    """Each iteration multiplies by a small square matrix, and this is their product.

    An LSTM's 4-to-1 matrices then take 5/9 of the arithmetic. But rounding errors in `gram` grow
    200,000-fold, which only float32 can bear.
    """
    linear = _LINEAR * torch.eye(len(gram), device=gram.device)
    product = factor = linear + _higher_powers(gram)
    for _ in range(_ITERATIONS - 1):
        gram = factor @ gram @ factor
        factor = linear + _higher_powers(gram)
        product = factor @ product
    return product


class Muon(Optimizer):
    """For one matrix, so that workers can share the matrices out."""

    def __init__(self, matrix: Tensor, options: dict[str, Any], precision: torch.dtype) -> None:
        super().__init__([matrix], options)
        self.precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        [matrix] = group["params"]
        if not (state := self.state[matrix]):
            state["momentum"] = torch.zeros_like(matrix)
        momentum = state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM)
        nesterov = matrix.grad.lerp(momentum, _MOMENTUM)
        scale = _ADAM_RMS * math.sqrt(max(matrix.shape))
        matrix.mul_(1 - group["lr"] * group["weight_decay"])
        matrix.add_(orthogonalised(nesterov.to(self.precision)), alpha=-group["lr"] * scale)
