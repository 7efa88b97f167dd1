"""A model as a folder of safetensors and JSON. Loading one runs no code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from synsurp.errors import InputError
from synsurp.files import replacing
from synsurp.models.architectures import Architecture
from synsurp.models.folders import find_model
from synsurp.models.language_model import LanguageModel
from synsurp.models.stack_model import StackModel
from synsurp.text.vocabulary import Vocabulary

# A folder has the lowest version that can describe it: 2 if it names a backbone, and otherwise 1.
FORMAT_VERSIONS = (1, 2)


def save_model(
    model: Any, folder: Path, training: Mapping[str, Any], dtype: torch.dtype = torch.float32
) -> None:
    """`training` records how the model came about."""
    description = {
        "format_version": 1,
        "architecture": model.architecture.model_dump(),
        "legal_actions": model.legal_actions,
        "parameters": model.size,
        "training": training,
    }
    weights = {
        name: tensor.to("cpu", dtype if tensor.is_floating_point() else None)
        for name, tensor in model.state_dict().items()
    }
    with replacing(folder) as scratch:
        scratch.mkdir()
        if isinstance(model, LanguageModel):
            model.vocabulary.save(scratch)
        else:
            description |= {
                "format_version": 2,
                "backbone": {"name": model.backbone.name, "revision": model.backbone.revision},
                "labels": model.labels,
                "convention": model.convention.model_dump(),
            }
        (scratch / "weights.safetensors").write_bytes(safetensors.torch.save(weights))
        (scratch / "model.json").write_text(json.dumps(description, indent=1) + "\n")


def load_model(name: str | Path, device: torch.device | str = "cpu") -> StackModel:
    folder = find_model(name)
    model: StackModel
    try:
        description = json.loads((folder / "model.json").read_bytes())
        if (version := description["format_version"]) not in FORMAT_VERSIONS:
            raise ValueError(f"it has format {version}, which needs a later synsurp")
        if "backbone" in description:
            from synsurp.backbone.storage import untrained_model  # transformers is slow to import

            model = untrained_model(description, torch.device(device))
        else:
            shape, legal_actions = description["architecture"], description["legal_actions"]
            model = LanguageModel(Architecture(**shape), Vocabulary.load(folder), legal_actions)
        model.load_state_dict(safetensors.torch.load_file(folder / "weights.safetensors"))
    except Exception as error:  # tokenizers raises plain Exception
        raise InputError(f"{folder}: cannot open the model: {error}") from error
    return model.to(device).eval()
