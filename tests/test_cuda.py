"""CUDA against the CPU: on a real card where there is one, and otherwise on a simulated one."""

import copy
import json
import random
from contextlib import contextmanager, nullcontext
from functools import partial

import pandas as pd
import pytest
import torch
from simulated_card import simulated_card
from toys import SHAPES, WORDS, aligned, layout_of, random_tree, toy_model

import synsurp
from synsurp.cli import app
from synsurp.corpora.treebank_settings import Treebank
from synsurp.corpora.treebanks import TreeReader
from synsurp.models.architectures import ARCHITECTURES
from synsurp.models.storage import load_model
from synsurp.pretrained.loading import open_pretrained
from synsurp.pretrained.running import Runner
from synsurp.search.constraints import force_garden_path
from synsurp.search.sentences import search_sentences
from synsurp.search.settings import Beam
from synsurp.silver.parser_settings import ParserSettings
from synsurp.silver.parser_storage import load_parser
from synsurp.silver.parser_training import accuracy, train_parser
from synsurp.simulation.encoder import save_tiny_encoder
from synsurp.text.pieces import PieceSettings
from synsurp.training import loop
from synsurp.training.batching import Batches, loss_per_piece
from synsurp.training.preparation import prepare
from synsurp.training.settings import TrainingSettings

CPU, CUDA = torch.device("cpu"), torch.device("cuda")


@contextmanager
def card():
    with nullcontext() if torch.cuda.is_available() else simulated_card():
        yield


@pytest.fixture(scope="module")
def few_trees(tmp_path_factory, treebank_file):
    path = tmp_path_factory.mktemp("trees") / "few.mrg"
    path.write_text("".join(sorted(treebank_file.read_text().splitlines(True), key=len)[:16]))
    return path


@pytest.fixture(scope="module")
def corpus(few_trees):
    treebank = Treebank(layout="files", train=[few_trees], dev=[few_trees])
    return prepare(treebank, PieceSettings(size=400), few_trees.with_name("corpus"))


@card()
def train_on_the_card(corpus, folder, name, optimiser="muon"):
    """In bfloat16 and with dropout, for three steps. Returns the loss after each."""
    shape = SHAPES[name].model_copy(update={"width": 16, "layers": 2})
    settings = TrainingSettings(epochs=3, learning_rate=0.01, optimiser=optimiser)
    loop.train(corpus, shape, settings, 1, CUDA, folder / "model", folder / "state", {})
    return json.loads((folder / "model/model.json").read_text())["training"]["development_losses"]


def assert_scores_as_on_the_cpu(texts, model):
    score = partial(synsurp.score, texts, model)
    with card():
        on_card = score(device="cuda")
    pd.testing.assert_frame_equal(on_card, score(device="cpu"), atol=1e-3)


@card()
def test_the_card_refuses_what_cuda_refuses_and_follows_its_autocast():
    on_host = torch.ones(2, 2)
    on_card = on_host.cuda()
    for mistake in (
        lambda: on_card + on_host,
        lambda: on_card.index_select(0, torch.tensor([0])),
        lambda: on_host[torch.tensor([0], device="cuda")],
        on_card.numpy,
    ):
        with pytest.raises((RuntimeError, TypeError)):
            mistake()
    with torch.autocast("cuda", torch.bfloat16):
        product = on_card @ on_card
        assert (product.dtype, product.softmax(0).dtype) == (torch.bfloat16, torch.float32)


@pytest.mark.parametrize("name", SHAPES)
def test_gradients_and_search_are_the_cpus(name, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    on_cpu = toy_model(name)
    layout = layout_of(on_cpu, [random_tree(random.Random(seed)) for seed in range(4)])
    sentences = aligned(on_cpu, "the dogs saw a cat ran .", "ox", "a cat saw the old dog")
    constraints = [None, None, force_garden_path("MVRR", 2, 5)]

    def results(model):
        searched = search_sentences(model, sentences, Beam.of(4, 12), 1, constraints)
        gradients = torch.autograd.grad(model.train().loss(layout), list(model.parameters()))
        return [each.cpu() for each in gradients], [each.log_prefix for each in searched]

    with card():
        on_card = results(copy.deepcopy(on_cpu).cuda())
    torch.testing.assert_close(on_card, results(on_cpu), atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_model_trained_on_the_card_has_its_loss_on_the_cpu(corpus, tmp_path, name):
    losses = train_on_the_card(corpus, tmp_path, name)
    assert losses[-1] < losses[0]
    saved = Batches(load_model(tmp_path / "model"), corpus.split("dev"), 32)
    assert loss_per_piece(saved) == pytest.approx(min(losses), abs=1e-2)


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_training_resumes(corpus, tmp_path, monkeypatch, optimiser):
    unbroken = train_on_the_card(corpus, tmp_path / "unbroken", "transformer", optimiser)
    step, taken = loop.Trainer.step, []

    def stopping_once(self, batch, number, each):
        taken.append(number)
        if taken == [0, 1]:
            raise InterruptedError
        return step(self, batch, number, each)

    monkeypatch.setattr(loop.Trainer, "step", stopping_once)
    with pytest.raises(InterruptedError):
        train_on_the_card(corpus, tmp_path, "transformer", optimiser)
    resumed = train_on_the_card(corpus, tmp_path, "transformer", optimiser)
    assert taken == [0, 1, 1, 2]
    assert resumed == pytest.approx(unbroken, abs=1e-3)


def test_a_trained_model_scores(toy_folder):
    assert_scores_as_on_the_cpu(["the dogs ran. a cat"], toy_folder)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("name", ["cag", "rnng", "rnng-lc", "rnng-gpt2"])
def test_the_shipped_models_score(name):
    assert_scores_as_on_the_cpu(["The old man the boats. He left."], name)


def test_a_hugging_face_model_scores(causal_folder):
    """Enough short texts to be packed as tries, and one longer than the window."""
    chance = random.Random(0)
    texts = [" ".join(chance.choices(WORDS, k=size)) for size in [6] * 200 + [80]]
    assert_scores_as_on_the_cpu(texts, f"hf:{causal_folder}")
    with card():  # if its own trial of tries fails, the values are still right
        assert Runner(open_pretrained(str(causal_folder), CUDA)).reads_tries


def test_a_model_on_a_backbone_trains_and_scores(few_trees, causal_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("synsurp.backbone.classes._STEPS", 5)
    paths = f"{few_trees} --dev {few_trees} --backbone hf:{causal_folder} --output {tmp_path}/m"
    options = "--model rnng-lc --width 16 --layers 1 --epochs 2 --device cuda"
    with card():
        app(f"train {paths} {options}".split(), standalone_mode=False)
    assert_scores_as_on_the_cpu(["The girl slept. A dog"], tmp_path / "m")


def test_the_parser_learns_its_trees(few_trees, tmp_path):
    save_tiny_encoder(tmp_path / "encoder", 0)
    recipe = {"epochs": 8, "batch_pieces": 64, "learning_rate": 0.005}
    settings = ParserSettings(encoder=str(tmp_path / "encoder"), **recipe)
    treebank = Treebank(layout="files", train=[few_trees], dev=[few_trees])
    trees = list(TreeReader(treebank, tagged=True).splits()["dev"])
    with card():
        train_parser(treebank, settings, CUDA, tmp_path / "parser", tmp_path / "state", {})
        on_card = accuracy(load_parser(tmp_path / "parser", CUDA), trees)
    on_cpu = accuracy(load_parser(tmp_path / "parser", CPU), trees)
    assert min(on_card["bracket_f1"], on_cpu["bracket_f1"]) > 80
