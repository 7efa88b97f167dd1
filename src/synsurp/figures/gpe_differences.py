"""How much each beam, and a forced parse, changes the garden-path effects of the widest beam."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from synsurp.figures.drawing import BLUE, LINES, display

_COLOURS = (BLUE, *LINES)
_APART = 0.2  # models at one beam, as a share of the way to the next


def rows_shown(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table["unit"] == "bits") & ~table["comparison"].str.startswith("narrow")]


def draw(table: pd.DataFrame) -> Figure:
    if table.empty:
        (figure := Figure((5, 1))).suptitle("There is no second beam to compare")
        return figure
    comparisons, models = pd.Index(table["comparison"].unique()), table["model"].unique()
    constructions = table.groupby("construction", sort=False)
    figure = Figure((max(5, 2.4 * constructions.ngroups), 2.7))
    [panels] = figure.subplots(1, constructions.ngroups, sharey=True, squeeze=False)
    for axes, (construction, rows) in zip(panels, constructions, strict=True):
        axes.axhline(0, color="black", linewidth=0.6)
        for number, model in enumerate(models):
            own, colour = rows[rows["model"] == model], _COLOURS[number % len(_COLOURS)]
            offset = _APART * (number - (len(models) - 1) / 2)
            place = comparisons.get_indexer(own["comparison"]) + offset
            axes.vlines(place, own["lower"], own["upper"], color=colour, linewidth=1)
            axes.plot(place, own["gpe"], "o", color=colour, markersize=3, label=display(model))
        ticks = comparisons.str.removeprefix("beam ")
        axes.set_xticks(np.arange(len(ticks)), ticks, rotation=90)
        axes.set(title=display(construction), xlabel="Word beam")
    panels[0].set_ylabel(f"Effect, less that at\nword beam {table['against'].iloc[0]} (bits)")
    title = "Whiskers are 95% intervals over paired items, and over seeds if there are several"
    legend = panels[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=4, title=title)
    return figure
