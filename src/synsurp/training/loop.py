"""Training one language model with one seed."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from synsurp.errors import InputError
from synsurp.models.architectures import Architecture
from synsurp.models.devices import has_fast_bfloat16
from synsurp.models.language_model import LanguageModel
from synsurp.models.stack_model import StackModel
from synsurp.models.storage import save_model
from synsurp.models.workers import worker_count
from synsurp.progress import log
from synsurp.training.batching import Batches, loss_per_piece
from synsurp.training.checkpoints import Checkpoint
from synsurp.training.epochs import Learner, run_epochs
from synsurp.training.optimisers import optimisers_for
from synsurp.training.prepared import PreparedTreebank, Split
from synsurp.training.settings import TrainingSettings

# On a CPU. The most bounds memory, and with fewer than the least a worker would not pay.
_LEAST_TREES_IN_A_PART, _MOST_TREES_IN_A_PART = 32, 64


class Trainer(Learner):
    model: StackModel
    loss_unit = "nats a piece"

    def __init__(
        self,
        model: StackModel,
        train: Split,
        development: Split,
        settings: TrainingSettings,
        seed: int,
    ) -> None:
        self.model, self.settings, self.seed = model, settings, seed
        self.epochs, self.schedule, self.clip = settings.epochs, settings.schedule, settings.clip
        self.batches = Batches(model, train, settings.batch_size)
        self.development = Batches(model, development, settings.batch_size)
        self.steps = settings.epochs * len(self.batches)
        self.bfloat16 = settings.precision == "auto" and has_fast_bfloat16(model.device)
        self.optimisers = optimisers_for(model, settings, self.bfloat16)
        self.workers = worker_count(model.device, settings.batch_size // _LEAST_TREES_IN_A_PART)

    @classmethod
    def of(
        cls,
        treebank: PreparedTreebank,
        architecture: Architecture,
        settings: TrainingSettings,
        seed: int,
        device: torch.device,
    ) -> "Trainer":
        """With a new model over the corpus's own pieces."""
        torch.manual_seed(seed)
        model = LanguageModel(
            architecture, treebank.vocabulary, settings.legal_actions, settings.dropout
        ).to(device)
        # Start as a unigram model. Search relies on the bias to tell the commonest pieces.
        counts = torch.from_numpy(treebank.piece_counts + 1.0)
        model.piece_bias.data.copy_((counts / counts.sum()).log())
        return cls(model, treebank.split("train"), treebank.split("dev"), settings, seed)

    def order(self, epoch: int) -> list[np.ndarray]:
        return self.batches.order(self.seed, epoch)

    def parts(self, batch: np.ndarray) -> list[np.ndarray]:
        if self.model.device.type != "cpu":
            return [batch]
        count = self.workers * math.ceil(len(batch) / _MOST_TREES_IN_A_PART / self.workers)
        return [batch[first::count] for first in range(min(count, len(batch)))]

    def loss(self, part: np.ndarray) -> Tensor:
        with torch.autocast(self.model.device.type, torch.bfloat16, enabled=self.bfloat16):
            loss = self.model.loss(self.batches.layout(part))
        # By the mean batch, not this one, or pieces of short sentences would weigh more.
        return loss * (len(self.batches) / self.batches.pieces)

    def development_loss(self) -> float:
        return loss_per_piece(self.development)


def train(
    treebank: PreparedTreebank,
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
    trainer = Trainer.of(treebank, architecture, settings, seed, device)
    fit_and_save(trainer, output, checkpoints, {"corpus": treebank.digest, **provenance})


def fit_and_save(trainer: Trainer, output: Path, checkpoints: Path, record: dict[str, Any]) -> None:
    model, batches = trainer.model, trainer.batches
    if not len(batches) or not len(trainer.development):
        raise InputError(f"no tree fits a stack of {model.architecture.positions} positions")
    record = {"settings": trainer.settings.model_dump(), "seed": trainer.seed, **record}
    checkpoint = Checkpoint(checkpoints, record | {"architecture": model.architecture.model_dump()})
    log(f"{model.size:,} parameters, {len(batches.bounds):,} trees, {batches.skipped} too deep")
    losses = run_epochs(trainer, checkpoint).development_losses
    record |= {"skipped_trees": batches.skipped, "development_losses": losses}
    # With it, losses compare between corpora whose pieces differ.
    symbols = trainer.development.symbols
    record["development_pieces_per_token"] = 1 / float((symbols[symbols >= 0] % 2).mean())
    save_model(model, output, record)
    checkpoint.path.unlink()
