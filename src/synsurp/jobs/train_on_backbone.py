from pathlib import Path

from synsurp.backbone.settings import BackboneSettings
from synsurp.backbone.training import train_on_backbone
from synsurp.models.architectures import Architecture
from synsurp.models.devices import claim_device
from synsurp.study.code import digest_of
from synsurp.training.prepared import PreparedTreebank
from synsurp.training.settings import TrainingSettings


def run(
    corpus: Path,
    backbone: BackboneSettings,
    architecture: Architecture,
    training: TrainingSettings,
    seed: int,
    device: str,
    checkpoints: Path,
    cache: Path,
    note: str,
    output: Path,
) -> None:
    """Train one model with one seed on a frozen backbone."""
    provenance = {"code": digest_of("backbone.training"), "note": note}
    provenance["cache"] = digest_of("backbone.contexts", "backbone.trees")
    with claim_device(device) as where:
        recipe = backbone, architecture, training, seed
        train_on_backbone(
            PreparedTreebank(corpus), *recipe, where, output, checkpoints, cache, provenance
        )
