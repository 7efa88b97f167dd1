"""The vocabulary softmax, which is most of the arithmetic, a few rows at a time."""

from typing import Any

import torch
from torch import Tensor

from synsurp.models.kernels import compute_type, linear, rounded


def _chunk_rows(weight: Tensor) -> int:
    """A power of two whose logits fit a CPU's cache, or a small part of a GPU's memory."""
    budget = 2**30 if weight.is_cuda else 2**25  # bytes
    rows = 1 << (budget // (len(weight) * weight.element_size())).bit_length() - 1
    return rows if weight.is_cuda else min(rows, 512)


def log_normaliser(features: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """[rows] the log of the summed exponentials of the logits."""
    totals = []
    for chunk in features.split(_chunk_rows(weight)):
        logits = linear(chunk, weight, bias)
        # Any logit minus its log-probability; log_softmax is fused, and logsumexp is not.
        totals.append(logits[:, 0] - logits.log_softmax(1)[:, 0])
    return torch.cat(totals)


def logit(features: Tensor, weight: Tensor, bias: Tensor, piece: Tensor) -> Tensor:
    """[rows] the logit of each row's own piece."""
    return (features * weight.index_select(0, piece)).sum(1) + bias[piece]


def cross_entropy(features: Tensor, weight: Tensor, bias: Tensor, piece: Tensor) -> Tensor:
    """The summed loss, for training. It never holds the logits of all rows."""
    dtype = compute_type(features.device)
    with torch.autocast(features.device.type, enabled=False):
        return _CrossEntropy.apply(features.to(dtype), weight.to(dtype), bias.to(dtype), piece)


class _CrossEntropy(torch.autograd.Function):
    """Takes the gradients in the forward pass, while a chunk's probabilities are in cache."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, piece: Tensor) -> Tensor:
        rows, width = features.shape
        size = _chunk_rows(weight)
        # The bias is one more column, and spare rows are zero, so they add to no gradient.
        inputs = features.new_zeros(rows - rows % size + rounded(rows % size), width + 1)
        inputs[:rows, :width], inputs[:rows, width] = features, 1
        d_features = torch.empty_like(features)
        d_parameters = features.new_zeros(len(weight), width + 1)
        loss = features.new_zeros((), dtype=torch.float32)
        for start in range(0, rows, size):
            chunk, target = inputs[start : start + size], piece[start : start + size]
            own = torch.arange(len(target), device=target.device), target
            errors = torch.addmm(bias, chunk[:, :width].contiguous(), weight.T)
            torch.softmax(errors, 1, out=errors)
            correct = errors[own].float()
            loss -= correct.clamp(min=1e-37).log().sum()
            errors[own] = (correct - 1).to(errors.dtype)
            d_features[start : start + size] = (errors @ weight)[: len(target)]
            d_parameters.addmm_(errors.T, chunk)
        ctx.save_for_backward(d_features, d_parameters)
        return loss

    @staticmethod
    def backward(ctx: Any, *d_loss: Tensor) -> tuple[Tensor | None, ...]:
        d_features, d_parameters = ctx.saved_tensors
        d_parameters = d_parameters * d_loss[0]
        return d_features * d_loss[0], d_parameters[:, :-1], d_parameters[:, -1], None
