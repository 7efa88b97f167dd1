"""Figure 2 of Timkey & Linzen: how well each beam's surprisal fits the fillers."""

import pandas as pd
from matplotlib.figure import Figure

from synsurp.figures.drawing import BLUE, LINES, display


def draw(table: pd.DataFrame) -> Figure:
    figure = Figure((5, 3.2))
    axes = figure.subplots()
    swept = table[table["beam"] > 0]
    gains = swept.groupby("beam")["delta_loglik"].agg(["mean", "std"]).fillna(0)
    label = f"{display(swept['model'].iloc[0])} (mean and SD of seeds)"
    axes.errorbar(
        gains.index, gains["mean"], gains["std"], fmt="o-", color=BLUE, capsize=2, label=label
    )
    references = table[table["beam"] == 0].groupby("model", sort=False)["delta_loglik"].mean()
    for number, (model, gain) in enumerate(references.items()):
        axes.axhline(gain, color=LINES[number % len(LINES)], linestyle="--", label=display(model))
    axes.set(
        xscale="log", xlabel="Word beam", ylabel=f"ΔLogLik on {table['n'].iloc[0]:,} filler rows"
    )
    axes.set_xticks(gains.index, gains.index.astype(str))
    axes.minorticks_off()
    figure.legend(loc="outside upper center", ncols=3)
    return figure
