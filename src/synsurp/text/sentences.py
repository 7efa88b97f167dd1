"""Where the sentences of a text end."""

from collections.abc import Sequence
from itertools import accumulate

import sentencex


def split_sentences(words: Sequence[str]) -> list[list[str]]:
    """Cut whitespace-separated words into sentences. A cut never falls inside a word."""
    found = sentencex.segment("en", " ".join(words))
    # By characters that are no white space, which is all that the library leaves as it was.
    ends = set(accumulate(len("".join(sentence.split())) for sentence in found))
    sentences: list[list[str]] = []
    has_capitals = not " ".join(words).islower()
    for word, start in zip(words, accumulate(map(len, words), initial=0), strict=False):
        # "Wham! played" goes on, unless the text has no capitals to go by.
        if not sentences or (start in ends and not (has_capitals and word[0].islower())):
            sentences.append([])
        sentences[-1].append(word)
    return sentences
