"""Opening the model of a folder that names a backbone."""

from pathlib import Path
from typing import Any

import torch

from synsurp.backbone.model import BackboneModel
from synsurp.errors import InputError
from synsurp.models.architectures import Architecture
from synsurp.pretrained.loading import open_pretrained
from synsurp.text.tokens import Convention


def untrained_model(description: dict[str, Any], device: torch.device) -> BackboneModel:
    name, revision = (description["backbone"][key] for key in ("name", "revision"))
    if revision.startswith("sha256:") and not Path(name).is_dir():
        raise InputError(
            f"its backbone, the folder {name}, is missing. If that has moved, give the new path "
            "in model.json"
        )
    backbone = open_pretrained(name, device, revision)
    if backbone.revision != revision:
        raise InputError(
            f"it was trained on {name} at {revision}, and that is now {backbone.revision}"
        )
    return BackboneModel(
        Architecture(**description["architecture"]),
        tuple(description["labels"]),
        Convention(**description["convention"]),
        backbone,
        description["legal_actions"],
    )
