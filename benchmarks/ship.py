"""Copy a trained model into the package, in half precision."""

import json
from pathlib import Path

import torch
import typer

from synsurp.models.folders import SHIPPED
from synsurp.models.storage import load_model, save_model


def main(folder: Path, name: str) -> None:
    training = json.loads((folder / "model.json").read_bytes())["training"]
    save_model(load_model(folder), SHIPPED / name, training, torch.float16)


if __name__ == "__main__":
    typer.run(main)
