"""Tiny random models and trees."""

import random
from collections import Counter

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from synsurp.models.architectures import ARCHITECTURES
from synsurp.models.gold import CLOSE, OPEN_SYMBOL, piece_symbols
from synsurp.models.language_model import LanguageModel
from synsurp.syntax.trees import Tree, read_trees
from synsurp.text.alignment import align
from synsurp.text.pieces import Pieces, PieceSettings
from synsurp.text.tokens import Convention
from synsurp.text.vocabulary import Vocabulary

COMMON = "the a dog cat ran saw bird sang old , .".split()
WORDS = [*COMMON, "ox", "dogs", "cats"]  # the last three take several pieces

SHAPES = ARCHITECTURES | {
    f"{name}-lc": ARCHITECTURES[name].model_copy(update={"system": "left-corner"})
    for name in ("cag", "cag-nocomp", "rnng-nocomp")
}
SYNTACTIC = [name for name, shape in SHAPES.items() if shape.system != "words"]


def pieces(marker="end", words=COMMON):
    if marker == "end":
        return Pieces.build(PieceSettings(size=1000), Counter(words))
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=1000, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([f" {word}" for word in words], trainer)
    return Pieces(tokenizer, "start")


def toy_model(name, marker="end", labels=("NP", "S", "VP"), legal="prefix", seed=0, **shape):
    torch.manual_seed(seed)
    architecture = SHAPES[name].model_copy(update={"width": 12, "layers": 2, "heads": 2} | shape)
    model = LanguageModel(architecture, Vocabulary(pieces(marker), labels, Convention()), legal)
    for parameter in model.parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    model.piece_bias.data[256:] += 5  # likely words keep the searches short
    return model.eval()


def random_tree(chance: random.Random, labels=("NP", "S", "VP"), depth=3):
    children = [
        random_tree(chance, labels, depth - 1)
        if depth and chance.random() < 0.5
        else chance.choice(WORDS)
        for _ in range(chance.randint(1, 3))
    ]
    return Tree(chance.choice(labels), children)


def tree(text):
    return next(read_trees([text], "test"))[1]


def layout_of(model, trees):
    def symbols(node):
        if isinstance(node, str):
            ids = model.vocabulary.pieces.encode([node])[0]
            return piece_symbols(ids, [index == len(ids) - 1 for index in range(len(ids))])
        inner = [symbol for child in node.children for symbol in symbols(child)]
        return [OPEN_SYMBOL - model.vocabulary.labels.index(node.label), *inner, CLOSE]

    rows = [symbols(each) for each in trees]
    offsets = np.cumsum([0, *map(len, rows)])
    bounds = np.stack([offsets[:-1], offsets[1:]], axis=1)
    return model.lay_out(np.concatenate(rows).astype(np.int32), bounds)


def aligned(model, *texts):
    vocabulary = model.vocabulary
    return align([text.split() for text in texts], vocabulary.pieces, vocabulary.convention)
