"""Which optimiser updates which of a language model's weights."""

from typing import Any

import torch
from torch import Tensor
from torch.optim import AdamW, Optimizer

from synsurp.models.stack_model import StackModel
from synsurp.training.muon import Muon
from synsurp.training.settings import TrainingSettings

# Their rows are pieces, actions, classes or depths, each seen at its own rate, which suits Adam.
_TABLES = (
    "piece_vectors",
    "action_vectors",
    "action_head.weight",
    "class_head.weight",
    "memory.positions",
)


def optimisers_for(
    model: StackModel, settings: TrainingSettings, bfloat16: bool
) -> list[Optimizer]:
    """Each group of weights carries its "peak" learning rate."""
    vectors: list[Tensor] = []
    tables: list[Tensor] = []
    hidden: list[Tensor] = []
    for name, weights in model.named_parameters():
        if not weights.requires_grad:
            continue
        (vectors if weights.dim() == 1 else tables if name in _TABLES else hidden).append(weights)
    shared: dict[str, Any] = {"peak": settings.learning_rate, "weight_decay": settings.weight_decay}
    undecayed = shared | {"params": vectors, "weight_decay": 0.0}
    if settings.optimiser == "adam":
        return [AdamW([shared | {"params": tables + hidden}, undecayed], fused=True)]
    precision = torch.bfloat16 if bfloat16 else torch.float32
    return [
        AdamW([shared | {"params": tables}, undecayed], fused=True),
        *(Muon(matrix, shared, precision) for matrix in hidden),
    ]
