"""Hugging Face models of many kinds, each tiny and random."""

import json
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers as hf
from toys import WORDS

import synsurp
from synsurp.errors import InputError
from synsurp.pretrained.loading import open_pretrained
from synsurp.pretrained.running import Runner

BERT = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}
LLAMA = BERT | {"num_key_value_heads": 2, "head_dim": 8, "initializer_range": 0.5}
TEXT = "the old dog saw a cat , the bird sang"


@pytest.fixture
def saved(tmp_path, causal_folder):
    tokenizer = hf.AutoTokenizer.from_pretrained(causal_folder)

    def save(kind, **sizes):
        torch.manual_seed(0)
        config = kind.config_class(**{"vocab_size": len(tokenizer)} | sizes)
        kind(config).save_pretrained(tmp_path)
        tokenizer.save_pretrained(tmp_path)
        return tmp_path

    return save


def total_bits(folder, **options):
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    model = hf.AutoModelForCausalLM.from_pretrained(folder, **options).eval()
    text = TEXT.replace(" ,", ",")
    ids = torch.tensor([tokenizer.bos_token_id, *tokenizer.encode(text, add_special_tokens=False)])
    with torch.no_grad():
        log_probs = model(ids[None]).logits[0, :-1].log_softmax(1)
    return -float(log_probs.gather(1, ids[1:, None]).sum()) / np.log(2)


def scored(folder, text=TEXT):
    return synsurp.score([text], f"hf:{folder}")


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("XLMWithLMHeadModel", {"emb_dim": 16, "n_layers": 1, "n_heads": 2}),
        ("BertLMHeadModel", BERT),
        ("XLNetLMHeadModel", {"d_model": 16, "n_layer": 1, "n_head": 2, "d_inner": 16}),
    ],
)
def test_a_model_that_sees_later_words_is_refused(saved, kind, sizes):
    with pytest.raises(InputError, match="sees later words"):
        scored(saved(getattr(hf, kind), **sizes))


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("BertLMHeadModel", BERT | {"is_decoder": True}),
        ("Gemma2ForCausalLM", LLAMA | {"attn_logit_softcapping": 0.5}),
        ("Llama4ForCausalLM", LLAMA | {"intermediate_size_mlp": 16, "num_local_experts": 2}),
    ],
)
def test_a_causal_model_has_the_values_of_eager_attention(saved, kind, sizes):
    folder = saved(getattr(hf, kind), **sizes)
    expected = total_bits(folder, attn_implementation="eager")
    assert scored(folder)["surprisal_bits"].sum() == pytest.approx(expected, abs=1e-3)


def test_a_causal_model_that_also_sees_images_is_scored(saved, causal_folder):
    size = len(hf.AutoTokenizer.from_pretrained(causal_folder))
    text = LLAMA | {"vocab_size": size, "layer_types": ["full_attention"]}
    vision = {"depth": 1, "hidden_size": 16, "num_heads": 2, "intermediate_size": 16}
    folder = saved(hf.Qwen3_5ForConditionalGeneration, text_config=text, vision_config=vision)
    assert scored(folder)["surprisal_bits"].sum() == pytest.approx(total_bits(folder), abs=1e-3)


def test_llama_4_is_scored_by_its_language_model(saved, causal_folder):
    size = len(hf.AutoTokenizer.from_pretrained(causal_folder))
    text = LLAMA | {"vocab_size": size, "intermediate_size_mlp": 16, "num_local_experts": 2}
    vision = BERT | {"vision_output_dim": 16, "projector_input_dim": 16, "projector_output_dim": 16}
    folder = saved(hf.Llama4ForConditionalGeneration, text_config=text, vision_config=vision)
    assert scored(folder)["surprisal_bits"].sum() == pytest.approx(total_bits(folder), abs=1e-3)


def test_text_past_a_context_of_another_name_is_read_in_windows(saved):
    folder = saved(hf.MptForCausalLM, d_model=16, n_heads=2, n_layers=1, max_seq_len=16)
    assert np.isfinite(scored(folder, "the dog ran " * 20)["surprisal_bits"]).all()


def test_a_start_token_outside_the_embeddings_is_refused(saved):
    with pytest.raises(InputError, match="start token is number"):
        scored(saved(hf.LlamaForCausalLM, **LLAMA, vocab_size=100))


def test_broken_folders_are_refused_by_their_file(tmp_path, causal_folder):
    folder = shutil.copytree(causal_folder, tmp_path / "model")
    weights = safetensors.torch.load_file(causal_folder / "model.safetensors")
    renamed = {f"_orig_mod.{name}": each for name, each in weights.items()}
    safetensors.torch.save_file(renamed, folder / "model.safetensors", {"format": "pt"})
    with pytest.raises(InputError, match=r"lack \d+ weights.*_orig_mod"):
        scored(folder)
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(InputError, match=r"tokenizer\.json is missing"):
        scored(folder)
    (folder / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(InputError, match=r"model\.safetensors is only a Git LFS pointer"):
        scored(folder)


def test_wordpiece_gets_no_correction(tmp_path):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "dog", "ran"]
    hf.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(tmp_path)
    model = hf.GPT2LMHeadModel(hf.GPT2Config(vocab_size=8, n_embd=8, n_layer=1, n_head=2))
    model.lm_head.weight.data.zero_()
    model.save_pretrained(tmp_path)
    table = scored(tmp_path, "a dog ran")
    assert table["surprisal_bits"].tolist() == pytest.approx([3, 3, 3])
    assert table["surprisal_corrected_bits"].isna().all()


@pytest.mark.parametrize(
    ("kind", "sizes", "shares"),
    [
        (
            "GPT2LMHeadModel",
            {"n_embd": 16, "n_layer": 2, "n_head": 2, "initializer_range": 0.3},
            True,
        ),
        ("LlamaForCausalLM", LLAMA, True),
        ("MistralForCausalLM", LLAMA | {"sliding_window": 4}, False),
        ("BloomForCausalLM", {"hidden_size": 16, "n_layer": 1, "n_head": 2}, False),
    ],
)
def test_sharing_beginnings_changes_no_value(saved, monkeypatch, kind, sizes, shares):
    folder, chance = saved(getattr(hf, kind), **sizes), random.Random(0)
    assert Runner(open_pretrained(str(folder), torch.device("cpu"))).reads_tries == shares
    texts = [" ".join(chance.choices(WORDS[:4], k=chance.randint(1, 12))) for _ in range(200)]
    together = synsurp.score(texts, f"hf:{folder}")
    monkeypatch.setattr(Runner, "reads_tries", False)
    columns = ["surprisal_bits", "surprisal_corrected_bits"]
    np.testing.assert_allclose(
        together[columns], synsurp.score(texts, f"hf:{folder}")[columns], atol=1e-3
    )


def test_no_token_tells_of_the_next_word(gpt2):
    table = synsurp.score(['" It fell . "', '" It fell .'], f"hf:{gpt2}")
    assert len(table.attrs["revision"]) == 40
    np.testing.assert_allclose(table["surprisal_bits"][:4], table["surprisal_bits"][5:], atol=1e-3)


def test_scoring_from_python_leaves_malloc_alone(toy_folder):
    code = (
        "import ctypes, sys, synsurp, torch\n"
        "find = ctypes.CDLL.__getattr__\n"
        "ctypes.CDLL.__getattr__ = lambda c, name: 1 / 0 if name == 'mallopt' else find(c, name)\n"
        "synsurp.score(['a dog'], sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", code, toy_folder], check=True)


def add_to_config(folder, entries):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | entries))


@pytest.mark.parametrize(
    "wish",
    [
        {"attn_implementation": "example/kernel"},
        {"attn_implementation": "flash_attention_2"},
        {"experts_implementation": "sonicmoe"},
    ],
)
def test_a_config_cannot_choose_the_code_that_runs(saved, code_asked_for, wish):
    folder = saved(hf.MixtralForCausalLM, **LLAMA)
    expected = total_bits(folder)
    add_to_config(folder, wish)
    assert scored(folder)["surprisal_bits"].sum() == pytest.approx(expected, abs=1e-3)
    assert not open_pretrained(str(folder), torch.device("cpu")).model.use_kernels
    assert not code_asked_for


def test_a_quantised_model_is_refused(saved):
    folder = saved(hf.LlamaForCausalLM, **LLAMA)
    add_to_config(folder, {"quantization_config": {"quant_method": "fp8"}})
    with pytest.raises(InputError, match="it is quantised"):
        scored(folder)
