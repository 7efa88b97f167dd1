"""Figure 2 of Yoshida, Sugimoto & Oseki: each model's predictive power."""

from textwrap import fill

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import chdtr, chndtrinc  # the central and the noncentral chi-square

from synsurp.figures.drawing import BLUE, GREEN, GREY, ORANGE, PINK, SKY, analyses_of, run_title
from synsurp.stats.published import RANKING

AXIS_LABEL = "ΔLogLik per row (× 0.001)"
_LABEL_WIDTH = 11  # characters that fit under one bar
_COLOURS = {
    "lstm": PINK,
    "transformer": GREEN,
    "rnng": ORANGE,
    "rnng-nocomp": "#F3D08A",
    "cag": BLUE,
    "cag-nocomp": SKY,
}


def _interval(chi_square: float, df: float) -> tuple[float, float]:
    """The noncentralities under which so large a statistic lies within the middle 95%."""

    def bound(share: float) -> float:
        return float(chndtrinc(chi_square, df, share)) if chdtr(df, chi_square) > share else 0.0

    return bound(0.975), bound(0.025)


def _label(model: str) -> str:
    return fill(run_title(model, beam=0), _LABEL_WIDTH)


def bars(axes: Axes, rows: pd.DataFrame) -> list[str]:
    """The mean over seeds with its interval, and a dot for each seed."""
    for place, (model, seeds) in enumerate(rows.groupby("model", sort=False)):
        values = seeds["delta_loglik_per_token"] * 1000
        axes.bar(place, values.mean(), 0.7, color=_COLOURS.get(model, GREY))
        if seeds["df"].isna().all():
            axes.text(place, 0, "redundant", ha="center", va="bottom", fontsize=6)
            continue
        interval = _interval(seeds["chi_square"].mean(), float(seeds["df"].max()))
        lower, upper = (500 * each / seeds["n"].iloc[0] for each in interval)
        axes.vlines(place, lower, upper, "black", lw=0.8)
        axes.plot([place + 0.18] * len(values), values, "o", color="black", markersize=2)
    models = list(rows["model"].unique())
    axes.set_xticks(range(len(models)), map(_label, models))
    axes.figure.suptitle("95% intervals over words and trials, from χ². Dots are seeds", fontsize=8)
    return models


def draw(table: pd.DataFrame) -> Figure:
    datasets = analyses_of(table[table["subset"] == "all"])
    figure = Figure((max(4, 0.85 * table["model"].nunique() + 0.8), 2.7 * len(datasets)))
    panels = figure.subplots(len(datasets), squeeze=False)[:, 0]
    for axes, (title, rows) in zip(panels, datasets.items(), strict=True):
        models = bars(axes, rows)
        if len(set(models) & set(RANKING)) > 2:
            ranks = [f"\n({RANKING.index(name) + 1})" if name in RANKING else "" for name in models]
            labels = [_label(name) + rank for name, rank in zip(models, ranks, strict=True)]
            axes.set_xticks(range(len(models)), labels)
            axes.set_xlabel("In brackets: the published rank, on ZuCo after training on BLLIP")
        axes.set(ylabel=AXIS_LABEL, title=f"{title}, {rows['n'].iloc[0]:,} rows")
    return figure
