"""A tiny random BERT that knows the grammar's words, so that the demo downloads nothing."""

from pathlib import Path

import torch
import transformers

from synsurp.simulation.grammar import WORDS


def save_tiny_encoder(folder: Path, seed: int) -> None:
    words = sorted({word.lower() for listed in WORDS.values() for word in listed})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)})
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=48,
        intermediate_size=96,
        num_hidden_layers=2,
        num_attention_heads=4,
        max_position_embeddings=128,
        hidden_dropout_prob=0.0,
    )
    torch.manual_seed(seed)
    transformers.logging.disable_progress_bar()
    transformers.BertModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
