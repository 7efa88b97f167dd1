"""Whether a document quotes a text that models will be tested on."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from synsurp.contrasts.syntaxgym import read_suite
from synsurp.silver.raw_text import read_paragraphs
from synsurp.tables.reading import TABLE_SUFFIXES, read_table
from synsurp.text.tokens import Convention

RUN = 10  # words in a row


def runs_of(tokens: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """Each run of words, whatever their case and the punctuation between them."""
    words = [token.lower() for token in tokens if token[0].isalnum()]
    return zip(*(words[start:] for start in range(RUN)), strict=False)


def runs_in_file(path: Path, convention: Convention) -> set[tuple[str, ...]]:
    """Of a SyntaxGym suite, a table with a column `sentence` or `word`, or plain text."""
    if path.suffix.lower() == ".json":
        texts = [" ".join(sentence.words) for sentence in read_suite(path).sentences]
    elif path.suffix.lower() in TABLE_SUFFIXES:
        table = read_table(path, ["word"], ["sentence"], short_rows=True)
        texts = [" ".join(table.shown("word" if table.has("word") else "sentence", True))]
    else:
        texts = [" ".join(paragraph.text for paragraph in read_paragraphs(path))]
    tokens_of = {word: convention.split(word) for word in set(" ".join(texts).split())}
    return {
        run
        for text in texts
        for run in runs_of(token for word in text.split() for token in tokens_of[word])
    }
