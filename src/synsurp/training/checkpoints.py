"""The state from which a killed run goes on."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor
from torch.nn import Module
from torch.optim import Optimizer

from synsurp.files import replacing


@dataclass
class RunState:
    step: int = 0
    development_losses: list[float] = field(default_factory=list)  # by epoch
    best_weights: dict[str, Tensor] = field(default_factory=dict)


class Checkpoint:
    """One file, named by a hash of all that shapes the run, so other settings never find it."""

    def __init__(self, folder: Path, run: dict[str, Any]) -> None:
        key = sha256(json.dumps(run, sort_keys=True).encode()).hexdigest()[:16]
        self.path = folder / f"{key}.safetensors"

    def save(self, state: RunState, model: Module, optimisers: Sequence[Optimizer]) -> None:
        groups = {"model": model.state_dict(), "best": state.best_weights}
        for number, optimiser in enumerate(optimisers):
            moments = optimiser.state_dict()["state"]
            groups |= {f"{number}.{index}": kept for index, kept in moments.items()}
        groups["run"] = {
            "step": torch.tensor(state.step),
            "losses": torch.tensor(state.development_losses, dtype=torch.float64),
        }
        tensors = {
            f"{group}/{name}": tensor.cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        with replacing(self.path) as scratch:
            scratch.write_bytes(safetensors.torch.save(tensors))

    def restore(self, model: Module, optimisers: Sequence[Optimizer]) -> RunState:
        """Load what was saved, if anything was."""
        if not self.path.exists():
            return RunState()
        groups: dict[str, dict[str, Tensor]] = {"best": {}}
        for key, tensor in safetensors.torch.load(self.path.read_bytes()).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = tensor
        model.load_state_dict(groups.pop("model"))
        run, best = groups.pop("run"), groups.pop("best")
        moments: list[dict[int, dict[str, Tensor]]] = [{} for _ in optimisers]
        for group, kept in groups.items():
            number, index = map(int, group.split("."))
            moments[number][index] = kept
        for optimiser, own in zip(optimisers, moments, strict=True):
            optimiser.load_state_dict(optimiser.state_dict() | {"state": own})
        return RunState(int(run["step"]), run["losses"].tolist(), best)
