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
import workloads
from plain_torch import plain_torch_step
from torch import Tensor

from synsurp.models import kernels
from synsurp.models.architectures import ARCHITECTURES
from synsurp.models.devices import choose_device
from synsurp.models.folders import SHIPPED
from synsurp.models.gold import MERGE, GoldActions
from synsurp.models.language_model import LanguageModel
from synsurp.models.storage import load_model
from synsurp.models.workers import workers
from synsurp.search.sentences import search_sentences
from synsurp.search.settings import Beam
from synsurp.tables.writing import labelled, write_table
from synsurp.text.alignment import align
from synsurp.training.loop import Trainer

LENGTHS = {"short": range(5, 11), "long": range(30, 41)}  # words
WARM_STEPS, TIMED_STEPS = 10, 15
WORDS_AT_BEAM_1 = {"cpu": 400, "cuda": 16_000}  # a wider beam is timed on fewer

Row = dict[str, Any]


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


def training_operations(model: LanguageModel, layout: GoldActions) -> int:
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

    def counted(inputs: Tensor, weight: Tensor, *rest: Any) -> Tensor:
        counts.append(2 * inputs.shape[0] * weight.numel())
        return linear(inputs, weight, *rest)

    with ExitStack() as patches:
        for name, module in list(sys.modules.items()):
            if name.startswith("synsurp.") and vars(module).get("linear") is linear:
                patches.enter_context(patch.object(module, "linear", counted))
        yield counts


def row(work: str, sentences: int, took: float, share: float, device: torch.device) -> Row:
    rates = {"sentences_per_s": sentences / took, "percent_of_matrix_rate": 100 * share}
    return {"work": work, "sentences": sentences, **rates, "peak_gb": peak_gigabytes(device)}


def time_training(name: str, pieces: str, where: str) -> list[Row]:
    device = choose_device(where)
    changes = {"batch_size": 256 if device.type == "cuda" else 64, "schedule": "constant"}
    settings = workloads.inputs().config.training_of(name).model_copy(update=changes)
    trainer = Trainer.of(workloads.corpus(pieces), ARCHITECTURES[name], settings, 1, device)
    batches, order = trainer.batches, trainer.batches.order(1, 0)
    warm, timed = order[:WARM_STEPS], order[WARM_STEPS : WARM_STEPS + TIMED_STEPS]
    operations = sum(training_operations(trainer.model, batches.layout(trees)) for trees in timed)
    rate = matrix_rate(device, torch.bfloat16 if trainer.bfloat16 else torch.float32)

    def measure(work: str, step: Callable[[np.ndarray, int], object]) -> Row:
        for number, trees in enumerate(warm):
            step(trees, number)
        took = seconds(lambda: list(map(step, timed, range(WARM_STEPS, len(order)))), device)
        return row(work, sum(map(len, timed)), took, operations / took / rate, device)

    with workers(trainer.workers) as each:
        rows = [measure("train", partial(trainer.step, each=each))]
    if ARCHITECTURES[name].system == "words":
        plain = plain_torch_step(trainer)
        rows.append(measure("train, plain torch", lambda trees, _: plain(batches.layout(trees))))
    return rows


def weights(name: str, pieces: str, where: str) -> Path | None:
    """A search's work depends on what the model has learnt. Scoring without one does not."""
    if ARCHITECTURES[name].system == "words":
        return None
    if pieces == "bpe" and (SHIPPED / name).exists():
        return SHIPPED / name
    return workloads.trained(name, workloads.corpus(pieces), choose_device(where), epochs=1)


def time_search(
    name: str, pieces: str, folder: Path | None, texts: pd.Series, beams: list[int], where: str
) -> list[Row]:
    device, rows = choose_device(where), []
    if folder:
        model = load_model(folder, device)
    else:
        model = LanguageModel(ARCHITECTURES[name], workloads.corpus(pieces).vocabulary)
        model.to(device).eval()
    encode = partial(align, pieces=model.vocabulary.pieces, convention=model.vocabulary.convention)
    search_sentences(
        model, encode(texts[:1].tolist()), Beam.of(1)
    )  # compiled code is loaded on first use
    rate, searches = matrix_rate(device, torch.float32), model.architecture.system != "words"
    for width in beams if searches else [1]:
        for length, allowed in LENGTHS.items():
            count = max(1, int(WORDS_AT_BEAM_1[device.type] / allowed.start / width**0.5))
            sentences = encode(texts[texts.str.len().isin(allowed)][:count].tolist())
            with counting_operations() as counts:
                took = seconds(partial(search_sentences, model, sentences, Beam.of(width)), device)
            work = f"beam {width}, {length}" if searches else f"score, {length}"
            rows.append(row(work, len(sentences), took, sum(counts) / took / rate, device))
    return rows


def main(
    model: list[str] = typer.Option(list(ARCHITECTURES)),
    pieces: list[str] = typer.Option(["bpe", "gpt2"], help="8,000 or 50,257 pieces."),
    beam: list[int] = typer.Option([1, 10, 100, 1000]),
    device: str = "auto",
    output: Path = workloads.SCRATCH / "speed.csv",
) -> None:
    """Search uses the shipped weights where there are any, and otherwise trains for one epoch."""
    words, tables = workloads.reading_times("zuco").words, []
    texts = words.groupby("sentence_id", sort=False)["word"].agg(list)
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # each task has its own peak
        for kind in pieces:
            for name in model:
                folder = fresh.submit(weights, name, kind, device).result()
                rows = fresh.submit(time_training, name, kind, device).result()
                rows += fresh.submit(time_search, name, kind, folder, texts, beam, device).result()
                tables.append(labelled(pd.DataFrame(rows).round(3), model=name, pieces=kind))
                print(tables[-1].to_string(index=False), end="\n\n", flush=True)
                write_table(pd.concat(tables), output)


if __name__ == "__main__":
    typer.run(main)
