"""A syntactic model on a tiny random backbone, against a plain implementation."""

import json
import math
import shutil

import numpy as np
import pandas as pd
import plain
import pytest
import torch
import torch.nn.functional as F
import transformers
from test_search import assert_same_beams
from tokenizers import Tokenizer, models, pre_tokenizers
from toys import SHAPES, tree

import synsurp
from synsurp.backbone.alignment import align_stimuli
from synsurp.backbone.model import BackboneModel
from synsurp.backbone.training import split_of
from synsurp.backbone.trees import over_pieces
from synsurp.cli import app
from synsurp.corpora.stimuli import read_stimuli
from synsurp.errors import InputError
from synsurp.pretrained.loading import open_pretrained
from synsurp.scoring.trained import Scored
from synsurp.search.constraints import force_garden_path
from synsurp.search.sentences import search_sentences
from synsurp.search.settings import Beam, Caps
from synsurp.text.spacing import as_shown
from synsurp.text.tokens import Convention

KINDS = ["rnng", "rnng-lc", "cag"]


def toy(folder, name, labels=("NP", "S", "VP")):
    backbone = open_pretrained(str(folder), torch.device("cpu"))
    torch.manual_seed(0)
    shape = SHAPES[name].model_copy(update={"width": 12, "layers": 1, "heads": 2})
    model = BackboneModel(shape, labels, Convention(), backbone)
    for parameter in model.parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    model.from_context.weight.data *= 0.1
    model.classes.common.copy_(torch.arange(80) + len(model.embeddings) - 80)
    return model.eval()


def plain_parser(model, text):
    """`plain.Parser`, running the backbone afresh on each prefix and normalising by brute force."""
    ids = model.backbone.tokenizer.encode(text, add_special_tokens=False)

    @torch.no_grad()
    def context(read):
        inputs = torch.tensor([[model.backbone.start, *ids[:read]]])
        output = model.backbone.model(inputs, output_hidden_states=True)
        chances, last = output.logits[0, -1].softmax(0), output.hidden_states[-1][0, -1]
        states = F.layer_norm(last, last.shape).repeat(2)  # with one layer, the middle is the last
        inputs = torch.cat([states, (chances @ model.shares).log()]).clamp(-8, 8)
        return chances, *plain.dense(model.from_context, inputs).chunk(2)

    contexts = [context(read) for read in range(len(ids) + 1)]

    class Parser(plain.Parser):
        def piece_vector(self, piece):
            return contexts[self.actions.count(0) + 1][1]

        def must_shift(self):
            return False

        def read_out(self, top):
            joined = (
                plain.dense(model.from_stack, top) + contexts[self.actions.count(0)][2]
            ).relu()
            return joined + plain.dense(model.mix, joined).relu()

        def piece_log_prob(self, features, piece):
            read = self.actions.count(0)
            weights = contexts[read][0] * (
                model.shares @ plain.dense(model.class_head, features).exp()
            )
            return (weights[ids[read]] / weights.sum()).log()

    return Parser(model)


@pytest.mark.parametrize("name", KINDS)
def test_fast_search_equals_plain_search(causal_folder, name):
    texts = ["dogs saw the cat.", "dogs saw ox", "a bird"]
    model, sentences = align_stimuli(toy(causal_folder, name), read_stimuli(texts))
    beam = Beam(word_beam=3, action_beam=7, fast_track=1, caps=Caps(opened_in_a_row=4))
    assert_same_beams(model, sentences, beam, [plain_parser(model, text) for text in texts])


@pytest.mark.parametrize("name", KINDS[:2])
def test_unbounded_beam_equals_enumeration(causal_folder, name):
    caps = Caps(open_brackets=2, opened_in_a_row=2, stacked_unaries=1)
    model, sentences = align_stimuli(
        toy(causal_folder, name, ("NP", "S")), read_stimuli(["a dog ran"])
    )
    expected = plain.enumerate_prefixes(model, sentences[0], caps, plain_parser(model, "a dog ran"))
    (found,) = search_sentences(model, sentences, Beam.of(5000, caps=caps))
    assert found.log_prefix == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", KINDS)
def test_search_scores_a_parse_as_training_does(causal_folder, name):
    model = toy(causal_folder, name)
    parses = Scored.of(
        model, read_stimuli(["the old dogs ran, a cat sang."]), Beam(), 3
    ).parse_table(False)
    leaves = list(over_pieces(map(tree, parses["parse"]), model.backbone, model.labels))
    model = model.for_texts([each.text for each in leaves])
    gold = model.lay_out(*split_of(leaves))
    trained = np.add.reduceat(model.log_probs(gold).numpy(), gold.offsets[:-1]) / math.log(2)
    assert parses["log2_joint"].tolist() == pytest.approx(trained.tolist(), abs=1e-3)


def test_pieces_are_normalised_and_are_the_backbones_until_they_are_reweighted(causal_folder):
    model = toy(causal_folder, "rnng-lc")
    pieces = len(model.embeddings)
    model = model.for_texts([[5, piece] for piece in range(pieces)])
    features, rows = torch.randn(12).expand(pieces, -1), torch.arange(pieces) * 3 + 1
    with torch.no_grad():
        assert model.piece_log_probs(features, rows).exp().sum() == pytest.approx(1, abs=1e-4)
        model.class_head.weight.zero_(), model.class_head.bias.zero_()
        found = model.piece_log_probs(features, rows)
    np.testing.assert_allclose(found, model.contexts.predictions[rows, 0], atol=1e-4)


def test_nothing_looks_ahead_and_a_passage_is_context(causal_folder):
    texts = ["A dog ran.", "A dog ran. The cat sang.", "A dog saw—ox", "The cat sang."]
    model = toy(causal_folder, "rnng-lc")
    table = Scored.of(model, read_stimuli(texts), Beam.of(4, 20)).word_table()
    first, both, other, second = (
        rows for _, rows in table.groupby("sentence_id")["surprisal_bits"]
    )
    np.testing.assert_allclose(both[:3], first, atol=1e-3)
    np.testing.assert_allclose(other[:2], first[:2], atol=1e-3)
    assert np.abs(both[3:].to_numpy() - second.to_numpy()).max() > 0.1
    assert "A" not in table["best_parse"][8]  # the stack started again


def test_a_parse_can_be_forced(causal_folder):
    model, stimuli = toy(causal_folder, "rnng-lc"), read_stimuli(["the dog saw a cat ran"] * 2)
    constraints = [None, force_garden_path("NPZ", 2, 5)]
    free, forced = Scored.of(model, stimuli, Beam.of(50), 1, constraints).searched
    assert -np.inf < forced.log_prefix[-2] != free.log_prefix[-2]


def test_tokens_are_put_back_into_ordinary_spelling(gpt2):
    parsed = tree('(S (NP The well - known boys \') (VP can not (S (NP " win) (X .) (X "))))')
    assert as_shown(parsed.words(), are_tokens=True).text == 'The well-known boys\' cannot "win."'
    (leaves,) = over_pieces(
        [parsed], open_pretrained(gpt2, torch.device("cpu")), ["NP", "S", "VP", "X"]
    )
    assert leaves.owners.tolist() == [0, 1, 2, 3, 4, 5, 6, 8, 9, 10]  # `not` and `"` have no piece
    assert (leaves.symbols == -1).sum() == 6  # so one constituent is gone


@pytest.mark.parametrize("name", ["rnng", "rnng-lc"])
def test_the_command_trains_on_another_backbone_and_knows_it_again(tmp_path, treebank_file, name):
    """A Llama, with a SentencePiece vocabulary."""
    words = {f"▁{word}" for word in treebank_file.read_text().replace(")", " ").split()}
    pieces = ["<unk>", "<s>", "</s>", "▁", ",", ".", "\n", *sorted(words)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    backbone, folder = tmp_path / "llama", tmp_path / "model"
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<s>")
    wrapped.save_pretrained(backbone)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=len(pieces), intermediate_size=16, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(backbone)
    options = (
        f"--model {name} --width 32 --layers 1 --epochs 12 --learning-rate 0.02 --batch-size 32"
    )
    arguments = [str(treebank_file), "--backbone", f"hf:{backbone}", "--output", str(folder)]
    app(["train", *arguments, *options.split()], standalone_mode=False)
    assert sorted(path.name for path in folder.iterdir()) == ["model.json", "weights.safetensors"]
    losses = json.loads((folder / "model.json").read_text())["training"]["development_losses"]
    assert min(losses) < losses[0] - 1
    table = synsurp.score(["the girl slept."], folder)
    assert table["best_parse"].iloc[1].endswith("(NP the girl")
    assert pd.notna(table["surprisal_bits"]).all()
    transformers.LlamaForCausalLM(config).save_pretrained(backbone)
    with pytest.raises(InputError, match=r"was trained on .*llama at sha256:\w+, and that is now"):
        synsurp.score(["the girl slept."], folder)
    shutil.rmtree(backbone)
    with pytest.raises(InputError, match=r"its backbone, the folder .*llama, is missing"):
        synsurp.score(["the girl slept."], folder)
