"""Surprisal by region and condition, in a panel for each suite and model."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import stdtrit  # a quantile of Student's t

from synsurp.figures.drawing import BLUE, LINES, MOST_PANELS, grid, run_title

_MARKERS = "osD^v<>P"


def _panel(axes: Axes, rows: pd.DataFrame) -> None:
    names = rows.drop_duplicates("region")["region_name"]
    conditions = rows.groupby("condition", sort=False)
    for number, (condition, own) in enumerate(conditions):
        bits = own.groupby("region", sort=False)["surprisal_bits"]
        places = np.arange(len(names)) + 0.3 * ((number + 0.5) / conditions.ngroups - 0.5)
        reach = bits.sem() * stdtrit(bits.count() - 1, 0.975)
        style: Any = {"color": (BLUE, *LINES)[number % 6], "marker": _MARKERS[number % 8]}
        axes.errorbar(places, bits.mean(), reach, **style, ms=3, lw=1, label=condition)
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", fontsize=7)
    axes.legend(axes.containers, list(rows["condition"].unique()), fontsize=6)


def draw(table: pd.DataFrame) -> Figure:
    groups = list(table.groupby(["suite", "model", "beam"], sort=False))
    figure, panels = grid(len(groups), (3.4, 2.6), "Means, with 95% intervals over items")
    for axes, ((suite, model, beam), rows) in zip(panels, groups[:MOST_PANELS], strict=True):
        _panel(axes, rows)
        axes.set(title=f"{suite}: {run_title(model, beam)}", ylabel="Surprisal (bits)")
    return figure
