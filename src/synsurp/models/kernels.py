"""Tensor operations that the models share, each in its fastest form on a CPU."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def gelu(sums: Tensor) -> Tensor:
    """GPT-2's approximation. In bfloat16 the exact form is within 0.0005, and 3 times as fast."""
    return F.gelu(sums, approximate="none" if sums.dtype == torch.bfloat16 else "tanh")


Activation = Literal["none", "relu", "gelu"]
_ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "none": lambda sums: sums,
    "relu": F.relu,
    "gelu": gelu,
}

# Inside `fixed_weights`: each weight seen so far, by its id, with its copy in oneDNN's layout.
_PACKED: ContextVar[dict[int, tuple[Tensor, Tensor]] | None] = ContextVar("packed", default=None)
_GENERATOR: ContextVar[torch.Generator | None] = ContextVar("generator", default=None)


@contextmanager
def fixed_weights() -> Iterator[None]:
    """Inference during which no weight changes, so that `linear` may repack each one once."""
    token = _PACKED.set({} if torch.backends.mkldnn.is_available() else None)
    try:
        # By default cuDNN's LSTM rounds float32 to TF32, which has 10 bits.
        with torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            yield
    finally:
        _PACKED.reset(token)


def rounded(rows: int, least: int = 16) -> int:
    """Round up to one of few sizes: oneDNN compiles, and keeps, a kernel for every shape."""
    step = max(least, 1 << max(0, rows.bit_length() - 4))
    return -(-rows // step) * step


def linear(
    inputs: Tensor, weight: Tensor, bias: Tensor | None = None, activation: Activation = "none"
) -> Tensor:
    """`F.linear` on [rows, in] and then the activation, as one oneDNN kernel where that can be."""
    rows, packed = inputs.shape[0], None if inputs.is_cuda else _PACKED.get()
    least = 16 if packed is None else 2  # search often has few rows for the whole vocabulary
    if padding := 0 if inputs.is_cuda else rounded(rows, least) - rows:
        inputs = F.pad(inputs, (0, 0, 0, padding))
    if packed is None:
        outputs = _ACTIVATIONS[activation](F.linear(inputs, weight, bias))
    else:
        if id(weight) not in packed:
            packed[id(weight)] = weight, torch.ops.mkldnn._reorder_linear_weight(weight, 256)
        outputs = fast_linear(inputs, packed[id(weight)][1], bias, activation)
    return outputs[:rows] if padding else outputs


def fast_linear(
    inputs: Tensor, weight: Tensor, bias: Tensor | None, activation: Activation = "none"
) -> Tensor:
    """On a CPU, with no gradient. torch sends float32 to MKL, at half of oneDNN's rate on AMD."""
    if not torch.backends.mkldnn.is_available():
        return _ACTIVATIONS[activation](F.linear(inputs, weight, bias))
    return torch.ops.mkldnn._linear_pointwise.default(inputs, weight, bias, activation, [], "tanh")


class Linear(nn.Linear):
    def __init__(self, inputs: int, outputs: int, activation: Activation = "none") -> None:
        super().__init__(inputs, outputs)
        self.activation = activation

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias, self.activation)


@contextmanager
def dropout_seed(seed: int) -> Iterator[None]:
    """Draw a CPU's masks from a generator of this thread's own, which no other can disturb."""
    token = _GENERATOR.set(torch.Generator().manual_seed(seed))
    try:
        yield
    finally:
        _GENERATOR.reset(token)


def dropout_mask(like: Tensor, rate: float) -> Tensor:
    """0 or 1 / (1 - rate), from 16 random bits an element; torch's own draw is 7 times slower."""
    bits = like.new_empty(-(-like.numel() // 4), dtype=torch.int64)
    bits.random_(-(2**63), None, generator=None if like.is_cuda else _GENERATOR.get())
    draws = bits.view(torch.int16)[: like.numel()].view(like.shape)
    return draws.ge_(round(rate * 2**16) - 2**15).to(like.dtype).mul_(1 / (1 - rate))


class Dropout(nn.Dropout):
    @property
    def rate(self) -> float:
        return self.p if self.training else 0.0

    def forward(self, input: Tensor) -> Tensor:
        if not self.rate:
            return input
        return super().forward(input) if input.is_cuda else input * dropout_mask(input, self.rate)


def compute_type(device: torch.device) -> torch.dtype:
    """bfloat16 under autocast, otherwise float32."""
    enabled = torch.is_autocast_enabled(device.type)
    return torch.get_autocast_dtype(device.type) if enabled else torch.float32
