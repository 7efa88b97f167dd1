"""From an annotator's tree to the one that models learn: no tags, traces or function labels."""

import re
from functools import lru_cache

from synsurp.settings import Settings
from synsurp.syntax.notation import is_about_the_sentence, is_punctuation, is_trace
from synsurp.syntax.trees import TaggedWord, Tree, escape
from synsurp.text.tokens import normalise


class MalformedTree(ValueError):
    """The brackets balance, but they do not form a tagged tree."""


@lru_cache(maxsize=1 << 16)
def _bare(label: str) -> str:
    return label if label.startswith("-") else label[:1] + re.split("[-=#*]", label[1:])[0]


class Cleaning(Settings):
    """A treebank's quirks. Labels are compared after their function tags are cut."""

    delete_tags: tuple[str, ...] = ("-NONE-",)
    """Words with these tags go, and so do constituents left empty."""
    never_delete: tuple[str, ...] = ()
    """Words that stay whatever their tag."""
    drop_labels: tuple[str, ...] = ()
    """These constituents go with all that they hold."""
    unwrap_labels: tuple[str, ...] = ("ROOT", "TOP", "S1")
    """These constituents give way to their children, as unlabelled brackets do."""
    respell: dict[str, str] = {}
    """Text to replace inside tokens."""

    def apply(self, tree: Tree, tagged: bool = False) -> list[Tree]:
        """The sentences in `tree`: usually one, none if all is deleted, several under a wrapper.

        With `tagged`, each word is a `TaggedWord`.
        """
        kept: list[Tree | str] = []
        self._add(tree, kept, tagged, at_top=True)
        trees = [each for each in kept if isinstance(each, Tree)]
        if len(trees) == len(kept):
            return trees
        if len(trees) != 1 or not all(
            is_punctuation(each) for each in kept if isinstance(each, str)
        ):
            raise MalformedTree("a word stands outside every constituent")
        place = kept.index(trees[0])
        return [Tree(trees[0].label, kept[:place] + trees[0].children + kept[place + 1 :])]

    def _add(
        self, node: Tree, siblings: list[Tree | str], tagged: bool, at_top: bool = False
    ) -> None:
        label, first = _bare(node.label), node.children[0] if node.children else None
        if at_top and is_about_the_sentence(label):
            return
        if isinstance(first, str) and len(node.children) == 1:
            is_deleted = label in self.delete_tags or is_trace(first, label)
            if not is_deleted or first in self.never_delete:
                for old, new in self.respell.items():
                    first = first.replace(old, new)
                if word := normalise(first):
                    tag = escape(word) if label in self.delete_tags else label
                    siblings.append(TaggedWord(word, tag) if tagged else word)
            return
        if label and first is None and label not in self.delete_tags:
            raise MalformedTree(f"({node.label}) holds no word")
        if not label and not at_top:
            raise MalformedTree("a bracket inside the tree has no label")
        if label in self.drop_labels or label in self.delete_tags:
            return
        unwrap = not label or label in self.unwrap_labels
        children = siblings if unwrap else []
        for child in node.children:
            if isinstance(child, str):
                raise MalformedTree(f"{child!r} under {node.label} has no tag, or holds a space")
            self._add(child, children, tagged, at_top and unwrap and bool(child.label))
        if children and not unwrap:
            siblings.append(Tree(label, children))
