"""Constituency trees and their bracket notation."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from synsurp.errors import InputError

MAX_NESTING = 200
_BRACKET_TOKEN = re.compile(r"[()]|[^\s()]+")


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
        parts = (escape(child) if isinstance(child, str) else str(child) for child in self.children)
        return f"({self.label} {' '.join(parts)})"


def escape(word: str) -> str:
    return word.replace("(", "-LRB-").replace(")", "-RRB-")


def read_trees(lines: Iterable[str], source: object) -> Iterator[tuple[int, Tree]]:
    """Yield each tree with the line it starts on. Only bracket balance tells where one ends."""
    open_nodes: list[Tree] = []
    first_line = 0
    expects_label = False
    for number, line in enumerate(lines, start=1):
        for token in _BRACKET_TOKEN.findall(line):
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
                open_nodes[-1].children.append(token)
    if open_nodes or expects_label:
        raise InputError(f"{source}, line {first_line}: the tree that starts here is never closed")
