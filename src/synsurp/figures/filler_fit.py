"""Figure 2 of Timkey & Linzen: how well each beam's surprisal fits the fillers."""

import pandas as pd
from matplotlib.figure import Figure

from synsurp.figures.drawing import BLUE, LINES, RED, display


def draw(table: pd.DataFrame) -> Figure:
    figure = Figure((5, 3.2))
    axes = figure.subplots()
    swept = table[table["beam"] > 0]
    for number, (model, rows) in enumerate(swept.groupby("model", sort=False)):
        gains = rows.groupby("beam")["delta_loglik"].agg(["mean", "min", "max"])
        colour = (BLUE, RED, "black")[number % 3]
        axes.plot(
            gains.index, gains["mean"], "o-", color=colour, markersize=3, label=display(model)
        )
        axes.vlines(gains.index, gains["min"], gains["max"], colour)
    references = table[table["beam"] == 0].groupby("model", sort=False)["delta_loglik"].mean()
    for number, (model, gain) in enumerate(references.items()):
        axes.axhline(gain, color=LINES[number % len(LINES)], linestyle="--", label=display(model))
    axes.set(
        xscale="log", xlabel="Word beam", ylabel=f"ΔLogLik on {table['n'].iloc[0]:,} filler rows"
    )
    axes.set_xticks(gains.index, gains.index.astype(str))
    axes.minorticks_off()
    figure.legend(loc="outside upper center", ncols=3, title="Whiskers are the range over seeds")
    return figure
