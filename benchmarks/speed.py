"""Training and search rates of every architecture, at the papers' sizes, on the open treebank."""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
import typer
import yaml
from torch import Tensor, nn

from synsurp.corpora import zuco
from synsurp.corpora.sources import data_folder, retrieve
from synsurp.models import kernels
from synsurp.models.architectures import ARCHITECTURES
from synsurp.models.devices import choose_device
from synsurp.models.language_model import LanguageModel
from synsurp.models.layout import MERGE, Layout
from synsurp.models.storage import SHIPPED, load_model
from synsurp.search.readings import read
from synsurp.search.settings import Beam
from synsurp.study.plan import Plan
from synsurp.text.alignment import align
from synsurp.text.pieces import PieceSettings
from synsurp.training.corpus import Corpus
from synsurp.training.loop import Trainer
from synsurp.training.preparation import prepare

STUDY = Path("workflow/studies/open.yaml")
PLAN = Plan(yaml.safe_load(STUDY.read_text()), STUDY, Path("workflow/sources.tsv"))
SCRATCH = Path("results/benchmarks")
LENGTHS = {"short": range(5, 11), "long": range(30, 41)}  # words
TIMED_STEPS = 15


def seconds(work: Callable[[], object], device: torch.device) -> float:
    torch.get_device_module(device).synchronize()
    started = time.perf_counter()
    work()
    torch.get_device_module(device).synchronize()
    return time.perf_counter() - started


def matrix_rate(device: torch.device, dtype: torch.dtype) -> float:
    """Operations a second in large products, by the fastest route that the models have."""
    size = 8192 if device.type == "cuda" else 1024
    square = torch.randn(size, size, device=device, dtype=dtype)
    with kernels.fixed_weights():
        best = min(seconds(lambda: kernels.linear(square, square), device) for _ in range(20))
    return 2 * size**3 / best


def peak_gigabytes(device: torch.device) -> float:
    """Of the process so far."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device) / 1e9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def training_operations(model: LanguageModel, layout: Layout) -> int:
    """In the matrix products of one step, forward and backward."""
    width, unit = model.architecture.width, layout.operations[:, 0]
    composing = model.architecture.composition
    per_node = model.architecture.layers * (8 if model.architecture.memory == "lstm" else 12)
    squares = (per_node + composing) * len(layout.action)
    squares += composing * int(np.where(unit == MERGE, 2, 8).sum())
    return 6 * (squares * width**2 + int((layout.piece >= 0).sum()) * model.piece_vectors.numel())


@contextmanager
def counting_operations() -> Iterator[list[int]]:
    counts, linear = [], kernels.linear

    def counted(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        counts.append(2 * inputs.shape[0] * weight.numel())
        return linear(inputs, weight, bias)

    with ExitStack() as patches:
        for name, module in list(sys.modules.items()):
            if name.startswith("synsurp.") and vars(module).get("linear") is linear:
                patches.enter_context(patch.object(module, "linear", counted))
        yield counts


def plain_torch_step(trainer: Trainer) -> Callable[[Layout], None]:
    """A words-only model of the same size from library modules, in the same precision."""
    shape, device = trainer.model.architecture, trainer.model.device
    embedding = nn.Embedding(*trainer.model.piece_vectors.shape)
    nn.init.normal_(embedding.weight, std=0.05)
    if shape.memory == "lstm":
        body: nn.Module = nn.LSTM(
            shape.width, shape.width, shape.layers, batch_first=True, dropout=0.1
        )
    else:
        block = nn.TransformerEncoderLayer(
            shape.width,
            shape.heads,
            4 * shape.width,
            activation="gelu",
            batch_first=True,
            norm_first=True,
        )
        body = nn.TransformerEncoder(block, shape.layers, enable_nested_tensor=False)
    optimiser = torch.optim.AdamW(
        nn.ModuleList([embedding, body]).to(device).parameters(), fused=True
    )

    def step(layout: Layout) -> None:
        rows = list(map(torch.from_numpy, np.split(layout.piece, layout.offsets[1:-1])))
        target = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1).to(device)
        mask = nn.Transformer.generate_square_subsequent_mask(target.shape[1], device)
        optimiser.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, enabled=trainer.bfloat16):
            inputs = embedding(target.roll(1, 1).clamp(min=0))
            states = (
                body(inputs)[0] if shape.memory == "lstm" else body(inputs, mask, is_causal=True)
            )
            logits = states[target >= 0] @ embedding.weight.T
            nn.functional.cross_entropy(logits, target[target >= 0]).backward()
        optimiser.step()

    return step


def measure(name: str, kind: str, steps: int, beams: list[int], where: str) -> list[dict[str, Any]]:
    device = choose_device(where)
    size = 256 if device.type == "cuda" else 64
    settings = PLAN.config.training_of(name).model_copy(
        update={"batch_size": size, "schedule": "constant"}
    )
    trainer = Trainer(Corpus(SCRATCH / kind), ARCHITECTURES[name], settings, 1, device)
    batches, model, rows = trainer.batches, trainer.model, []
    order = [
        trees for epoch in range(1 + steps // len(batches)) for trees in batches.order(1, epoch)
    ]
    warm, timed = order[: steps - TIMED_STEPS], order[steps - TIMED_STEPS : steps]

    def report(work: str, sentences: int, took: float, share: float) -> None:
        row = {"model": name, "pieces": kind, "work": work, "sentences/s": sentences / took}
        rows.append(row | {"% of matrix rate": 100 * share, "peak GB": peak_gigabytes(device)})

    def train(chosen: list[np.ndarray], first: int) -> None:
        for number, trees in enumerate(chosen, start=first):
            trainer.step(trees, number)

    train(warm, 0)
    took = seconds(lambda: train(timed, len(warm)), device)
    operations = sum(training_operations(model, batches.layout(trees)) for trees in timed)
    rate = matrix_rate(device, torch.bfloat16 if trainer.bfloat16 else torch.float32)
    report("train", sum(map(len, timed)), took, operations / took / rate)
    if model.architecture.system == "words":
        step = plain_torch_step(trainer)
        step(batches.layout(warm[0]))
        took = seconds(lambda: [step(batches.layout(trees)) for trees in timed], device)
        report("train, plain torch", sum(map(len, timed)), took, operations / took / rate)
        beams = beams[:1]

    weights = f"{steps} steps"
    if kind == "bpe" and (SHIPPED / name).exists():
        model, weights = load_model(name, device), "shipped"
    words, _ = zuco.read_extracts(data_folder() / "zuco", "GD")
    texts = words.groupby("sentence_id", sort=False)["word"].agg(list)
    rate = matrix_rate(device, torch.float32)
    for width in beams:
        for length, allowed in LENGTHS.items():
            budget = (40_000 if device.type == "cuda" else 1000) // allowed.start  # times beam
            chosen = texts[texts.str.len().isin(allowed)][: max(1, budget // max(10, 2 * width))]
            sentences = align(chosen.tolist(), model.vocabulary.pieces, model.vocabulary.convention)
            with counting_operations() as counts:
                took = seconds(partial(read, model.eval(), sentences, Beam.of(width)), device)
            beam = "score" if model.architecture.system == "words" else f"beam {width}"
            report(f"{beam}, {length}, {weights}", len(sentences), took, sum(counts) / took / rate)
    return rows


def main(
    model: list[str] = typer.Option(list(ARCHITECTURES)),
    pieces: list[str] = typer.Option(["bpe", "gpt2"], help="8,000 or 50,257 pieces."),
    beam: list[int] = typer.Option([1, 10, 100, 1000]),
    steps: int = typer.Option(500, min=TIMED_STEPS + 1, help="Training before search is timed."),
    device: str = "auto",
) -> None:
    """Search uses the shipped weights where there are any, and otherwise those just trained."""
    for source in PLAN.inputs.sources:
        retrieve(source, data_folder())
    for kind in pieces:
        prepare(PLAN.inputs.treebank(), PieceSettings(kind=kind), SCRATCH / kind)
    rows = []
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # each model has its own peak
        for kind in pieces:
            for name in model:
                rows += fresh.submit(measure, name, kind, steps, beam, device).result()
                print(f"measured {name} with {kind}", file=sys.stderr)
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.2f}".format))


if __name__ == "__main__":
    typer.run(main)
