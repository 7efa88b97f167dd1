"""The sentences of raw text that are worth parsing, with an account of the others."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from synsurp.silver.raw_text import ENDS_SENTENCE, Paragraph
from synsurp.text.sentences import split_sentences
from synsurp.text.tokens import Convention

_LONGEST_WORD = 100  # characters
_FRONT_MATTER = re.compile(r"(?i:chapter|part|book) [\dIVXLC]+\b|Produced by|\[Illustration")
# What is left of Wikipedia's templates and markup: "a speed of .", "( ; born", "formula_1".
_HOLE = re.compile(
    r"""[\w,] [,.;:)](?:\s|$)|\( ?[,;)]|\( |[,;]\)|""|formula_\d|codice_\d|[<>{}|]"""
)


class Selection:
    """Splits paragraphs into sentences, and those into tokens exactly as stimuli are split."""

    def __init__(self, convention: Convention, min_tokens: int, max_tokens: int) -> None:
        self.min_tokens, self.max_tokens = min_tokens, max_tokens
        self.split = lru_cache(maxsize=1 << 16)(convention.split)
        self.skipped: Counter[str] = Counter()

    def sentences(self, paragraph: Paragraph) -> Iterator[list[str]]:
        for words in split_sentences(paragraph.text.split()):
            tokens = [token for word in words for token in self.split(word)]
            if cause := self._fault(paragraph, words, tokens):
                self.skipped[cause] += 1
            else:
                yield tokens

    def _fault(self, paragraph: Paragraph, words: list[str], tokens: list[str]) -> str | None:
        text = " ".join(words)
        if paragraph.layout != "plain" and not ENDS_SENTENCE.search(words[-1]):
            return "headings and fragments"
        if paragraph.layout == "gutenberg" and (text.isupper() or _FRONT_MATTER.match(text)):
            return "headings and fragments"
        if paragraph.layout == "wikipedia" and _HOLE.search(text):
            return "holes left by templates"
        if len(tokens) < self.min_tokens:
            return f"under {self.min_tokens} tokens"
        if len(tokens) > self.max_tokens:
            return f"over {self.max_tokens} tokens"
        if max(map(len, tokens)) > _LONGEST_WORD:
            return f"a token of over {_LONGEST_WORD} characters"
        return None
