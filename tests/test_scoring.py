import math
import subprocess
import sys

import numpy as np
import pandas as pd
import plain
import pytest
import torch
import transformers
from tokenizers.processors import TemplateProcessing
from toys import aligned, toy_model, tree

import synsurp
from synsurp.corpora.stimuli import read_stimuli
from synsurp.models.storage import load_model
from synsurp.scoring.trained import Scored
from synsurp.search.settings import Beam
from synsurp.syntax.bracket_f1 import bracket_f1
from synsurp.tables.writing import read_record

AWKWARD = [
    "Dogs bark.",
    'She hasn\'t re-read "Übergänge" (1999).',
    "The Zyx9 café — naïve",
    "NA null None =A1 <s>",
    "Dogs bark.",
]


@pytest.fixture(params=["toy", "causal", "cag", "rnng", "rnng-lc"])
def any_model(request, toy_folder, causal_folder):
    return {"toy": toy_folder, "causal": f"hf:{causal_folder}"}.get(request.param, request.param)


def test_every_word_gets_one_real_value_in_input_order(any_model):
    table = synsurp.score(AWKWARD, any_model)
    assert list(table.columns[:4]) == ["sentence_id", "word_index", "word", "surprisal_bits"]
    assert table.groupby("sentence_id")["word"].agg(" ".join).tolist() == AWKWARD
    assert table["surprisal_bits"].between(0.01, 1000).all()
    alone = synsurp.score(AWKWARD[:1], any_model)["surprisal_bits"].tolist()
    assert table["surprisal_bits"].iloc[[0, 1, -2, -1]].tolist() == pytest.approx(
        alone * 2, abs=1e-3
    )


def test_word_measures_follow_from_the_plain_search(toy_folder):
    model, text, beam = load_model(toy_folder), "the dogs ran.", Beam.of(4, 8)
    (sentence,) = aligned(model, text)
    history = plain.beam_search(model, sentence, beam)
    kept = [history[end - 1] for end in sentence.word_ends]
    scores = [np.array([score for score, _ in each]) for each in kept]
    prefix = [plain.log_sum(list(each)) for each in scores]
    entropy = [
        -(np.exp(s - p) * (s - p)).sum() / math.log(2) for s, p in zip(scores, prefix, strict=True)
    ]
    table = synsurp.score([text], toy_folder, word_beam=4, action_beam=8)
    close = {"atol": 1e-3}
    np.testing.assert_allclose(table.surprisal_bits, -np.diff([0, *prefix]) / math.log(2), **close)
    np.testing.assert_allclose(table.entropy_bits, entropy, **close)
    np.testing.assert_allclose(table.entropy_change_bits.cumsum(), entropy, **close)
    first = kept[0][0][1]  # opens some brackets, then shifts "the"
    assert (table.parser_actions[0], table.stack_depth[0]) == (len(first) - 1, len(first))
    assert table.best_parse[0].count("(") == len(first) - 1


def test_the_users_columns_and_rows_are_kept(toy_folder):
    sentences = pd.DataFrame(
        {"Sentence": ["a dog", "ox"], "word": ["dog", "ox"], "list": ["007", "NA"]}
    )
    table = synsurp.score(sentences, toy_folder)
    assert table["list"].tolist() == ["007", "007", "NA"]
    assert table["input_word"].tolist() == ["dog", "dog", "ox"]

    rows = {
        "sentence_id": "s",
        "word_index": [2, 1, 2],
        "word": ["dog", "a", "dog"],
        "rt": [3, 4, 5],
    }
    by_word = synsurp.score(pd.DataFrame(rows), toy_folder)
    assert by_word["rt"].tolist() == [3, 4, 5]
    assert by_word["surprisal_bits"].tolist() == pytest.approx(
        table["surprisal_bits"][[1, 0, 1]].tolist(), abs=1e-4
    )


def test_parses_are_ranked_and_cover_the_sentence(toy_folder):
    table = synsurp.parse(["the dog (ran)."], toy_folder, best=3)
    assert table["rank"].tolist() == [1, 2, 3]
    assert table["probability"].is_monotonic_decreasing
    assert table["probability"].sum() <= 1
    for text in table["parse"]:
        assert tree(text).words() == ["the", "dog", "-LRB-", "ran", "-RRB-", "."]


def test_rival_analyses_end_with_the_best_parse(toy_folder):
    table = synsurp.rivals("the dog saw a cat", toy_folder, word_beam=20)
    best = synsurp.score(["the dog saw a cat"], toy_folder, word_beam=20)["best_parse"]
    assert table["analysis"].iloc[0] == best.iloc[-1]
    assert table["probability"].between(0, 1 + 1e-6).all()


@pytest.mark.parametrize(
    ("name", "words", "message"),
    [
        ("transformer", 20, "20 pieces, and this model reads at most 15"),
        ("cag-nocomp", 15, "overflows"),
    ],
)
def test_a_sentence_beyond_the_model_is_refused_by_name(name, words, message):
    stimuli = read_stimuli(["a dog", "dog " * words])
    with pytest.raises(synsurp.InputError, match=f"row 2: .*{message}"):
        Scored.of(toy_model(name, positions=16), stimuli, Beam())


def test_bracket_f1_by_hand():
    gold, found = tree("(S (NP a dog) (VP ran far) .)"), tree("(S (NP a dog) ran (NP far .))")
    assert bracket_f1([gold], [found]) == pytest.approx(100 * 2 / 3)
    assert bracket_f1([gold], [tree("(S (NP a dog) (VP ran far .))")]) == 100


def test_the_command_writes_its_settings_and_imports_no_r(tmp_path, toy_folder):
    (tmp_path / "in.txt").write_text("a dog ran\n")
    code = (
        "import sys; from synsurp.cli import app; app(sys.argv[1:], standalone_mode=False);"
        "assert not {'rpy2', 'snakemake'} & set(sys.modules)"
    )
    options = ["--model", toy_folder, "--output", "out.parquet", "--word-beam", "200"]
    subprocess.run(
        [sys.executable, "-c", code, "score", "in.txt", *options], cwd=tmp_path, check=True
    )
    record = read_record(tmp_path / "out.parquet")
    assert (record["format_version"], record["unit"]) == (1, "bits")
    assert [record["search"][key] for key in ("action_beam", "fast_track")] == [400, 4]


def plain_causal(folder, words, context=None):
    """Raw and corrected bits of each word, one forward pass for each token."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).eval()
    spaced = torch.tensor(
        [t.startswith("Ġ") for t in tokenizer.convert_ids_to_tokens(range(len(tokenizer)))]
    )
    end = torch.arange(len(tokenizer)) == tokenizer.eos_token_id
    ids, rows = [tokenizer.bos_token_id], []

    @torch.no_grad()
    def chances():
        return model(torch.tensor([context(ids) if context else ids])).logits[0, -1].softmax(0)

    for index, word in enumerate(words):
        before, bits = chances()[(spaced if index else ~spaced) | end].sum(), 0
        for token in tokenizer.encode(" " * bool(index) + word, add_special_tokens=False):
            bits -= math.log2(chances()[token])
            ids.append(token)
        rows.append((bits, bits - math.log2(chances()[spaced | end].sum() / before)))
    return np.array(rows)


@pytest.mark.parametrize("repeats", [1, 12], ids=["short", "windowed"])
def test_causal_surprisal_equals_a_plain_loop(causal_folder, repeats):
    words = "Zo the dögs, ran.".split() * repeats

    def window(ids):
        last = len(ids) - 1
        return ids if last < 64 else ids[last // 32 * 32 - 32 :]

    table = synsurp.score([" ".join(words), "a dog"], f"hf:{causal_folder}").query(
        "sentence_id == 0"
    )
    expected = plain_causal(causal_folder, words, window)
    np.testing.assert_allclose(
        table[["surprisal_bits", "surprisal_corrected_bits"]], expected, atol=1e-3
    )


def test_a_tokenizer_that_adds_its_own_start_gives_the_same(causal_folder, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(causal_folder)
    start = [("<s>", tokenizer.bos_token_id)]
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing("<s> $A", special_tokens=start)
    tokenizer.save_pretrained(tmp_path)
    transformers.AutoModelForCausalLM.from_pretrained(causal_folder).save_pretrained(tmp_path)
    assert transformers.AutoTokenizer.from_pretrained(tmp_path).encode("a")[0] == start[0][1]
    one, other = (synsurp.score(AWKWARD, f"hf:{each}") for each in (causal_folder, tmp_path))
    pd.testing.assert_frame_equal(one, other)


def test_masked_models_and_tokenizers_without_offsets_are_refused(causal_folder, tmp_path):
    transformers.AutoTokenizer.from_pretrained(causal_folder).save_pretrained(tmp_path / "masked")
    transformers.BertConfig(architectures=["BertForMaskedLM"]).save_pretrained(tmp_path / "masked")
    with pytest.raises(synsurp.InputError, match="masked is a BertForMaskedLM"):
        synsurp.score(["a dog"], f"hf:{tmp_path / 'masked'}")
    transformers.ByT5Tokenizer().save_pretrained(tmp_path / "bytes")
    transformers.AutoConfig.from_pretrained(causal_folder).save_pretrained(tmp_path / "bytes")
    with pytest.raises(synsurp.InputError, match="bytes: its tokenizer gives no offsets"):
        synsurp.score(["a dog"], f"hf:{tmp_path / 'bytes'}")


def test_gpt2_matches_the_sap_authors(data, gpt2):
    theirs = pd.read_csv(data / "sap/surprisal/ClassicGP.gpt2.csv")
    theirs = theirs[(theirs["word_pos"] - theirs["disambPosition_0idx"]).between(0, 2)]
    ours = synsurp.score(theirs[["Sentence"]].drop_duplicates(), f"hf:{gpt2}", leading_space=True)
    both = theirs.merge(ours, left_on=["Sentence", "word_pos"], right_on=["Sentence", "word_index"])
    assert len(both) == 432
    assert (both["surprisal_bits"] * math.log(2) - both["sum_surprisal"]).abs().max() < 0.01
