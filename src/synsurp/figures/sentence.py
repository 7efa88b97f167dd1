"""One sentence: surprisal by word, how its competing analyses rise and fall, and their trees."""

import pandas as pd
from matplotlib.figure import Figure

from synsurp.figures.drawing import BLUE, GREY, LINES
from synsurp.figures.trees import draw_tree, size_of

_TREES_IN_A_ROW = 2


def draw(table: pd.DataFrame) -> Figure:
    words, analyses = table.drop_duplicates("word_index"), list(table["analysis"].unique())
    widths, heights = zip(*map(size_of, analyses), strict=True)
    across = min(_TREES_IN_A_ROW, len(analyses))
    down = -(-len(analyses) // across)
    parts = [3.2, min(60, down * max(heights))]
    figure = Figure((min(60, max(7, 0.55 * len(words), across * max(widths))), sum(parts)))
    halves = figure.add_gridspec(2, height_ratios=parts)
    curves, trees = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
    above, below = curves.subplots(2, sharex=True)
    above.bar(words["word_index"], words["surprisal_bits"], 0.7, color=GREY)
    above.set_ylabel("Surprisal (bits)")
    for number, (analysis, colour) in enumerate(zip(analyses, (BLUE, *LINES), strict=False)):
        rows = table[table["analysis"] == analysis]
        below.plot(rows["word_index"], rows["probability"], "o-", color=colour)
        axes = trees.add_subplot(down, across, number + 1)
        draw_tree(axes, analysis, colour)
        axes.set_title(
            "Until it lost the lead" if number else "At the end", color=colour, fontsize=8
        )
    below.set(ylabel="Share of the beam", ylim=(-0.03, 1.03))
    below.set_xticks(words["word_index"], words["word"], rotation=45, ha="right")
    return figure
