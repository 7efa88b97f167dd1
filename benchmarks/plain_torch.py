"""What the words-only models are timed against."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from synsurp.models.gold import GoldActions
from synsurp.training.loop import Trainer


def plain_torch_step(trainer: Trainer) -> Callable[[GoldActions], None]:
    """A words-only model of the same size from library modules, in the same precision."""
    shape, device = trainer.model.architecture, trainer.model.device
    embedding = nn.Embedding(*trainer.model.piece_vectors.shape)
    nn.init.normal_(embedding.weight, std=0.05)
    if shape.memory == "lstm":
        body: nn.Module = nn.LSTM(
            shape.width, shape.width, shape.layers, batch_first=True, dropout=0.1
        )
    else:
        block = nn.TransformerEncoderLayer(
            shape.width,
            shape.heads,
            4 * shape.width,
            activation="gelu",
            batch_first=True,
            norm_first=True,
        )
        body = nn.TransformerEncoder(block, shape.layers, enable_nested_tensor=False)
    optimiser = torch.optim.AdamW(
        nn.ModuleList([embedding, body]).to(device).parameters(), fused=True
    )

    def step(layout: GoldActions) -> None:
        rows = list(map(torch.from_numpy, np.split(layout.piece, layout.offsets[1:-1])))
        target = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1).to(device)
        mask = nn.Transformer.generate_square_subsequent_mask(target.shape[1], device)
        optimiser.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, enabled=trainer.bfloat16):
            inputs = embedding(target.roll(1, 1).clamp(min=0))
            states = (
                body(inputs)[0] if shape.memory == "lstm" else body(inputs, mask, is_causal=True)
            )
            logits = states[target >= 0] @ embedding.weight.T
            nn.functional.cross_entropy(logits, target[target >= 0]).backward()
        optimiser.step()

    return step
