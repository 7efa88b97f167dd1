"""Figure 1 of Timkey & Linzen: garden-path effects by word beam, in bits and in ms."""

from itertools import product

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from synsurp.figures.drawing import BLUE, LINES, RED, display

_UNITS = {"bits": "Effect on surprisal (bits)", "ms": "Predicted effect (ms)"}


def _panel(axes: Axes, rows: pd.DataFrame) -> None:
    swept = rows[rows["beam"] > 0].sort_values(["forced", "beam"], ignore_index=True)
    for forced, group in swept.groupby("forced"):
        label = "Forced parse" if forced else "Free parse"
        axes.bar(group.index, group["gpe"], 0.75, color=RED if forced else BLUE, label=label)
    axes.vlines(swept.index, swept["lower"], swept["upper"], color="black", linewidth=0.8)
    ticks = swept["beam"].astype(str).mask(swept["forced"], "forced")
    axes.set_xticks(swept.index, ticks, rotation=90)
    axes.axhline(0, color="black", linewidth=0.6)
    references = rows[(rows["beam"] == 0) & (rows["model"] != "human")]
    references = references.sort_values(
        "model", key=lambda names: names == "no-surprisal", kind="stable"
    )
    for number, row in enumerate(references.itertuples()):
        colour, dashes = LINES[number % len(LINES)], (0, [(4, 2), (6, 2, 1, 2), (1, 1)][number % 3])
        axes.axhspan(row.lower, row.upper, color=colour, alpha=0.12, linewidth=0, zorder=0)
        axes.axhline(
            row.gpe, color=colour, linestyle=dashes, linewidth=1.3, label=display(row.model)
        )
    for row in rows[rows["model"] == "human"].itertuples():
        source = " (published)" if row.note == "published value" else ""
        axes.set_title(f"Readers: {row.gpe:.1f} ms{source}", fontsize=8)


def draw(table: pd.DataFrame) -> Figure:
    means = table[table["region"] == "mean"]
    constructions = means.loc[means["unit"] == "bits", "construction"].unique()
    lines = list(product(means.loc[means["beam"] > 0, "model"].unique(), _UNITS))
    figure = Figure((max(5, 2.4 * len(constructions)), 2.4 * len(lines) + 0.4))
    panels = figure.subplots(len(lines), len(constructions), sharey="row", squeeze=False)
    for line, (model, unit) in zip(panels, lines, strict=True):
        line[0].set_ylabel(f"{display(model)}\n{_UNITS[unit]}")
        rows = means[(means["unit"] == unit) & ((means["model"] == model) | (means["beam"] == 0))]
        for axes, name in zip(line, constructions, strict=True):
            _panel(axes, rows[rows["construction"] == name])
            axes.set(**{"title": display(name)} if unit == "bits" else {"xlabel": "Word beam"})
    legend = panels[1, 0].get_legend_handles_labels()
    title = "Whiskers and bands are 95% intervals over items, and any seeds, readers or filler fit"
    figure.legend(*legend, loc="outside upper center", ncols=5, title=title)
    return figure
