import itertools
import json
import random
import shutil
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import torch
from toys import random_tree

import synsurp
from synsurp.cli import app
from synsurp.corpora.treebank_settings import Treebank
from synsurp.corpora.treebanks import TreeReader
from synsurp.errors import InputError
from synsurp.jobs import silver_text
from synsurp.silver.parser_settings import ParserSettings
from synsurp.silver.parser_storage import load_parser
from synsurp.silver.parser_training import accuracy, train_parser
from synsurp.silver.raw_text import read_paragraphs
from synsurp.silver.selection import Selection
from synsurp.silver.settings import Silver
from synsurp.silver.shards import read_shard
from synsurp.silver.tetra_tags import Tag, best_sides, tags_of, tree_of
from synsurp.simulation.encoder import save_tiny_encoder
from synsurp.simulation.grammar import draw_tree, shown
from synsurp.text.tokens import Convention

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def parser_folder(tmp_path_factory, treebank_file):
    folder = tmp_path_factory.mktemp("parser")
    save_tiny_encoder(folder / "encoder", 0)
    recipe = {"epochs": 25, "batch_pieces": 256, "learning_rate": 0.002}
    settings = ParserSettings(encoder=str(folder / "encoder"), **recipe)
    treebank = Treebank(layout="files", train=[treebank_file], dev=[treebank_file])
    train_parser(treebank, settings, CPU, folder / "parser", folder / "state", {})
    return folder / "parser"


def test_tags_give_back_their_tree():
    for seed in range(300):
        tree = random_tree(random.Random(seed), depth=4)
        assert tree_of(tags_of(tree), tree.words(), "X") == tree


@pytest.mark.parametrize("words", [1, 2, 3, 5])
def test_the_best_sides_are_the_best_of_all_that_form_a_tree(words):
    def is_tree(sides):
        try:
            tree = tree_of([Tag(side, ("X",)) for side in sides], "abcde"[:words], "X")
        except (IndexError, ValueError):
            return False
        return [tag.is_right for tag in tags_of(tree)] == list(sides)

    valid = np.array(list(filter(is_tree, itertools.product([0, 1], repeat=2 * words - 1))))
    assert len(valid) == [1, 1, 2, 5, 14][words - 1]  # Catalan numbers
    for scores in np.random.default_rng(0).normal(size=(20, 2 * words - 1, 2)):
        totals = scores[np.arange(2 * words - 1), valid].sum(1)
        assert best_sides(scores).tolist() == valid[totals.argmax()].tolist()


def test_a_stored_parser_has_learned_its_trees(parser_folder, treebank_file):
    treebank = Treebank(layout="files", train=[treebank_file], dev=[treebank_file])
    trees = list(TreeReader(treebank, tagged=True).splits()["dev"])
    scores = accuracy(load_parser(parser_folder, CPU), trees)
    assert scores["bracket_f1"] > 70
    assert scores["tagging_accuracy"] > 95


def test_a_parsers_folder_cannot_choose_the_code_that_runs(parser_folder, tmp_path, code_asked_for):
    folder = shutil.copytree(parser_folder, tmp_path / "parser")
    description = json.loads((folder / "parser.json").read_text())
    description["encoder"]["attn_implementation"] = "example/kernel"
    (folder / "parser.json").write_text(json.dumps(description))
    sentences = [["The", "girl", "slept", "."]]
    assert load_parser(folder, CPU).parse(sentences) == load_parser(parser_folder, CPU).parse(
        sentences
    )
    assert not code_asked_for


def test_annotated_text_trains_a_model_that_scores(parser_folder, tmp_path, capsys):
    chance = random.Random(1)
    lines = [" ".join(shown(draw_tree(chance).words())).capitalize() for _ in range(40)]
    (tmp_path / "text.txt").write_text(" ".join(lines) + "\n\nYes.\n\nShe didn't (really) :) \\\n")
    trees, model = str(tmp_path / "trees.mrg"), str(tmp_path / "model")
    options = ["--parser", str(parser_folder), "--output", trees]
    app(["annotate", str(tmp_path / "text.txt"), *options], standalone_mode=False)
    assert "skipped 1 sentences: under 3 tokens" in capsys.readouterr().err
    read = list(TreeReader(Treebank(layout="files", train=[trees], dev=[trees])).splits()["dev"])
    assert [" ".join(shown(tree.words())) for tree in read[:-1]] == lines
    assert read[-1].words() == ["She", "did", "n't", "(", "really", ")", ":", ")", "\\"]
    small = "--width 8 --layers 1 --epochs 1 --pieces 300".split()
    app(["train", trees, *small, "--output", model], standalone_mode=False)
    assert np.isfinite(synsurp.score(lines[:1], model)["surprisal_bits"]).all()
    with pytest.raises(InputError, match="exists already"):
        app(["annotate", str(tmp_path / "text.txt"), *options], standalone_mode=False)


WRAPPED = """The old sailor came down to the harbour early and looked for
his boat among the others that lay along the quay in the sun
all day. He left.
"""
WHOLE = [" ".join(WRAPPED.split()[:-2])[:-1] + " .", "He left ."]


@pytest.mark.parametrize(
    ("text", "expected", "skipped"),
    [
        (WRAPPED, WHOLE, 0),
        (
            "dogs bark at night\ncats sleep all day\n",
            ["dogs bark at night", "cats sleep all day"],
            0,
        ),
        (
            f"Licence.\n*** START OF IT\n\nCHAPTER I. Home\n\n{WRAPPED.replace('old', '_old_')}"
            "\n*** END OF IT\nMore of the licence.\n",
            WHOLE,
            1,
        ),
        (
            '<doc title="Jet">\nJet\n\nEarly life\nIt has a speed of . It flies well.\n</doc>',
            ["It flies well ."],
            2,
        ),
    ],
    ids=["wrapped", "lines", "gutenberg", "wikipedia"],
)
def test_each_layout_of_raw_text_gives_its_sentences(tmp_path, text, expected, skipped):
    (tmp_path / "t").write_bytes(text.replace("\n", "\r\n").encode())
    selection = Selection(Convention(), 3, 60)
    found = [s for each in read_paragraphs(tmp_path / "t") for s in selection.sentences(each)]
    assert ([" ".join(tokens) for tokens in found], selection.skipped.total()) == (
        expected,
        skipped,
    )


def test_one_endless_line_is_read_in_bounded_memory_and_cut_between_sentences(tmp_path):
    (tmp_path / "t").write_text("The dog barked all night. " * 400_000)
    tracemalloc.start()
    counts = [
        each.text.count("The dog barked all night.") for each in read_paragraphs(tmp_path / "t")
    ]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(counts) == 400_000
    assert peak < 3e6


def test_documents_that_quote_an_unseen_text_are_dropped_and_others_held_out(
    tmp_path, treebank_file
):
    quoted = "one two three four five six seven eight nine ten"
    (tmp_path / "unseen.tsv").write_text("word\n" + quoted.replace(" ", "\n"))
    documents = {f"d{n}": f"This is text number {n}." for n in range(6)}
    documents["leak"] = "Count: One, two three four five six seven eight nine ten. It ends."
    documents["near"] = "Count one two three four five six seven eight nine now."
    text = "".join(f'<doc title="{name}">\n{each}\n</doc>\n' for name, each in documents.items())
    (tmp_path / "text").write_text(text)
    settings, treebank = Silver(held_out_every=3), Treebank(layout="files", train=[treebank_file])
    output = tmp_path / "shards"
    silver_text.run([tmp_path / "text"], [tmp_path / "unseen.tsv"], settings, treebank, output)
    assert pd.read_csv(output / "overlapping.csv")["document"].tolist() == ["leak"]
    assert [tokens[4] for tokens in read_shard(output, "development", None)] == ["2", "5"]
    assert [tokens[4] for tokens in read_shard(output, "0", None)] == ["0", "1", "3", "4", "four"]
    assert len(read_shard(output, "0", 7)) == 2
