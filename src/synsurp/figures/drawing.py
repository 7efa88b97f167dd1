"""The look that all figures share, and writing them."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from synsurp.files import replacing

MOST_PANELS = 36
SUFFIXES = (".png", ".pdf", ".svg")
# Okabe and Ito's colours, which stay apart for colour-blind readers and in grey.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9"
RED, GREY = "#D62728", "#777777"
LINES = (ORANGE, GREEN, PINK, SKY, GREY)
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a $ in a word or a name is a dollar sign
}
_LONGEST_NAME = 32  # characters
_NAMES = {
    "lstm": "LSTM",
    "transformer": "Transformer",
    "rnng": "RNNG",
    "rnng-nocomp": "RNNG−comp",
    "cag": "CAG",
    "cag-nocomp": "CAG−comp",
    "rnng-lc": "Left-corner RNNG",
    "gpt2": "GPT-2",
    "hf:openai-community/gpt2": "GPT-2",
    "human": "Readers",
    "no-surprisal": "No surprisal",
    "MVRR": "MV/RR",
    "NPS": "NP/S",
    "NPZ": "NP/Z",
    "zuco": "ZuCo",
    "ucl": "UCL",
    "n400": "UCL N400",
    "natural-stories": "Natural Stories",
    "unigram": "Unigram",
    "rnng-gpt2": "RNNG on GPT-2",
}


def display(name: str) -> str:
    return _NAMES.get(name, name)


def run_title(model: str, beam: int) -> str:
    """A long path keeps its end, as the whole would leave no room for the plot."""
    name = display(model)
    name = name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]
    return name + (f", beam {beam}" if beam else "")


def grid(panels: int, size: tuple[float, float], title: str) -> tuple[Figure, list[Axes]]:
    """At most MOST_PANELS, each of `size` in inches."""
    shown = min(panels, MOST_PANELS)
    across = min(shown, 2 if shown <= 8 else 4)
    down = -(-shown // across)
    figure = Figure((max(4, size[0] * across), size[1] * down + 0.3))
    figure.suptitle(title + f". The first {shown} of {panels}" * (shown < panels), fontsize=8)
    return figure, [figure.add_subplot(down, across, number + 1) for number in range(shown)]


def analyses_of(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each dataset and analysis, by a title."""
    groups = table.groupby(["dataset", "analysis"], sort=False)
    return {f"{display(dataset)}, {analysis}": rows for (dataset, analysis), rows in groups}


def render(
    draw: Callable[[pd.DataFrame], Figure], table: pd.DataFrame, outputs: Sequence[Path]
) -> None:
    """Draw, print the table's notes under the figure, and write each format."""
    with matplotlib.rc_context(_STYLE):
        figure = draw(table)
        notes = [note for note in table.get("note", []) if isinstance(note, str)]
        notes = list(dict.fromkeys(part for note in notes for part in note.split("; ") if part))
        if notes := [note for note in notes if note != "published value"]:
            text = "; ".join(notes)
            figure.supxlabel(text[0].upper() + text[1:], fontsize=8, style="italic", color=RED)
        for path in outputs:
            with replacing(path) as scratch:
                undated = {"CreationDate": None} if path.suffix == ".pdf" else None
                figure.savefig(scratch, metadata=undated)


def draw_from_file(figure: str, table: Path, outputs: Sequence[Path]) -> None:
    """`figure` names a module of this package. Only the rows that it shows bring their notes."""
    text = dict.fromkeys(
        ["dataset", "analysis", "model", "base", "added", "construction", "suite", "region"], str
    )
    rows = pd.read_csv(table, dtype=text, keep_default_na=False, na_values=[""])
    module = import_module(f"synsurp.figures.{figure}")
    render(module.draw, module.rows_shown(rows) if hasattr(module, "rows_shown") else rows, outputs)
