"""A pretrained model's predictions at every position of many texts."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from synsurp.models.batch import on_host
from synsurp.models.kernels import fast_linear, gelu
from synsurp.pretrained.loading import Pretrained
from synsurp.pretrained.packing import Row, ancestors, tries, windows

# From [cells, tokens] probabilities and each layer's [cells, width] states to [cells, columns].
Measure = Callable[[Tensor, Sequence[Tensor]], Tensor]

_LOGITS_PER_BATCH = {"cpu": 2**25, "cuda": 2**29}
_MOST_CELLS = {"cpu": 1024, "cuda": 32_768}  # in a batch, however small the vocabulary
_TRIE_CELLS, _LONGEST_IN_A_TRIE = 128, 64
_WORTH_A_TRIE = 1000  # tokens; fewer would not pay for the test of whether the model can read one
_WORTH_FAST_KERNELS = 200  # tokens; fewer would not pay for transposing the weights


def _use_fast_kernels(module: Any) -> None:
    kind = type(module)
    if kind is Conv1D:  # GPT-2's linear layer, whose weight is transposed
        module.weight.data = module.weight.data.T.contiguous().T
        module.forward = partial(fast_linear, weight=module.weight.T, bias=module.bias)
    elif kind is nn.Linear:
        module.forward = partial(fast_linear, weight=module.weight, bias=module.bias)
    elif kind is NewGELUActivation:  # the same function, in one kernel
        module.forward = gelu


class Runner:
    def __init__(self, pretrained: Pretrained, with_states: bool = False) -> None:
        self.pretrained, self.with_states = pretrained, with_states
        self.longest_in_a_trie = min(_LONGEST_IN_A_TRIE, pretrained.window)
        self.device: torch.device = pretrained.model.device

    def use_bfloat16(self) -> None:
        """For good, and for training only. What the model can read is tested before, exactly."""
        _ = self.reads_tries
        self.pretrained.model.to(torch.bfloat16)
        self._speed_up()

    def _speed_up(self) -> None:
        if self.device.type == "cpu":
            self.pretrained.model.apply(_use_fast_kernels)

    def run(
        self, texts: Sequence[list[int]], measure: Measure
    ) -> Iterator[tuple[int, int, np.ndarray]]:
        """Yield a text's number, a position in it, and [positions, 1 + columns] from there on.

        Position 0 follows the start token, and the last one the whole text. Column 0 is the
        log-probability of the next token, or of the text's end.
        """
        started = [[self.pretrained.start, *text] for text in texts]
        if sum(map(len, started)) >= _WORTH_FAST_KERNELS:
            self._speed_up()
        longest = self.longest_in_a_trie
        short = [number for number, text in enumerate(started) if len(text) <= longest]
        if sum(len(started[number]) for number in short) < _WORTH_A_TRIE or not self.reads_tries:
            short = []
        others = sorted(set(range(len(texts))) - set(short))
        following = [[*text, self.pretrained.end] for text in texts]
        yield from self._rows(list(tries(started, short, _TRIE_CELLS)), following, measure, True)
        yield from self._rows(
            list(windows(started, others, self.pretrained.window)), following, measure, False
        )

    def _rows(
        self, rows: list[Row], following: Sequence[list[int]], measure: Measure, as_tries: bool
    ) -> Iterator[tuple[int, int, np.ndarray]]:
        rows.sort(key=lambda row: len(row.tokens))
        tokens = self.pretrained.model.get_output_embeddings().weight.shape[0]
        most = min(_MOST_CELLS[self.device.type], _LOGITS_PER_BATCH[self.device.type] // tokens)
        while rows:
            cells = len(rows[-1].tokens)
            batch = [rows.pop() for _ in range(min(len(rows), max(1, most // cells)))]
            uses = [
                (text, position, np.array(own) + place * cells)
                for place, row in enumerate(batch)
                for text, position, own in row.uses
            ]
            cell = np.concatenate([own for *_, own in uses])
            targets = np.concatenate([following[n][at : at + len(own)] for n, at, own in uses])
            cell, targets = torch.from_numpy(np.stack([cell, targets])).to(self.device)
            with torch.inference_mode():
                output = self._forward(batch, cells, as_tries)
                logits = output.logits.flatten(0, 1)
                of_target = logits[cell, targets.clamp(max=tokens - 1)].float()
                highest = logits.amax(1).float()
                probabilities = torch.softmax(logits, 1, out=logits)
                normaliser = highest - probabilities.amax(1).float().log()
                states = [layer.flatten(0, 1) for layer in output.get("hidden_states") or ()]
                measures = measure(probabilities, states)[cell]
                found = on_host(torch.column_stack([of_target - normaliser[cell], measures]))
            parts = np.split(found, np.cumsum([len(own) for *_, own in uses[:-1]], dtype=int))
            yield from ((n, at, part) for (n, at, _), part in zip(uses, parts, strict=True))

    def _forward(self, rows: Sequence[Row], cells: int, as_tries: bool) -> Any:
        # Padding is on the right, where a causal model never looks.
        padded = [row.tokens + row.tokens[-1:] * (cells - len(row.tokens)) for row in rows]
        ids = torch.tensor(padded, device=self.device)
        inputs = {"attention_mask": torch.ones_like(ids)}
        if as_tries:
            seen = torch.from_numpy(ancestors(rows, cells)).to(self.device)
            kind = self.pretrained.model.dtype
            mask = torch.where(seen, 0.0, torch.finfo(kind).min).to(kind)[:, None]
            inputs = {"attention_mask": mask, "position_ids": seen.sum(2) - 1}
        model = self.pretrained.model
        return model(ids, **inputs, use_cache=False, output_hidden_states=self.with_states)

    @cached_property
    @torch.inference_mode()
    def reads_tries(self) -> bool:
        """Recurrent models, ALiBi and short sliding windows do not, so each model is tried."""
        size = self.pretrained.model.get_input_embeddings().weight.shape[0]
        tokens = np.random.default_rng(0).integers(size, size=_TRIE_CELLS).tolist()
        text = tokens[: (longest := self.longest_in_a_trie)]
        # The text comes last, behind cells that it must not see.
        strangers = _TRIE_CELLS - longest
        parents = [-1, *[0] * (strangers + 1), *range(strangers + 1, _TRIE_CELLS - 1)]
        trie = Row([text[0], *tokens[longest:], *text[1:]], parents, [])
        plain = self._forward([Row(text, [], [])], longest, False).logits[0, 1:]
        try:
            packed = self._forward([trie], _TRIE_CELLS, True).logits[0, strangers + 1 :]
        except (RuntimeError, ValueError, TypeError, IndexError, AssertionError):
            return False
        return bool((packed - plain).abs().max() <= 1e-5 * plain.abs().max())
