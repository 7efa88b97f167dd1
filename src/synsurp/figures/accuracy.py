"""How often each model bears out the first prediction of each suite."""

import pandas as pd
from matplotlib.figure import Figure

from synsurp.figures.drawing import BLUE, GREY, run_title
from synsurp.stats.significance import StandardError


def draw(table: pd.DataFrame) -> Figure:
    if table.empty:
        (figure := Figure((5, 1))).suptitle("No suite has a prediction")
        return figure
    runs = table.drop_duplicates(["suite", "model", "beam"]).groupby(["model", "beam"], sort=False)
    figure = Figure((5, 1.1 + 0.3 * runs.ngroups))
    axes, suites = figure.subplots(), table["suite"].nunique()
    for place, (_, rows) in enumerate(runs):
        mean, interval = rows["accuracy"].mean(), rows[["lower", "upper"]].iloc[0]
        if suites > 1:
            interval = StandardError.of_mean(rows["accuracy"].std(), suites).interval(mean)
            axes.plot(rows["accuracy"], [place + 0.25] * len(rows), "|", color=GREY, markersize=4)
        axes.hlines(place, *interval, color=BLUE)
        axes.plot(mean, place, "o", color=BLUE, markersize=4)
    axes.set_yticks(range(runs.ngroups), [run_title(*run) for run, _ in runs])
    over = f"{suites} suites, each a grey mark" if suites > 1 else "items"
    axes.set(
        xlim=(-0.02, 1.02),
        ylim=(runs.ngroups - 0.4, -0.6),
        xlabel="Accuracy of the first prediction",
    )
    axes.set_title(f"With 95% intervals over {over}", fontsize=8)
    return figure
