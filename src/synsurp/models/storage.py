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
from synsurp.models.language_model import LanguageModel
from synsurp.text.vocabulary import Vocabulary

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parents[1] / "shipped"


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
    """Open a shipped model by its name, or a model folder. `./cag` is always the folder."""
    shipped = {path.parent.name: path.parent for path in sorted(SHIPPED.glob("*/model.json"))}
    folder = shipped.get(name, Path(name)) if isinstance(name, str) else name
    if not (folder / "model.json").is_file():
        raise InputError(
            f"{name}: no such model. Give one of {', '.join(shipped)}, "
            "a folder that holds model.json, or hf:NAME"
        )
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


def training_summary(folder: Path) -> dict[str, Any]:
    """What `train` recorded, with the epoch that it kept and that epoch's loss."""
    record: dict[str, Any] = json.loads((folder / "model.json").read_bytes())["training"]
    best = min(losses := record["development_losses"])
    return record | {"best_epoch": losses.index(best) + 1, "development_loss": best}
