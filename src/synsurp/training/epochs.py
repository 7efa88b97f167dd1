"""The loop that trains any model: steps, epochs, checkpoints, and keeping the best epoch."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from operator import methodcaller
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from synsurp.errors import InputError
from synsurp.models.kernels import dropout_seed
from synsurp.models.workers import Map, workers
from synsurp.progress import log, progress
from synsurp.training.checkpoints import Checkpoint, RunState

SECONDS_BETWEEN_CHECKPOINTS = 300.0
_EXPLODED = 100  # times the clip, as the median norm of the gradients since the last checkpoint
_WARM_UP = 0.03  # share of the steps
_COOL_DOWN = {"trapezoid": 0.4, "triangle": 1 - _WARM_UP}


class Learner(ABC):
    """A model with its optimisers and data. A step depends only on the seed and its number."""

    model: torch.nn.Module
    optimisers: Sequence[torch.optim.Optimizer]  # each group has its "peak" learning rate
    schedule: Literal["constant", "trapezoid", "triangle"]
    clip: float
    seed: int
    epochs: int
    steps: int  # of all epochs
    loss_unit: str
    workers = 1

    @abstractmethod
    def order(self, epoch: int) -> list[np.ndarray]:
        """The sentences of each batch."""

    def parts(self, batch: np.ndarray) -> list[np.ndarray]:
        """Their gradients are taken apart, by as many workers as there are, and added."""
        return [batch]

    @abstractmethod
    def loss(self, part: np.ndarray) -> Tensor:
        """Its share of the batch's loss."""

    @abstractmethod
    def development_loss(self) -> float:
        """What the best epoch has least of."""

    def step(self, batch: np.ndarray, number: int, each: Map = map) -> Tensor:
        """Make update `number`. The gradient's norm stays on the device, so nothing waits."""
        parts = self.parts(batch)
        # So a checkpoint needs no random state. torch's CPU generator reads only 32 bits of a seed.
        seeds = np.random.SeedSequence([self.seed, number]).generate_state(len(parts)).tolist()
        torch.manual_seed(seeds[0])
        weights = [weight for weight in self.model.train().parameters() if weight.requires_grad]

        def gradients(index: int) -> Any:
            with dropout_seed(seeds[index]):
                loss = self.loss(parts[index])
            return torch.autograd.grad(loss, weights, materialize_grads=True)

        for weight in weights:
            weight.grad = torch.empty_like(weight) if weight.grad is None else weight.grad
        # In the order of the parts, whichever ends first, so that a run can be repeated.
        sums: list[Any] = [weight.grad for weight in weights]
        for index, found in enumerate(each(gradients, range(len(parts)))):
            (torch._foreach_add_ if index else torch._foreach_copy_)(sums, found)
        norm = torch.nn.utils.clip_grad_norm_(weights, self.clip, foreach=True)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * self._share_of_peak(number)
        list(each(methodcaller("step"), self.optimisers))
        return norm

    def _share_of_peak(self, number: int) -> float:
        if self.schedule == "constant":
            return 1.0
        elapsed = (number + 0.5) / self.steps
        return min(1.0, elapsed / _WARM_UP, (1 - elapsed) / _COOL_DOWN[self.schedule])


def run_epochs(learner: Learner, checkpoint: Checkpoint) -> RunState:
    """Go on from the checkpoint, if there is one, and leave the best epoch's weights loaded."""
    model, optimisers = learner.model, learner.optimisers
    state = checkpoint.restore(model, optimisers)
    if state.step:
        log(f"resuming after step {state.step} of {learner.steps}")

    norms: list[Tensor] = []

    def require_sound(loss: float = 0.0) -> None:
        """Clipping keeps a model finite when its gradients explode, but it no longer learns."""
        norm = float(torch.stack(norms).median()) if norms else 0.0
        norms.clear()
        if not math.isfinite(loss) or not all(p.isfinite().all() for p in model.parameters()):
            fault = "the loss diverged"
        elif norm > _EXPLODED * learner.clip:
            fault = f"the gradients exploded, to a norm of {norm:.0e},"
        else:
            return
        kept = f" The last good state is {checkpoint.path}." if checkpoint.path.exists() else ""
        advice = "lower learning_rate, or raise weight_decay"
        raise InputError(f"{fault} by step {state.step}; {advice}.{kept}")

    saved_at = time.monotonic()
    for epoch in range(len(state.development_losses), learner.epochs):
        batches = learner.order(epoch)
        started, done = time.monotonic(), state.step - epoch * len(batches)
        title = f"epoch {epoch + 1}"
        with workers(learner.workers) as each, progress(title, len(batches), done) as advance:
            for batch in batches[done:]:
                norms.append(learner.step(batch, state.step, each))
                state.step += 1
                advance(1)
                if time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                    require_sound()
                    checkpoint.save(state, model, optimisers)
                    saved_at = time.monotonic()
        held_out = learner.development_loss()
        require_sound(held_out)
        if held_out < min(state.development_losses, default=math.inf):
            state.best_weights = {name: each.clone() for name, each in model.state_dict().items()}
        state.development_losses.append(held_out)
        checkpoint.save(state, model, optimisers)
        saved_at = time.monotonic()
        outcome = f"{held_out:.4f} {learner.loss_unit} ({saved_at - started:.0f} s)"
        log(f"{title}: development loss {outcome}")
    model.load_state_dict(state.best_weights)
    return state
