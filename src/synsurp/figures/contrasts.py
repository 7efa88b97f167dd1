"""Each contrast over all regions: models, beams and readers side by side."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure

from synsurp.figures.drawing import BLUE, MOST_PANELS, RED, display, grid, run_title


def draw(table: pd.DataFrame) -> Figure:
    overall = table[table["region"].isin(["mean", "total"])]
    groups = list(overall.groupby(["suite", "contrast", "unit"], sort=False))
    height = 1.1 + 0.18 * max(len(rows) for _, rows in groups)
    figure, panels = grid(len(groups), (3.4, height), "With 95% intervals")
    for axes, ((suite, name, unit), rows) in zip(panels, groups[:MOST_PANELS], strict=True):
        colours = [RED if model == "human" else BLUE for model in rows["model"]]
        axes.axvline(0, color="black", linewidth=0.6)
        axes.hlines(range(len(rows)), rows["lower"], rows["upper"], colours)
        axes.scatter(rows["estimate"], range(len(rows)), 12, colours)
        axes.set_yticks(range(len(rows)), map(run_title, rows["model"], rows["beam"]))
        label = f"{rows['region'].iloc[0].capitalize()} of the regions ({unit})"
        axes.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))
        axes.set_title(textwrap.fill(f"{display(suite)}: {name}", 36), fontsize=7)
    return figure
