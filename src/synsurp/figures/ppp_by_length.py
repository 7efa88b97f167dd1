"""Figure 3 of Yoshida, Sugimoto & Oseki: predictive power on short and long sentences."""

import pandas as pd
from matplotlib.figure import Figure

from synsurp.figures.drawing import analyses_of
from synsurp.figures.ppp import AXIS_LABEL, bars

_COMPARED = {"rnng", "cag"}


def draw(table: pd.DataFrame) -> Figure:
    if set(table["model"]) >= _COMPARED:
        table = table[table["model"].isin(_COMPARED)]
    datasets = analyses_of(table)
    figure = Figure((max(5, 1.7 * table["model"].nunique()), 2.4 * len(datasets)))
    panels = figure.subplots(len(datasets), 2, sharey="row", squeeze=False)
    for pair, (title, rows) in zip(panels, datasets.items(), strict=True):
        pair[0].set_ylabel(AXIS_LABEL)
        for axes, subset in zip(pair, ("short", "long"), strict=True):
            chosen = rows[rows["subset"] == subset]
            bars(axes, chosen)
            count = chosen["n"].iloc[0] if len(chosen) else 0
            axes.set_title(f"{title}\n{subset} sentences, {count:,} rows")
    return figure
