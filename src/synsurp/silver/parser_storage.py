"""A parser as a folder of safetensors and JSON. Loading one runs no code and downloads nothing."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from tokenizers import Tokenizer

from synsurp.errors import InputError
from synsurp.files import replacing
from synsurp.models.devices import has_fast_bfloat16
from synsurp.pretrained.installed_code import untrained_encoder
from synsurp.silver.parser import Parser, Tagset

FORMAT_VERSION = 1


def save_parser(parser: Parser, folder: Path, training: Mapping[str, Any]) -> None:
    description = {
        "format_version": FORMAT_VERSION,
        "training": training,
        "encoder": parser.encoder.config.to_dict(),
        "tagset": parser.tagset.model_dump(),
    }
    weights = {name: tensor.cpu().contiguous() for name, tensor in parser.state_dict().items()}
    with replacing(folder) as scratch:
        scratch.mkdir()
        (scratch / "weights.safetensors").write_bytes(safetensors.torch.save(weights))
        (scratch / "tokenizer.json").write_text(parser.tokenizer.to_str(), encoding="utf-8")
        (scratch / "parser.json").write_text(json.dumps(description, indent=1) + "\n")


def load_parser(folder: Path, device: torch.device) -> Parser:
    """It computes in bfloat16 where the hardware has it."""
    if not (folder / "parser.json").is_file():
        raise InputError(
            f"{folder}: no parser.json here. A study with a `silver` section makes a parser, "
            "in results/STUDY/parser"
        )
    try:
        description = json.loads((folder / "parser.json").read_bytes())
        if (version := description["format_version"]) != FORMAT_VERSION:
            raise ValueError(f"it has format {version}, and this synsurp reads {FORMAT_VERSION}")
        encoder = untrained_encoder(description["encoder"])
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        parser = Parser(encoder, tokenizer, Tagset(**description["tagset"]))
        parser.load_state_dict(safetensors.torch.load_file(folder / "weights.safetensors"))
    except Exception as error:  # tokenizers raises plain Exception
        raise InputError(f"{folder}: cannot open the parser: {error}") from error
    return parser.to(device, torch.bfloat16 if has_fast_bfloat16(device) else torch.float32).eval()
