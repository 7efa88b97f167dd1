"""Which optimiser updates which of a language model's weights."""

from typing import Any

from torch import Tensor
from torch.optim import AdamW, Muon, Optimizer

from synsurp.models.stack_model import StackModel
from synsurp.training.settings import TrainingSettings

# Their rows are pieces, actions, classes or depths, each seen at its own rate, which suits Adam.
_TABLES = (
    "piece_vectors",
    "action_vectors",
    "action_head.weight",
    "class_head.weight",
    "memory.positions",
)


def optimisers_for(model: StackModel, settings: TrainingSettings) -> list[Optimizer]:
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
    return [
        AdamW([shared | {"params": tables}, undecayed], fused=True),
        # One for each matrix, so that workers can share them out.
        *(Muon([shared | {"params": [each]}], adjust_lr_fn="match_rms_adamw") for each in hidden),
    ]
