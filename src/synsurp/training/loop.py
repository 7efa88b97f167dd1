"""Training one language model with one seed."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from synsurp.errors import InputError
from synsurp.models.architectures import Architecture
from synsurp.models.devices import has_fast_bfloat16
from synsurp.models.language_model import LanguageModel
from synsurp.models.storage import save_model
from synsurp.progress import log
from synsurp.training.batching import Batches, loss_per_piece
from synsurp.training.checkpoints import Checkpoint
from synsurp.training.corpus import Corpus
from synsurp.training.epochs import Learner, run_epochs
from synsurp.training.optimisers import optimisers_for
from synsurp.training.settings import TrainingSettings

_CPU_TREES_AT_ONCE = 64  # a larger batch adds up its gradient in parts, which bounds memory


class Trainer(Learner):
    model: LanguageModel
    loss_unit = "nats a piece"

    def __init__(
        self,
        corpus: Corpus,
        architecture: Architecture,
        settings: TrainingSettings,
        seed: int,
        device: torch.device,
    ) -> None:
        torch.manual_seed(seed)
        self.seed, self.epochs = seed, settings.epochs
        self.schedule, self.clip = settings.schedule, settings.clip
        self.model = LanguageModel(
            architecture, corpus.vocabulary, settings.legal_actions, settings.dropout
        ).to(device)
        # Start as a unigram model. Search relies on the bias to tell the commonest pieces.
        counts = torch.from_numpy(corpus.piece_counts + 1.0)
        self.model.piece_bias.data.copy_((counts / counts.sum()).log())
        self.batches = Batches(self.model, corpus.split("train"), settings.batch_size)
        self.development = Batches(self.model, corpus.split("dev"), settings.batch_size)
        self.steps = settings.epochs * len(self.batches)
        self.bfloat16 = settings.precision == "auto" and has_fast_bfloat16(device)
        self.optimisers = optimisers_for(self.model, settings)

    def order(self, epoch: int) -> list[np.ndarray]:
        return self.batches.order(self.seed, epoch)

    def losses(self, batch: np.ndarray) -> Iterator[Tensor]:
        device = self.model.device.type
        at_once = _CPU_TREES_AT_ONCE if device == "cpu" else len(batch)
        for start in range(0, len(batch), at_once):
            with torch.autocast(device, torch.bfloat16, enabled=self.bfloat16):
                loss = self.model.loss(self.batches.layout(batch[start : start + at_once]))
            # By the mean batch, not this one, or pieces of short sentences would weigh more.
            yield loss * (len(self.batches) / self.batches.pieces)

    def development_loss(self) -> float:
        return loss_per_piece(self.development)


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
    if not len(batches) or not len(trainer.development):
        raise InputError(f"no tree fits a stack of {architecture.positions} positions")
    record = {"settings": settings.model_dump(), "seed": seed, "corpus": corpus.digest}
    record |= provenance
    checkpoint = Checkpoint(checkpoints, record | {"architecture": architecture.model_dump()})
    log(f"{model.size:,} parameters, {len(batches.bounds):,} trees, {batches.skipped} too deep")
    losses = run_epochs(trainer, checkpoint).development_losses
    outcome: dict[str, object] = {"skipped_trees": batches.skipped, "development_losses": losses}
    # With it, losses compare between corpora whose pieces differ.
    symbols = corpus.split("dev").symbols
    outcome["development_pieces_per_token"] = 1 / float((symbols[symbols >= 0] % 2).mean())
    save_model(model, output, record | outcome)
    checkpoint.path.unlink()
