"""Where the manual's numbers come from, and how they are written."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from synsurp.figures.drawing import display

PUBLISHED = Path(__file__).parents[2] / "results/published"
Rows = Iterator[Iterable[object]]  # the header, and then the body


def number(value: float, digits: int) -> str:
    return "" if pd.isna(value) else f"{value:z,.{digits}f}".replace("-", "−")


def span(values: pd.Series, digits: int) -> str:
    return " to ".join(dict.fromkeys(number(end, digits) for end in (values.min(), values.max())))


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else f"{p:.3f}".lstrip("0")


def model_name(name: str) -> str:
    """As the benchmarks name it, which is as `--model` takes it."""
    return display(name) if name.startswith("hf:") else f"`{name}`"
