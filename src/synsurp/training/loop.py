"""Training one model with one seed."""

import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from synsurp.errors import InputError
from synsurp.models.architectures import Architecture
from synsurp.models.devices import has_fast_bfloat16
from synsurp.models.language_model import LanguageModel
from synsurp.models.storage import save_model
from synsurp.progress import log, progress
from synsurp.training.batching import Batches
from synsurp.training.checkpoints import Checkpoint
from synsurp.training.corpus import Corpus
from synsurp.training.settings import TrainingSettings

SECONDS_BETWEEN_CHECKPOINTS = 300.0
_CPU_TREES_AT_ONCE = 64  # a larger batch adds up its gradient in parts, which bounds memory
_WARM_UP, _COOL_DOWN = 0.03, 0.4  # shares of the steps


class Trainer:
    """A model, its optimiser and its training batches."""

    def __init__(
        self,
        corpus: Corpus,
        architecture: Architecture,
        settings: TrainingSettings,
        seed: int,
        device: torch.device,
    ) -> None:
        torch.manual_seed(seed)
        self.settings, self.seed = settings, seed
        self.model = LanguageModel(
            architecture, corpus.vocabulary, settings.legal_actions, settings.dropout
        ).to(device)
        # Start as a unigram model. Search relies on the bias to tell the commonest pieces.
        counts = torch.from_numpy(corpus.piece_counts + 1.0)
        self.model.piece_bias.data.copy_((counts / counts.sum()).log())
        self.batches = Batches(self.model, corpus.split("train"), settings.batch_size)
        self.steps = settings.epochs * len(self.batches)
        self.bfloat16 = settings.precision == "auto" and has_fast_bfloat16(device)
        parameters = list(self.model.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [p for p in parameters if p.dim() > 1]},
            {"params": [p for p in parameters if p.dim() == 1], "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True)

    def step(self, trees: np.ndarray, number: int) -> Tensor:
        """Make update `number`. The summed loss stays on the device, so nothing waits for it."""
        torch.manual_seed(self.seed << 32 | number)  # so a checkpoint needs no random state
        rate = self.settings.learning_rate
        if self.settings.schedule == "trapezoid":
            elapsed = (number + 0.5) / self.steps
            rate *= min(1.0, elapsed / _WARM_UP, (1 - elapsed) / _COOL_DOWN)
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        self.model.train().zero_grad()
        device, losses = self.model.device.type, []
        at_once = _CPU_TREES_AT_ONCE if device == "cpu" else len(trees)
        for start in range(0, len(trees), at_once):
            with torch.autocast(device, torch.bfloat16, enabled=self.bfloat16):
                loss = self.model.loss(self.batches.layout(trees[start : start + at_once]))
            # By the mean batch, not this one, or pieces of short sentences would weigh more.
            (loss * (len(self.batches) / self.batches.pieces)).backward()
            losses.append(loss.detach())
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.clip)
        self.optimiser.step()
        return torch.stack(losses).sum()


def loss_per_piece(batches: Batches) -> float:
    """Nats a piece, for words and gold trees together."""
    model = batches.model.eval()
    sums = [model.log_probs(batches.layout(trees)).sum() for trees in batches.order(0, 0)]
    return -float(torch.stack(sums).sum()) / batches.pieces


def train(
    corpus: Corpus,
    architecture: Architecture,
    settings: TrainingSettings,
    seed: int,
    device: torch.device,
    output: Path,
    checkpoints: Path,
    provenance: dict[str, str],
) -> None:
    """Write the best epoch's model to `output`, resuming from `checkpoints` where possible.

    `provenance` is saved with the model, and a checkpoint made under another is not resumed.
    """
    trainer = Trainer(corpus, architecture, settings, seed, device)
    model, batches = trainer.model, trainer.batches
    development = Batches(model, corpus.split("dev"), settings.batch_size)
    if not len(batches) or not len(development):
        raise InputError(f"no tree fits a stack of {architecture.positions} positions")
    record = {"settings": settings.model_dump(), "seed": seed, "corpus": corpus.digest}
    record |= provenance
    checkpoint = Checkpoint(checkpoints, record | {"architecture": architecture.model_dump()})
    state = checkpoint.restore(model, trainer.optimiser)
    log(f"{model.size:,} parameters, {len(batches.bounds):,} trees, {batches.skipped} too deep")
    if state.step:
        log(f"resuming after step {state.step} of {trainer.steps}")

    def require_finite(loss: float) -> None:
        if not math.isfinite(loss) or not all(p.isfinite().all() for p in model.parameters()):
            kept = f" The last good state is {checkpoint.path}." if checkpoint.path.exists() else ""
            raise InputError(f"the loss diverged by step {state.step}; lower learning_rate.{kept}")

    saved_at = time.monotonic()
    for epoch in range(len(state.development_losses), settings.epochs):
        started, done = time.monotonic(), state.step - epoch * len(batches)
        with progress(f"epoch {epoch + 1}", len(batches), done) as advance:
            for trees in batches.order(seed, epoch)[done:]:
                loss = trainer.step(trees, state.step)
                state.step += 1
                advance(1)
                if time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                    require_finite(float(loss))
                    checkpoint.save(state, model, trainer.optimiser)
                    saved_at = time.monotonic()
        held_out = loss_per_piece(development)
        require_finite(held_out)
        if held_out < min(state.development_losses, default=math.inf):
            state.best_weights = {name: each.clone() for name, each in model.state_dict().items()}
        state.development_losses.append(held_out)
        checkpoint.save(state, model, trainer.optimiser)
        saved_at = time.monotonic()
        seconds = saved_at - started
        log(f"epoch {epoch + 1}: development loss {held_out:.4f} nats a piece ({seconds:.0f} s)")

    model.load_state_dict(state.best_weights)
    outcome = {"skipped_trees": batches.skipped, "development_losses": state.development_losses}
    save_model(model, output, record | outcome)
    checkpoint.path.unlink()
