"""Constituency trees and their bracket notation."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from synsurp.errors import InputError

MAX_NESTING = 200
_BRACKET_TOKEN = re.compile(r"[()]|[^\s()]+")
_ESCAPING_TOKEN = re.compile(r"[()]|(?:\\[()]|[^\s()])+")


class TaggedWord(str):
    """A word that knows its part of speech."""

    tag: str

    def __new__(cls, word: str, tag: str) -> "TaggedWord":
        tagged = super().__new__(cls, word)
        tagged.tag = tag
        return tagged


class Tree(NamedTuple):
    label: str
    children: list["Tree | str"]

    def words(self) -> list[str]:
        return [
            word
            for child in self.children
            for word in ([child] if isinstance(child, str) else child.words())
        ]

    def spans(self, start: int = 0) -> list[tuple[str, int, int]]:
        """Label, first word and one past the last word of each constituent, this one last."""
        spans, end = [], start
        for child in self.children:
            if isinstance(child, str):
                end += 1
            else:
                spans += child.spans(end)
                end = spans[-1][2]
        return [*spans, (self.label, start, end)]

    def __str__(self) -> str:
        return f"({self.label} {' '.join(map(_written, self.children))})"


def _written(child: Tree | str) -> str:
    if isinstance(child, TaggedWord):
        return f"({child.tag} {escape(child)})"
    return escape(child) if isinstance(child, str) else str(child)


def escape(word: str) -> str:
    return word.replace("(", "-LRB-").replace(")", "-RRB-")


def escapes_brackets(lines: Iterable[str]) -> bool:
    r"""Whether `\)` is a bracket inside a word, and not a backslash at a constituent's end."""
    escaped = unclosed = 0
    for line in lines:
        opening, closing = line.count("\\("), line.count("\\)")
        escaped += opening + closing
        unclosed += line.count("(") - opening - line.count(")") + closing
    return bool(escaped) and not unclosed


def read_trees(
    lines: Iterable[str], source: object, escapes: bool = False
) -> Iterator[tuple[int, Tree]]:
    """Yield each tree with the line it starts on. Only bracket balance tells where one ends."""
    open_nodes: list[Tree] = []
    first_line = 0
    expects_label = False
    for number, line in enumerate(lines, start=1):
        for token in (_ESCAPING_TOKEN if escapes else _BRACKET_TOKEN).findall(line):
            if expects_label:
                expects_label = False
                is_label = token not in ("(", ")")
                open_nodes.append(Tree(token if is_label else "", []))
                if is_label:
                    continue
            if token == "(":
                expects_label = True
                if not open_nodes:
                    first_line = number
                elif len(open_nodes) >= MAX_NESTING:
                    raise InputError(
                        f"{source}, line {first_line}: the tree nests more than {MAX_NESTING} deep"
                    )
            elif not open_nodes:
                raise InputError(f"{source}, line {number}: {token!r} stands outside any tree")
            elif token == ")":
                node = open_nodes.pop()
                if open_nodes:
                    open_nodes[-1].children.append(node)
                else:
                    yield first_line, node
            else:
                word = token.replace("\\(", "(").replace("\\)", ")") if escapes else token
                open_nodes[-1].children.append(word)
    if open_nodes or expects_label:
        raise InputError(f"{source}, line {first_line}: the tree that starts here is never closed")
