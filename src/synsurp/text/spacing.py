"""Words as the running text that a reader sees."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from synsurp.text.tokens import visible

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}\u3001-\u303f\uff01-\uff65]")
_FOLLOWS = regex.compile(r"""(?i)[,.;:!?)\]}%”…]+["'”’]*|n['’]t|['’](?:s|m|d|re|ve|ll)""")
_PRECEDES = regex.compile(r"[(\[{“‘$£]+")


class Shown(NamedTuple):
    text: str
    starts: list[int]  # each word's first character
    ends: list[int]  # and one past its last

    def is_spaced(self, word: int) -> bool:
        """Whether a space stands before it."""
        return self.starts[word] > (self.ends[word - 1] if word else 0)


def _joins(token: str, following: str) -> bool:
    is_one_word = (token.lower(), following) in (("can", "not"), ("gon", "na"))
    is_possessive = following == "'" and token.endswith(("s", ".", ",", "!", "?"))
    return is_one_word or is_possessive or bool({token, following} & {"-", "--", "/"})


def as_shown(words: Sequence[str], leading_space: bool = False, are_tokens: bool = False) -> Shown:
    """With no space before a detached comma or within an unspaced script, and nothing invisible.

    Each space depends only on the words up to the one after it. If they `are_tokens` of a treebank,
    hyphens, dashes and apostrophes are joined on too.
    """
    starts: list[int] = []
    parts, ends = [" " * leading_space], []
    length, is_open, in_quotes, unspaced, last = int(leading_space), True, False, 0, ""
    for word in map(visible, words):
        sides = sum(bool(_IS_UNSPACED.match(each)) for each in (last[-1:], word))
        closes = _FOLLOWS.fullmatch(word) or (word == '"' and in_quotes)
        closes = closes or (are_tokens and _joins(last, word))
        if not (is_open or closes or sides == 2 or (sides and 2 * unspaced > len(starts))):
            parts.append(" ")
            length += 1
        parts.append(word)
        starts.append(length)
        ends.append(length := length + len(word))
        in_quotes ^= word.count('"') % 2 == 1
        is_open = bool(_PRECEDES.fullmatch(word)) or (word == '"' and in_quotes)
        unspaced, last = unspaced + bool(_IS_UNSPACED.match(word)), word
    return Shown("".join(parts), starts, ends)
