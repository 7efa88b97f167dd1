"""Word surprisal from a Hugging Face causal language model, which reads each passage whole."""

import numpy as np
import pandas as pd
import torch

from synsurp.corpora.words import Stimuli
from synsurp.pretrained.encoding import encode, word_ends
from synsurp.pretrained.loading import Pretrained
from synsurp.pretrained.running import Runner
from synsurp.progress import progress
from synsurp.text.spacing import as_shown
from synsurp.units import BITS_PER_NAT

_SPACE_MARKS = ("Ġ", "▁")  # of byte-level and SentencePiece vocabularies


def word_table(pretrained: Pretrained, stimuli: Stimuli, leading_space: bool) -> pd.DataFrame:
    """Raw surprisal, and surprisal with each space counted as the end of the word before.

    `leading_space` puts a space before the first word, as the SAP Benchmark does.
    """
    texts = [as_shown(words, leading_space) for words in stimuli.passages]
    encoded = encode(pretrained, texts, stimuli.passage_places)
    spaced = np.zeros(pretrained.model.get_output_embeddings().weight.shape[0], bool)
    vocabulary = pretrained.tokenizer.get_vocab().items()
    spaced[[n for token, n in vocabulary if token.startswith(_SPACE_MARKS) and n < len(spaced)]] = (
        True
    )
    # [tokens, 2] what can come once a word is over; what can start a text that has no space.
    boundaries = np.column_stack([spaced, ~spaced]).astype(np.float32)
    boundaries[pretrained.end : pretrained.end + 1] = 1
    weights = torch.from_numpy(boundaries).to(pretrained.model.device)
    log_probs = [np.zeros((len(tokens) + 1, 3)) for tokens in encoded]
    found = Runner(pretrained).run(
        [tokens[:, 0].tolist() for tokens in encoded], lambda chances, _: (chances @ weights).log()
    )
    with progress("scoring", sum(map(len, log_probs))) as advance:
        for text, position, rows in found:
            log_probs[text][position : position + len(rows)] = rows
            advance(len(rows))
    raw, corrected = [], []
    for shown, tokens, rows in zip(texts, encoded, log_probs, strict=True):
        (of_token, of_boundary, of_no_space), ends = rows.T, word_ends(shown, tokens)
        raw.append(-np.add.reduceat(of_token[:-1], np.append(0, ends[:-1])))
        has_space = [*map(shown.is_spaced, range(1, len(ends))), True]
        first = of_boundary[0] if spaced[tokens[0, 0]] else of_no_space[0]
        moved = np.diff(np.where(has_space, of_boundary[ends], 0), prepend=first)
        # Where nothing marks the ends of words, there is nothing to correct by.
        is_marked = spaced.any() and (len(ends) == 1 or any(has_space[:-1]) or shown.text.isascii())
        corrected.append(raw[-1] - (moved if is_marked else np.nan))
    return stimuli.words().assign(
        surprisal_bits=np.concatenate(raw) * BITS_PER_NAT,
        surprisal_corrected_bits=np.concatenate(corrected) * BITS_PER_NAT,
    )
