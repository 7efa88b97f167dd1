"""The measure against each model's surprisal, or whichever predictor is under test."""

import pandas as pd
from matplotlib.figure import Figure

from synsurp.figures.drawing import BLUE, GREY, analyses_of, display

_AXES = {"surp": "Surprisal (bits)", "surprisal_bits": "Surprisal (bits)"}
_RESPONSES = {"time": "the measure", "log(time)": "log time"}  # the role also holds voltages


def draw(table: pd.DataFrame) -> Figure:
    analyses, models = analyses_of(table), table["model"].unique()
    figure = Figure((max(4, 1.5 * len(models) + 0.6), 1.9 * len(analyses) + 0.5))
    panels = figure.subplots(len(analyses), len(models), sharey="row", squeeze=False)
    for line, (title, rows) in zip(panels, analyses.items(), strict=True):
        response = rows["response"].iloc[0]
        line[0].set_ylabel(f"{title}\n{_RESPONSES.get(response, response)}")
        for axes, model in zip(line, models, strict=True):
            bins = rows[rows["model"] == model]
            axes.plot(bins["value"], bins["fitted"], color=GREY, linewidth=1)
            axes.plot(bins["value"], bins["mean"], "o", color=BLUE, markersize=2.5)
            axes.vlines(bins["value"], bins["lower"], bins["upper"], color=BLUE, linewidth=0.8)
            predictor = rows["predictor"].iloc[0]
            axes.set(title=display(model), xlabel=_AXES.get(predictor, predictor))
    figure.suptitle("Partial residuals in bins, with 95% intervals over words", fontsize=8)
    return figure
