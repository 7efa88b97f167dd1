import json
import random

import pytest
import torch
from plain import gold_actions, stepwise_loss
from toys import SHAPES, SYNTACTIC, aligned, layout_of, random_tree, toy_model, tree

from synsurp.errors import InputError
from synsurp.models.architectures import ARCHITECTURES
from synsurp.models.devices import has_fast_bfloat16
from synsurp.models.kernels import dropout_mask
from synsurp.models.language_model import LanguageModel
from synsurp.models.storage import load_model, save_model
from synsurp.syntax.transitions import replay
from synsurp.text.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("marker", "legal"), [("end", "prefix"), ("start", "prefix"), ("start", "published")]
)
@pytest.mark.parametrize("name", SHAPES)
def test_whole_sentence_loss_and_gradients_equal_stepwise(name, marker, legal):
    model, chance = toy_model(name, marker, legal=legal), random.Random(1)
    trees = [random_tree(chance) for _ in range(4)] + [tree("(S (VP (VP (VP ox))))")]
    parameters = list(model.parameters())
    expected = sum(stepwise_loss(model, each) for each in trees)
    layout = layout_of(model, trees)
    loss = model.loss(layout)
    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    assert -model.log_probs(layout).sum().item() == pytest.approx(expected.item(), rel=1e-5)
    torch.testing.assert_close(
        torch.autograd.grad(loss, parameters, materialize_grads=True),
        torch.autograd.grad(expected, parameters, materialize_grads=True),
        atol=3e-4,
        rtol=1e-3,
    )


@pytest.mark.parametrize("name", ["rnng", "cag"])
def test_gradients_under_dropout_match_finite_differences(name):
    model = toy_model(name).train()
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.3
    layout = layout_of(model, [random_tree(random.Random(seed)) for seed in range(4)])
    weight = model.composition.lstm.weight_ih_l0

    def loss():
        torch.manual_seed(0)
        return model.loss(layout)

    (gradient,) = torch.autograd.grad(loss(), weight)
    step = 0.01 * gradient / gradient.norm()
    weight.data += step
    above = loss().item()
    weight.data -= 2 * step
    assert (above - loss().item()) / 0.02 == pytest.approx(gradient.norm().item(), rel=0.03)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_bfloat16_gradients_point_the_same_way(name, monkeypatch):
    model = toy_model(name).train()
    # On other processors oneDNN may have no LSTM in bfloat16, and training never asks for one.
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", has_fast_bfloat16(model.device))
    layout = layout_of(model, [random_tree(random.Random(seed)) for seed in range(8)])
    gradients = []
    for enabled in (False, True):
        with torch.autocast("cpu", enabled=enabled):
            loss = model.loss(layout)
        parts = torch.autograd.grad(loss, list(model.parameters()))
        gradients.append(torch.cat([part.flatten() for part in parts]))
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99


def test_dropout_keeps_the_mean_and_drops_its_share():
    torch.manual_seed(0)
    mask = dropout_mask(torch.ones(999, 333), 0.3)
    assert (mask == 0).float().mean().item() == pytest.approx(0.3, abs=0.005)
    assert mask.mean().item() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("name", "millions"),
    {
        "lstm": 16.59,
        "rnng-nocomp": 16.58,
        "rnng": 16.61,
        "transformer": 16.62,
        "cag-nocomp": 16.63,
        "cag": 16.57,
    }.items(),
)
def test_sizes_are_within_one_percent_of_the_published(name, millions):
    toy = toy_model(name).vocabulary
    toy.pieces.tokenizer.add_tokens([f"<{n}>" for n in range(50257 - len(toy.pieces))])
    vocabulary = Vocabulary(toy.pieces, tuple(f"X{n}" for n in range(26)), toy.convention)
    size = LanguageModel(ARCHITECTURES[name], vocabulary).size
    assert size == pytest.approx(millions * 1e6, rel=0.01)


@pytest.mark.parametrize("name", SYNTACTIC)
def test_trees_survive_the_round_trip(name):
    model = toy_model(name)
    trees = [random_tree(random.Random(seed)) for seed in range(30)]
    for each in [tree("(S (NP Unbelievably) (VP (VP (VP ran))))"), *trees]:
        actions = layout_of(model, [each]).action.tolist()
        assert actions == [step[0] for step in gold_actions(model, each)]
        tokens = aligned(model, " ".join(each.words()))[0].token_ending_at
        rebuilt = replay(actions, model.architecture.system, model.vocabulary.labels, tokens)
        assert rebuilt == (str(each), 1)


def test_a_saved_model_opens_whole_and_a_damaged_one_is_refused(tmp_path):
    model = toy_model("cag", "start", legal="published")
    save_model(model, tmp_path / "model", {})
    opened = load_model(tmp_path / "model")
    layout = layout_of(model, [tree("(S (NP the dogs) ran)")])
    assert torch.equal(opened.log_probs(layout), model.log_probs(layout))
    assert (opened.legal_actions, opened.vocabulary.pieces.marker) == ("published", "start")

    (tmp_path / "model/weights.safetensors").write_bytes(b"\x80\x04not weights")
    with pytest.raises(InputError, match="cannot open the model"):
        load_model(tmp_path / "model")
    (tmp_path / "model/model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="format 99"):
        load_model(tmp_path / "model")
    with pytest.raises(InputError, match="no such model"):
        load_model("absent")
