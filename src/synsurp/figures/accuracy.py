"""How often each model bears out the first prediction of each suite.

A mean over suites has no interval. Suites often share their words, and a seed errs alike in many,
so one that took them as independent would be too short.
"""

import pandas as pd
from matplotlib.figure import Figure

from synsurp.figures.drawing import BLUE, GREY, run_title


def draw(table: pd.DataFrame) -> Figure:
    if table.empty:
        (figure := Figure((5, 1))).suptitle("No suite has a prediction")
        return figure
    runs = table.drop_duplicates(["suite", "model", "beam"]).groupby(["model", "beam"], sort=False)
    figure = Figure((5, 1.1 + 0.3 * runs.ngroups))
    axes, suites = figure.subplots(), table["suite"].nunique()
    for place, (_, rows) in enumerate(runs):
        if suites > 1:
            axes.plot(rows["accuracy"], [place + 0.25] * len(rows), "|", color=GREY, markersize=4)
        else:
            axes.hlines(place, rows["lower"], rows["upper"], color=BLUE)
        axes.plot(rows["accuracy"].mean(), place, "o", color=BLUE, markersize=4)
    axes.set_yticks(range(runs.ngroups), [run_title(*run) for run, _ in runs])
    axes.set(
        xlim=(-0.02, 1.02),
        ylim=(runs.ngroups - 0.4, -0.6),
        xlabel="Accuracy of the first prediction",
    )
    of_several = f"The mean of {suites} suites, each a grey mark"
    axes.set_title(of_several if suites > 1 else "With 95% intervals", fontsize=8)
    return figure
