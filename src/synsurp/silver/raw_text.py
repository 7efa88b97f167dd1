"""Paragraphs of raw text: plain files, Project Gutenberg's books and extracted Wikipedia."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice, pairwise, takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from synsurp.errors import InputError
from synsurp.files import utf8_errors

Layout = Literal["plain", "gutenberg", "wikipedia"]
_LONGEST_PARAGRAPH = 50_000  # characters; a longer one is cut between sentences, to bound memory
_PLAIN_DOCUMENT = 20_000  # characters; a plain file marks no documents, so it is cut into some
_HEAD = 50_000  # characters that show a file's layout
_WIDEST_WRAP = 120  # characters
_BOOK_START = re.compile(r"\*\*\* ?START OF")
_BOOK_END = re.compile(r"\*\*\* ?END OF|End of (the )?Project Gutenberg")
_TITLE = re.compile(r'<doc .*title="(.*)"')
_UP_TO_LAST_SENTENCE = re.compile(r"""(?s).*\w{3}[.!?]["'”’]?\s|.*\s|.*""")
ENDS_SENTENCE = re.compile(r"""[.!?…。:—-]["'”’)\]_]*\s*$""")


class Paragraph(NamedTuple):
    document: str
    layout: Layout
    text: str


def text_files(paths: Iterable[Path]) -> list[Path]:
    """Files as given, and those under each folder in the order of their names."""
    files = []
    for path in paths:
        found = sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
        if not (found := [each for each in found if each.is_file()]):
            raise InputError(f"{path}: " + ("no file here" if path.is_dir() else "no such file"))
        files += found
    return files


def read_paragraphs(path: Path) -> Iterator[Paragraph]:
    with utf8_errors(path), path.open(encoding="utf-8-sig") as file:
        head = file.read(_HEAD).split("\n")
        file.seek(0)
        if any("\0" in line for line in head):
            raise InputError(f"{path}: not UTF-8 text (it holds null bytes); save it as UTF-8")
        lines = iter(lambda: file.readline(_LONGEST_PARAGRAPH), "")
        if any(map(_TITLE.match, head)):
            yield from _articles(lines, path)
        elif any(map(_BOOK_START.match, head)):
            book = islice(dropwhile(lambda line: not _BOOK_START.match(line), lines), 1, None)
            for text in _joined(takewhile(lambda line: not _BOOK_END.match(line), book), True):
                yield Paragraph(path.name, "gutenberg", text.replace("_", ""))  # marks italics
        else:
            read = 0
            for text in _joined(lines, _is_wrapped(head)):
                yield Paragraph(f"{path.name}, part {read // _PLAIN_DOCUMENT + 1}", "plain", text)
                read += len(text)


def _articles(lines: Iterable[str], path: Path) -> Iterator[Paragraph]:
    document = path.name
    for text in _joined(lines, wrapped=False):
        if title := _TITLE.match(text):
            document = title[1]
        elif text not in ("</doc>", document):
            yield Paragraph(document, "wikipedia", text)


def _is_wrapped(head: list[str]) -> bool:
    """Whether lines break in the middle of sentences, at a margin."""
    lines = [line.rstrip() for line in head]
    followed = [line for line, after in pairwise(lines) if line and after]
    margin = sorted(map(len, followed))[int(0.9 * len(followed))] if followed else 0
    full = [
        line for line in followed if len(line) > 0.8 * margin and not ENDS_SENTENCE.search(line)
    ]
    return 40 <= margin <= _WIDEST_WRAP and 2 * len(full) > len(followed)


def _joined(lines: Iterable[str], wrapped: bool) -> Iterator[str]:
    """A paragraph ends at a blank line; and at every line's end, unless the text is wrapped."""
    text = ""
    for line in chain(lines, ["\n"]):
        text += line
        if line.isspace() or (line.endswith("\n") and not wrapped):
            end = len(text)
        elif len(text) >= _LONGEST_PARAGRAPH and (whole := _UP_TO_LAST_SENTENCE.match(text)):
            end = whole.end()
        else:
            continue
        paragraph, text = " ".join(text[:end].split()), text[end:]
        if paragraph:
            yield paragraph
