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
from synsurp.text.vocabulary import Vocabulary

FORMAT_VERSION = 1


def save_model(
    model: LanguageModel,
    folder: Path,
    training: Mapping[str, Any],
    dtype: torch.dtype = torch.float32,
) -> None:
    """`training` records how the model came about."""
    description = {
        "format_version": FORMAT_VERSION,
        "architecture": model.architecture.model_dump(),
        "legal_actions": model.legal_actions,
        "parameters": model.size,
        "training": training,
    }
    weights = {name: tensor.to("cpu", dtype) for name, tensor in model.state_dict().items()}
    with replacing(folder) as scratch:
        scratch.mkdir()
        (scratch / "weights.safetensors").write_bytes(safetensors.torch.save(weights))
        (scratch / "model.json").write_text(json.dumps(description, indent=1) + "\n")
        model.vocabulary.save(scratch)


def load_model(name: str | Path, device: torch.device | str = "cpu") -> LanguageModel:
    folder = find_model(name)
    try:
        description = json.loads((folder / "model.json").read_bytes())
        if (version := description["format_version"]) != FORMAT_VERSION:
            raise ValueError(f"it has format {version}, and this synsurp reads {FORMAT_VERSION}")
        architecture = Architecture(**description["architecture"])
        model = LanguageModel(architecture, Vocabulary.load(folder), description["legal_actions"])
        model.load_state_dict(safetensors.torch.load_file(folder / "weights.safetensors"))
    except Exception as error:  # tokenizers raises plain Exception
        raise InputError(f"{folder}: cannot open the model: {error}") from error
    return model.to(device).eval()
