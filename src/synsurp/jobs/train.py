from pathlib import Path

from synsurp.models.architectures import Architecture
from synsurp.models.devices import claim_device
from synsurp.study.code import digest_of
from synsurp.training.loop import train
from synsurp.training.prepared import PreparedTreebank
from synsurp.training.settings import TrainingSettings


def run(
    corpus: Path,
    architecture: Architecture,
    training: TrainingSettings,
    seed: int,
    device: str,
    checkpoints: Path,
    note: str,
    output: Path,
) -> None:
    """Train one model with one seed."""
    with claim_device(device) as where:
        provenance = {"code": digest_of("training.loop"), "note": note}
        train(
            PreparedTreebank(corpus),
            architecture,
            training,
            seed,
            where,
            output,
            checkpoints,
            provenance,
        )
