"""Finding a model folder, and reading what it says of itself, without torch."""

import json
from pathlib import Path
from typing import Any

from synsurp.errors import InputError
from synsurp.files import sha256_of
from synsurp.models.architectures import Architecture

SHIPPED = Path(__file__).parents[1] / "shipped"


def find_model(name: str | Path) -> Path:
    """A shipped model by its name, or a model folder. `./cag` is always the folder."""
    shipped = {path.parent.name: path.parent for path in sorted(SHIPPED.glob("*/model.json"))}
    folder = shipped.get(name, Path(name)) if isinstance(name, str) else name
    if not ((folder := folder.expanduser()) / "model.json").is_file():
        raise InputError(
            f"{name}: no such model. Give one of {', '.join(shipped)}, "
            "a folder that holds model.json, or hf:NAME"
        )
    return folder


def stored_architecture(folder: Path) -> Architecture:
    try:
        return Architecture(**json.loads((folder / "model.json").read_bytes())["architecture"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: cannot open the model: {error}") from None


def weights_digest(folder: Path) -> str:
    return sha256_of(folder / "weights.safetensors")


def training_summary(folder: Path) -> dict[str, Any]:
    """What `train` recorded, with the epoch that it kept and that epoch's loss."""
    record: dict[str, Any] = json.loads((folder / "model.json").read_bytes())["training"]
    best = min(losses := record["development_losses"])
    return record | {"best_epoch": losses.index(best) + 1, "development_loss": best}
