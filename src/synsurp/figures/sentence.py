"""One sentence: surprisal by word, and how its competing analyses rise and fall."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure

from synsurp.figures.drawing import BLUE, GREY, LINES


def draw(table: pd.DataFrame) -> Figure:
    words = table.drop_duplicates("word_index")
    width = min(30, max(7, 0.55 * len(words)))
    figure = Figure((width, 5.5))
    above, below = figure.subplots(2, sharex=True)
    above.bar(words["word_index"], words["surprisal_bits"], 0.7, color=GREY)
    above.set_ylabel("Surprisal (bits)")
    for colour, (analysis, rows) in zip(
        (BLUE, *LINES), table.groupby("analysis", sort=False), strict=False
    ):
        label = textwrap.fill(analysis, int(width * 15), max_lines=3)
        below.plot(rows["word_index"], rows["probability"], "o-", color=colour, label=label)
    below.set(ylabel="Share of the beam", ylim=(-0.03, 1.03))
    below.set_xticks(words["word_index"], words["word"], rotation=45, ha="right")
    figure.legend(loc="outside lower left", fontsize=7)
    return figure
