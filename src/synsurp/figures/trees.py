"""Parse trees, whole or partial. A constituent that is still open has a dashed branch."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from synsurp.errors import InputError
from synsurp.syntax.trees import Tree, read_trees

MOST_TREES = 60
_CHARACTER, _LEVEL = 0.068, 0.26  # inches
_MOST_INCHES = 100


def _forest(brackets: str) -> tuple[Tree, int]:
    """The trees under one unlabelled node, and how many of the last constituents are open."""
    unclosed = brackets.count("(") - brackets.count(")")
    ((_, forest),) = read_trees([f"(_ {brackets}" + ")" * (unclosed + 1)], "a parse")
    return forest, unclosed


def _height(node: Tree | str) -> int:
    return 0 if isinstance(node, str) else 1 + max(map(_height, node.children), default=0)


def size_of(brackets: str) -> tuple[float, float]:
    """In inches."""
    forest, unclosed = _forest(brackets)
    characters = sum(max(len(word), 4) + 1 for word in forest.words()) + 4 * (unclosed > 0)
    return max(1.6, _CHARACTER * characters + 0.3), _LEVEL * _height(forest) + 0.4


def draw_tree(axes: Axes, brackets: str, colour: str = "black") -> None:
    forest, unclosed = _forest(brackets)
    cursor = 0.0  # in characters
    label = {"ha": "center", "va": "center", "bbox": {"fc": "white", "ec": "none", "pad": 1}}

    def place(node: Tree | str, open_levels: int) -> tuple[float, int]:
        """`open_levels` counts this node and those down its right edge that are open."""
        nonlocal cursor
        if isinstance(node, str):
            word = node.replace("-LRB-", "(").replace("-RRB-", ")")
            cursor += (width := max(len(word), 4) + 1)
            axes.text(cursor - width / 2, 0, word, label, style="italic")
            return cursor - width / 2, 0
        last = len(node.children) - 1
        ends = [
            place(each, (open_levels - 1) * (n == last)) for n, each in enumerate(node.children)
        ]
        if node is forest:
            return 0, 0
        x, y = (ends[0][0] + ends[-1][0]) / 2 if ends else cursor + 1, _height(node)
        for child_x, child_y in ends:
            axes.plot([x, child_x, child_x], [y, y - 1, child_y], color=colour, linewidth=0.7)
        if open_levels > 0:
            axes.plot([x, max(x, cursor) + 3], [y, y - 0.6], "--", color=colour, linewidth=0.7)
        axes.text(x, y, node.label, label, color=colour)
        return x, y

    place(forest, unclosed + 1)
    axes.set(xlim=(0, cursor + 4 * (unclosed > 0)), ylim=(-0.4, _height(forest) - 0.6))
    axes.set_axis_off()


def draw(table: pd.DataFrame) -> Figure:
    """A row for each sentence, with its parses side by side."""
    if len(table) > MOST_TREES:
        raise InputError(f"{len(table)} trees, and a picture holds {MOST_TREES}. Give fewer")
    sentences = [rows for _, rows in table.groupby(["sentence_id", "sentence_index"], sort=False)]
    sizes = [list(zip(*map(size_of, rows["parse"]), strict=True)) for rows in sentences]
    heights, across = [max(each[1]) for each in sizes], max(map(len, sentences))
    width = across * max(max(each[0]) for each in sizes)
    figure = Figure((min(width, _MOST_INCHES), min(sum(heights), _MOST_INCHES)))
    panels = figure.subplots(len(sentences), across, height_ratios=heights, squeeze=False)
    for line, rows in zip(panels, sentences, strict=True):
        for axes in line[len(rows) :]:
            axes.remove()
        for axes, row in zip(line, rows.itertuples(), strict=False):
            draw_tree(axes, row.parse)
            axes.set_title(f"{row.sentence_id}: {row.probability:.0%} of the beam", fontsize=8)
    return figure
