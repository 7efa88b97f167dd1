"""The ways in which treebank files write their words, and one way for what follows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from synsurp.syntax.trees import Tree

Leaves = Literal["tagged", "untagged", "bracketed"]  # (NN dog); dog; (NN (dog))
NO_TAG = "_"
_PHRASE = re.compile(r"(?:W?H?(?:N|P|Q|ADJ|ADV)P|VP|S|SBAR)(?:[-=*].*)?")
_TRACE = re.compile(r"\*(?:[A-Za-z?]*\*)?-\d+")  # *T*-1 and *-1 are never words
_EMPTY_CATEGORY = re.compile(r"0|\*(?:[A-Za-z?]*\*)?")  # but 0 and * can be
_ABOUT_THE_SENTENCE = re.compile(r"ID|CODE|METADATA")


def leaves_of(sample: Sequence[Tree]) -> Leaves:
    """How a file writes words. A few trees in another way are slips, and are later skipped."""
    nodes = [list(_nodes(tree)) for tree in sample]
    if 2 * sum(any(not node.children for node in tree) for tree in nodes) > len(sample):
        return "bracketed"
    return "untagged" if 2 * sum(map(_has_untagged_words, nodes)) > len(sample) else "tagged"


def _nodes(tree: Tree) -> Iterator[Tree]:
    yield tree
    for child in tree.children:
        if isinstance(child, Tree):
            yield from _nodes(child)


def _has_untagged_words(nodes: list[Tree]) -> bool:
    over_words = [node for node in nodes if any(isinstance(each, str) for each in node.children)]
    beside_brackets = any(isinstance(each, Tree) for node in over_words for each in node.children)
    return beside_brackets or all(_PHRASE.fullmatch(node.label) for node in over_words)


def with_tags(node: Tree, leaves: Leaves) -> Tree:
    """The tree with each word alone under a tag, which is NO_TAG where the file gives none."""
    if leaves == "tagged":
        return node
    children: list[Tree | str] = []
    for child in node.children:
        if isinstance(child, str):
            children.append(Tree(NO_TAG, [child]))
        elif (
            leaves == "bracketed" and len(child.children) == 1 and _is_innermost(child.children[0])
        ):
            (inner,) = child.children
            assert isinstance(inner, Tree)
            children += [Tree(child.label, [word]) for word in (inner.label, *inner.words())]
        else:
            children.append(with_tags(child, leaves))
    return Tree(node.label, children)


def _is_innermost(node: Tree | str) -> bool:
    return isinstance(node, Tree) and all(isinstance(child, str) for child in node.children)


def is_trace(word: str, label: str) -> bool:
    """The Penn historical corpora put traces straight under a phrase or a complementiser."""
    if word[0] not in "*0":
        return False
    has_no_tag = label == "C" or _PHRASE.fullmatch(label)
    return bool(_TRACE.fullmatch(word) or (has_no_tag and _EMPTY_CATEGORY.fullmatch(word)))


def is_about_the_sentence(label: str) -> bool:
    """Such nodes stand beside a tree, under its wrapper."""
    return bool(_ABOUT_THE_SENTENCE.fullmatch(label))


def is_punctuation(word: str) -> bool:
    return not any(character.isalnum() for character in word)


def with_loose_punctuation(trees: Iterable[tuple[int, Tree]]) -> Iterator[tuple[int, Tree]]:
    """Put `(S ...) ($. .)` under one wrapper. A mark goes with the tree before it, unless that
    started on an earlier line and the next tree starts on the mark's."""
    sentence: list[tuple[int, Tree]] = []
    has_tree = False

    def wrapped(parts: list[tuple[int, Tree]]) -> tuple[int, Tree]:
        return parts[0] if len(parts) == 1 else (parts[0][0], Tree("", [p for _, p in parts]))

    for line, node in trees:
        is_mark = _is_innermost(node) and all(map(is_punctuation, node.words()))
        if has_tree and not is_mark:
            cut = len(sentence)
            while sentence[0][0] < line == sentence[cut - 1][0] and _is_innermost(
                sentence[cut - 1][1]
            ):
                cut -= 1
            yield wrapped(sentence[:cut])
            sentence = sentence[cut:]
        sentence.append((line, node))
        has_tree |= not is_mark
    if sentence:
        yield wrapped(sentence)
