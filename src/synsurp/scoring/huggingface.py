"""Word surprisal from a Hugging Face causal language model."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
import transformers
from torch.nn.utils.rnn import pad_sequence
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

from synsurp.corpora.stimuli import Stimuli
from synsurp.errors import InputError
from synsurp.progress import progress
from synsurp.units import BITS_PER_NAT

_LOGITS_PER_BATCH = {"cpu": 2**25, "cuda": 2**29}
_SPACE_MARKS = ("Ġ", "▁")  # of byte-level and SentencePiece vocabularies
_LONGEST_WINDOW = 2048  # tokens


class _Window(NamedTuple):
    text: int
    start: int
    new_from: int  # earlier positions are only context
    end: int


class CausalModel:
    def __init__(self, name: str, device: torch.device, leading_space: bool = False) -> None:
        """`leading_space` puts a space before the first word, as the SAP Benchmark does."""
        transformers.logging.disable_progress_bar()
        self.leading_space = leading_space
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"hf:{name}: cannot load it: {error}") from None
        causal = MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(config.model_type)
        built_as = config.architectures or [causal]
        if causal not in built_as or causal is None or config.is_encoder_decoder:
            raise InputError(
                f"hf:{name} is a {built_as[0] or config.model_type}, not a causal language model. "
                "A masked or encoder-decoder model sees later words, so it gives no surprisal"
            )
        if not self.tokenizer.is_fast:
            raise InputError(f"hf:{name}: its tokenizer gives no offsets to align words by")
        specials = [self.tokenizer.bos_token_id, self.tokenizer.eos_token_id]
        if not (starts := [token for token in specials if token is not None]):
            raise InputError(f"hf:{name}: its tokenizer has no token to start a text with")
        self.start = starts[0]
        model: Any = transformers.AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.float32, trust_remote_code=False, weights_only=True
        )
        self.model = model.to(device).eval()
        self.window = min(
            getattr(config, "max_position_embeddings", _LONGEST_WINDOW), _LONGEST_WINDOW
        )
        # [2, tokens] what can come once a word is over; what can start a text that has no space.
        spaced = torch.zeros(self.model.get_output_embeddings().weight.shape[0], dtype=torch.bool)
        vocabulary = self.tokenizer.get_vocab()
        spaced[[i for token, i in vocabulary.items() if token.startswith(_SPACE_MARKS)]] = True
        self.spaced = spaced.numpy()
        self.boundaries = torch.stack([spaced, ~spaced]).float().to(device)
        self.boundaries[:, starts[-1]] = 1

    def word_table(self, stimuli: Stimuli) -> pd.DataFrame:
        """Raw surprisal, and surprisal with each space counted as the end of the word before."""
        tokens, word_ends = zip(*map(self._encode, stimuli.sentences, stimuli.places), strict=True)
        raw, corrected = [], []
        for ids, ends, log_probs in zip(tokens, word_ends, self._log_probs(tokens), strict=True):
            of_token, of_boundary, of_no_space = log_probs.T
            raw.append(-np.add.reduceat(of_token[:-1], np.append(0, ends[:-1])))
            first = of_boundary[0] if self.spaced[ids[1]] else of_no_space[0]
            corrected.append(raw[-1] - np.diff(of_boundary[ends], prepend=first))
        return stimuli.words().assign(
            surprisal_bits=np.concatenate(raw) * BITS_PER_NAT,
            surprisal_corrected_bits=np.concatenate(corrected) * BITS_PER_NAT,
        )

    def _encode(self, words: list[str], place: str) -> tuple[list[int], np.ndarray]:
        """The start token and the text's tokens; and how many of the latter each word ends at."""
        encoding = self.tokenizer(
            " " * self.leading_space + " ".join(words),
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        last_characters = np.cumsum([len(word) + 1 for word in words]) - 2 + self.leading_space
        starts = [start for start, _ in encoding["offset_mapping"]]
        ends = np.searchsorted(starts, last_characters, side="right")
        if len(empty := np.flatnonzero(np.diff(ends, prepend=0) == 0)):
            raise InputError(f"{place}: the word {words[empty[0]]!r} gets no token of its own")
        return [self.start, *encoding["input_ids"]], ends

    def _windows(self, texts: Sequence[list[int]]) -> Iterator[_Window]:
        """After a text's first window, each token sees at least half a window before it."""
        for number, ids in enumerate(texts):
            done = 0
            while done < len(ids):
                start = max(0, done - self.window // 2)
                end = min(len(ids), start + self.window)
                yield _Window(number, start, done, end)
                done = end

    @torch.inference_mode()
    def _log_probs(self, texts: Sequence[list[int]]) -> list[np.ndarray]:
        """Per text, [positions, 3]: of the next token, and of each of the two boundaries."""
        device = self.boundaries.device
        results = [np.zeros((len(ids), 3)) for ids in texts]
        windows = sorted(self._windows(texts), key=lambda window: window.start - window.end)
        positions = _LOGITS_PER_BATCH[device.type] // self.boundaries.shape[1]
        with progress("scoring", len(windows)) as advance:
            while windows:
                size = max(1, positions // (windows[0].end - windows[0].start))
                batch, windows = windows[:size], windows[size:]
                spans = [[*texts[w.text], self.start][w.start : w.end + 1] for w in batch]
                # Padding is on the right, where a causal model never looks.
                ids = pad_sequence(list(map(torch.tensor, spans)), batch_first=True).to(device)
                inputs = ids[:, :-1]
                output = self.model(inputs, attention_mask=torch.ones_like(inputs), use_cache=False)
                of_token = output.logits.log_softmax(-1).gather(2, ids[:, 1:, None])
                of_boundaries = (output.logits.softmax(-1) @ self.boundaries.T).log()
                rows = torch.cat([of_token, of_boundaries], dim=2).cpu().numpy()
                for (text, start, new_from, end), row in zip(batch, rows, strict=True):
                    results[text][new_from:end] = row[new_from - start : end - start]
                advance(len(batch))
        return results
