"""Training a syntactic model on a frozen backbone, whose output is kept on disk."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from filelock import FileLock

from synsurp.backbone.classes import PieceClasses
from synsurp.backbone.contexts import Contexts, fill, state_width
from synsurp.backbone.model import BackboneModel
from synsurp.backbone.settings import BackboneSettings
from synsurp.backbone.trees import Leaves, over_pieces
from synsurp.files import replacing
from synsurp.models.architectures import Architecture
from synsurp.models.devices import has_fast_bfloat16
from synsurp.pretrained.loading import open_pretrained
from synsurp.pretrained.running import Runner
from synsurp.progress import log, progress
from synsurp.training.loop import Trainer, fit_and_save
from synsurp.training.prepared import PreparedTreebank, Split
from synsurp.training.settings import TrainingSettings

_TEXTS_AT_ONCE = 2048  # between two records of how far the cache has got
_ROWS_FOR_SCALE = 20_000


def train_on_backbone(
    treebank: PreparedTreebank,
    backbone: BackboneSettings,
    architecture: Architecture,
    settings: TrainingSettings,
    seed: int,
    device: torch.device,
    output: Path,
    checkpoints: Path,
    cache: Path,
    provenance: dict[str, str],
) -> None:
    """As `training.loop.train`. Runs on the same trees and backbone share what is in `cache`."""
    pretrained = open_pretrained(backbone.name, device, backbone.revision)
    labels, convention = treebank.vocabulary.labels, treebank.vocabulary.convention
    torch.manual_seed(seed)
    model = BackboneModel(
        architecture, labels, convention, pretrained, settings.legal_actions, settings.dropout
    ).to(device)
    chosen = treebank.trees("train", _within_budget(treebank, backbone.silver_tokens))
    train, development = (
        [each for each in over_pieces(trees, pretrained, labels) if each.text]
        for trees in (chosen, treebank.trees("dev"))
    )
    bfloat16 = settings.precision == "auto" and has_fast_bfloat16(device)
    key = [treebank.digest, pretrained.revision, backbone.silver_tokens, bfloat16]
    folder = cache / sha256(json.dumps([*key, provenance.get("cache")]).encode()).hexdigest()[:16]
    with FileLock(folder.with_suffix(".lock")):
        _learn_classes(model, train, folder / "classes.safetensors")
        model = model.in_contexts(_cached_contexts(model, train, development, folder, bfloat16))
    rows = sum(len(each.text) + 1 for each in train)
    sample = model.inputs(np.linspace(0, rows - 1, min(rows, _ROWS_FOR_SCALE)).astype(int))
    model.input_mean.copy_(sample.mean(0).half())  # as a model stored in half precision has them
    model.input_deviation.copy_(sample.std(0).clamp(min=1e-3).half())
    trainer = Trainer(model, split_of(train), split_of(development, rows), settings, seed)
    record = {"corpus": treebank.digest, "silver_tokens": backbone.silver_tokens, **provenance}
    fit_and_save(trainer, output, checkpoints, record | {"backbone": pretrained.revision})


def split_of(trees: Sequence[Leaves], first_row: int = 0) -> Split:
    """With each piece as its row of contexts."""
    rows = first_row + np.cumsum([0, *(len(each.text) + 1 for each in trees[:-1])])
    sizes = [len(each.symbols) for each in trees]
    symbols, offsets = np.concatenate([each.symbols for each in trees]), np.cumsum([0, *sizes])
    symbols += (symbols >= 0) * 2 * rows.repeat(sizes)
    return Split(symbols, np.stack([offsets[:-1], offsets[1:]], axis=1))


def _within_budget(treebank: PreparedTreebank, silver_tokens: int) -> np.ndarray:
    """The treebank's own training trees, and silver ones evenly spaced."""
    symbols, bounds = treebank.split("train")
    own = len(bounds) - (silver := treebank.silver_trees("train"))
    rest = symbols[bounds[own - 1, 1] :]
    share = min(1, silver_tokens / max(1, int(((rest >= 0) & (rest % 2 == 1)).sum())))
    spaced = np.linspace(own, len(bounds) - 1, round(share * silver)).round().astype(int)
    return np.append(np.arange(own), spaced)


def _learn_classes(model: BackboneModel, train: Sequence[Leaves], path: Path) -> None:
    if not path.exists():
        torch.manual_seed(0)  # they are the same for every seed
        model.classes = PieceClasses(state_width(model.backbone)).to(model.device)
        pieces = np.concatenate([each.text for each in train])
        model.classes.fit(model.embeddings, pieces, np.concatenate([each.places for each in train]))
        with replacing(path) as scratch:
            safetensors.torch.save_file(model.classes.state_dict(), scratch)
    model.classes.load_state_dict(safetensors.torch.load_file(path))


def _cached_contexts(
    model: BackboneModel,
    train: Sequence[Leaves],
    development: Sequence[Leaves],
    folder: Path,
    bfloat16: bool,
) -> Contexts:
    """A killed run goes on where it was. Development texts are always read in float32."""
    texts = [each.text for each in (*development, *train)]
    shapes = Contexts.empty(model.backbone, [each.text for each in (*train, *development)])
    record = folder / "texts_done"
    done = int(record.read_text()) if record.exists() else 0
    predictions, states = (
        np.lib.format.open_memmap(folder / f"{name}.npy", "r+" if done else "w+", kind, each.shape)
        for name, kind, each in [
            ("predictions", np.float32, shapes.predictions),
            ("states", np.float16, shapes.states),
        ]
    )
    contexts, shares = Contexts(shapes.piece, predictions, states), model.shares
    log(f"the cache takes {(states.nbytes + predictions.nbytes) / 1e9:.1f} GB in {folder}")
    runner = Runner(model.backbone, with_states=True)
    sizes = np.cumsum([0, *(len(text) + 1 for text in texts)])
    with progress("the backbone", len(states), int(sizes[done])) as advance:
        while done < len(texts):
            is_training = done >= len(development)
            end = min(done + _TEXTS_AT_ONCE, len(texts) if is_training else len(development))
            if is_training and bfloat16:
                runner.use_bfloat16()
            first_row = (sizes[done] - sizes[len(development)]) % len(states)
            for rows in fill(contexts, runner, shares, texts[done:end], first_row):
                advance(rows)
            predictions.flush()
            states.flush()
            with replacing(record) as scratch:
                scratch.write_text(str(done := end))
    return Contexts(*map(np.asarray, contexts))
