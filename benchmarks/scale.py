"""Time and memory from a treebank of BLLIP's size to the first training steps."""

import resource
import tempfile
import time
from pathlib import Path

import typer
from workloads import inputs

from synsurp.models.architectures import ARCHITECTURES
from synsurp.models.devices import choose_device
from synsurp.text.pieces import PieceSettings
from synsurp.training.loop import Trainer
from synsurp.training.preparation import prepare
from synsurp.training.settings import TrainingSettings


def main(copies: int = 61, device: str = "auto") -> None:
    """Read the open treebank `copies` times over, and take three steps at the paper's settings."""
    started, treebank = time.process_time(), inputs().treebank()
    repeated = treebank.model_copy(update={"train": treebank.train * copies})
    with tempfile.TemporaryDirectory() as folder:
        corpus = prepare(repeated, PieceSettings(), Path(folder, "corpus"))
        trainer = Trainer.of(
            corpus, ARCHITECTURES["cag"], TrainingSettings(), 1, choose_device(device)
        )
        for number, trees in enumerate(trainer.batches.order(1, 0)[:3]):
            trainer.step(trees, number)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    took = time.process_time() - started
    print(f"{len(trainer.batches.bounds):,} trees: {took:.0f} s of processor time, {peak:.2f} GB")


if __name__ == "__main__":
    typer.run(main)
