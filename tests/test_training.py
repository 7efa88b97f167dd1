import json
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
import torch
from toys import SHAPES

from synsurp.corpora.treebank_settings import Treebank
from synsurp.errors import InputError
from synsurp.models import devices, kernels
from synsurp.models.architectures import ARCHITECTURES
from synsurp.models.language_model import LanguageModel
from synsurp.models.storage import load_model
from synsurp.models.workers import workers
from synsurp.scoring.evaluation import evaluate
from synsurp.search.settings import Beam
from synsurp.text.pieces import PieceSettings
from synsurp.training import loop
from synsurp.training.batching import Batches
from synsurp.training.preparation import prepare
from synsurp.training.settings import TrainingSettings

# `synsurp train`, saving after every step, and killed outright before the step given first.
KILLED = """
import os, signal, sys
from synsurp.cli import app
from synsurp.training import epochs, loop
epochs.SECONDS_BETWEEN_CHECKPOINTS, step = 0, loop.Trainer.step
def fatal(self, trees, number, each):
    if number == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    return step(self, trees, number, each)
loop.Trainer.step = fatal
app(sys.argv[2:])
"""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, treebank_file):
    treebank = Treebank(layout="files", train=[treebank_file])
    return prepare(treebank, PieceSettings(size=300), tmp_path_factory.mktemp("corpus") / "corpus")


def train(corpus, folder, name="rnng", shape=(), **settings):
    shape = SHAPES[name].model_copy(update={"width": 16, "layers": 1, **dict(shape)})
    settings = TrainingSettings(**{"epochs": 2, "batch_size": 32, "learning_rate": 0.01} | settings)
    loop.train(
        corpus, shape, settings, 1, torch.device("cpu"), folder / "model", folder / "state", {}
    )
    return json.loads((folder / "model/model.json").read_text())["training"]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_five_trees_train_at_batch_size_two(tmp_path, treebank_file, name):
    (path := tmp_path / "five.mrg").write_text(
        "".join(treebank_file.read_text().splitlines(True)[:5])
    )
    five = prepare(
        Treebank(layout="files", train=[path], dev=[path]), PieceSettings(), tmp_path / "c"
    )
    losses = train(five, tmp_path, name, epochs=4, batch_size=2, precision="float32")[
        "development_losses"
    ]
    assert losses[-1] < losses[0]


def test_the_best_epoch_is_the_one_saved(corpus, tmp_path, monkeypatch):
    measure, real, told = loop.loss_per_piece, [], iter([3.0, 1.0, 2.0])
    monkeypatch.setattr(loop, "loss_per_piece", lambda dev: real.append(measure(dev)) or next(told))
    train(corpus, tmp_path, epochs=3)
    saved = Batches(load_model(tmp_path / "model"), corpus.split("dev"), 32)
    assert measure(saved) == pytest.approx(real[1], abs=1e-6)
    assert real[1] != pytest.approx(real[2], abs=1e-3)


def test_a_batch_taken_in_parts_has_the_gradient_of_the_whole(corpus, monkeypatch):
    shape = SHAPES["cag"].model_copy(update={"width": 16, "layers": 1})
    settings, gradients = TrainingSettings(dropout=0, precision="float32"), []
    for at_once in (7, 1000):
        monkeypatch.setattr(loop, "_MOST_TREES_IN_A_PART", at_once)
        trainer = loop.Trainer.of(corpus, shape, settings, 1, torch.device("cpu"))
        trainer.step(trainer.batches.order(1, 0)[0], 0)
        gradients.append([parameter.grad for parameter in trainer.model.parameters()])
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("name", ["rnng", "cag"])
def test_workers_under_dropout_take_the_step_that_one_thread_would(corpus, name):
    shape = SHAPES[name].model_copy(update={"width": 16, "layers": 1})
    settings, weights = TrainingSettings(optimiser="muon", precision="float32"), []
    for threads in (1, 3):
        trainer = loop.Trainer.of(corpus, shape, settings, 1, torch.device("cpu"))
        trainer.workers = 3
        with workers(threads) as each:
            trainer.step(np.arange(90), 0, each)
        weights.append([parameter.grad for parameter in trainer.model.parameters()])
    torch.testing.assert_close(*weights)


def test_exploding_gradients_stop_a_run_whose_loss_stays_finite(corpus, tmp_path):
    shape = SHAPES["rnng-lc"].model_copy(update={"width": 128, "layers": 1})
    settings = TrainingSettings(epochs=1, batch_size=32, precision="float32")
    trainer = loop.Trainer.of(corpus, shape, settings, 1, torch.device("cpu"))
    for weights in trainer.model.composition.parameters():
        torch.nn.init.normal_(weights, std=1.5)
    assert np.isfinite(trainer.development_loss())
    with pytest.raises(InputError, match=r"gradients exploded.*weight_decay"):
        loop.fit_and_save(trainer, tmp_path / "model", tmp_path / "state", {})
    assert not (tmp_path / "model").exists()


def test_the_gradient_is_clipped_to_its_limit(corpus):
    shape = SHAPES["rnng"].model_copy(update={"width": 16, "layers": 1})
    trainer = loop.Trainer.of(corpus, shape, TrainingSettings(clip=0.01), 1, torch.device("cpu"))
    trainer.workers = 1
    trainer.step(np.arange(8), 0)
    norm = torch.nn.utils.get_total_norm([each.grad for each in trainer.model.parameters()])
    assert norm.item() == pytest.approx(0.01, rel=1e-4)


def test_seeds_draw_different_masks_at_the_same_step(corpus, monkeypatch):
    draw, masks = kernels.dropout_mask, []
    monkeypatch.setattr(
        kernels, "dropout_mask", lambda *args: masks.append(draw(*args)) or masks[-1]
    )
    shape, first = SHAPES["lstm"].model_copy(update={"width": 16, "layers": 1}), []
    for seed in (1, 2, 1):
        masks.clear()
        loop.Trainer.of(corpus, shape, TrainingSettings(), seed, torch.device("cpu")).step(
            np.arange(8), 5
        )
        first.append(masks[0])
    assert torch.equal(first[0], first[2])
    assert not torch.equal(first[0], first[1])


def test_a_run_with_muon_resumes_to_the_same_weights(corpus, tmp_path, monkeypatch):
    after_first_epoch(monkeypatch, lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(corpus, tmp_path, optimiser="muon")
    monkeypatch.undo()
    resumed = train(corpus, tmp_path, optimiser="muon")
    assert resumed == train(corpus, tmp_path / "fresh", optimiser="muon")
    assert resumed["development_losses"] != train(corpus, tmp_path / "adam")["development_losses"]


def test_training_leaves_what_the_user_has_put_in_the_folder(corpus, tmp_path, monkeypatch):
    def put_notes(_):
        (tmp_path / "model").mkdir()
        (tmp_path / "model/notes.txt").write_text("mine")

    after_first_epoch(monkeypatch, put_notes)
    train(corpus, tmp_path)
    assert (tmp_path / "model/notes.txt").read_text() == "mine"


def test_a_job_waits_while_the_card_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with ExitStack() as running:
        for _ in range(devices.JOBS_PER_CARD):
            running.enter_context(devices.claim_device("auto", tmp_path))
        waits = []
        monkeypatch.setattr(devices.time, "sleep", lambda _: waits.append(running.close()))
        with devices.claim_device("auto", tmp_path):
            assert len(waits) == 1


def test_trees_that_do_not_fit_are_skipped_and_counted(corpus, tmp_path):
    split = corpus.split("train")
    too_long = sum(end - start > 50 for start, end in split.bounds)
    assert too_long > 0
    assert train(corpus, tmp_path, "cag-nocomp", {"positions": 50})["skipped_trees"] == too_long


def test_a_killed_run_ends_with_the_weights_of_an_unbroken_one(tmp_path, treebank_file):
    def run(output, kill_at):
        options = (
            "--model cag --width 16 --layers 1 --pieces 300 --epochs 3 --batch-size 32".split()
        )
        command = [sys.executable, "-c", KILLED, kill_at, "train", treebank_file, *options]
        return subprocess.run(
            [*command, "--output", tmp_path / output], capture_output=True, text=True
        )

    assert run("unbroken", "-1").returncode == 0
    assert run("broken", "6").returncode == -signal.SIGKILL  # in the middle of an epoch
    assert not (tmp_path / "broken").exists()
    assert run("broken", "8").returncode == -signal.SIGKILL  # between two
    assert "resuming after step 8 of 12" in run("broken", "-1").stderr
    for name in ("weights.safetensors", "model.json"):
        assert (tmp_path / "broken" / name).read_bytes() == (
            tmp_path / "unbroken" / name
        ).read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "unbroken"]


def after_first_epoch(monkeypatch, mishap):
    step = loop.Trainer.step

    def unlucky(self, trees, number, each):
        if number == len(self.batches):
            mishap(self)
        return step(self, trees, number, each)

    monkeypatch.setattr(loop.Trainer, "step", unlucky)


def test_divergence_keeps_the_last_good_state_for_its_own_settings(
    corpus, tmp_path, monkeypatch, capsys
):
    after_first_epoch(monkeypatch, lambda trainer: trainer.model.piece_bias.data.fill_(torch.nan))
    with pytest.raises(InputError, match=r"diverged by step 8.*last good state"):
        train(corpus, tmp_path)
    assert not (tmp_path / "model").exists()
    monkeypatch.undo()
    train(corpus, tmp_path, dropout=0.2)
    assert "resuming" not in capsys.readouterr().err
    train(corpus, tmp_path)
    assert "resuming after step 4" in capsys.readouterr().err


def test_a_full_disk_keeps_the_last_good_state(corpus, tmp_path, monkeypatch):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    after_first_epoch(
        monkeypatch, lambda _: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    )
    try:
        with pytest.raises(OSError, match=r"state/\w+\.safetensors"):
            train(corpus, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    monkeypatch.undo()
    assert len(list((tmp_path / "state").iterdir())) == 1
    assert train(corpus, tmp_path) == train(corpus, tmp_path / "fresh")


def test_jobs_spread_over_cards_and_then_share_them(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    with devices.claim_device("auto", tmp_path) as first:
        with (
            devices.claim_device("auto", tmp_path) as second,
            devices.claim_device("cuda", tmp_path) as third,
        ):
            assert [first.index, second.index, third.index] == [0, 1, 0]
        with devices.claim_device("auto", tmp_path) as later:
            assert later.index == 1


@pytest.mark.parametrize("name", ["transformer", "cag-nocomp"])
def test_a_test_sentence_that_overflows_the_stack_is_not_left_out(corpus, name):
    scores = []
    for positions in (12, 128):
        shape = SHAPES[name].model_copy(update={"width": 8, "layers": 1, "positions": positions})
        model = LanguageModel(shape, corpus.vocabulary).eval()
        scores.append(evaluate(model, corpus, "train", Beam.of(2, 5), most=10))
    assert [each["test_sentences"] for each in scores] == [10, 10]
    assert [np.isfinite(each["token_perplexity"]) for each in scores] == [False, True]
