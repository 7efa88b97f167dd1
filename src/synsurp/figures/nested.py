"""Tables 1 and 2 of Yoshida, Sugimoto & Oseki, with the published values beside ours."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import chdtrc  # the upper tail of chi-square

from synsurp.figures.drawing import analyses_of, display
from synsurp.stats.published import NESTED_TESTS

_HEADER = (
    "Comparison",
    "Sentences",
    "χ²",
    "df",
    "p",
    "Holm p",
    "Sign",
    "Reverse χ²",
    "Published χ²",
    "p",
)
_EDGES = (
    0,
    0.23,
    0.39,
    0.43,
    0.51,
    0.6,
    0.66,
    0.78,
    0.91,
    1,
)  # left of two columns, right of the rest
_SIGNS = {"positive": "+", "negative": "−"}


def _p(value: float) -> str:
    if pd.isna(value):
        return ""
    return "< .0001" if value < 0.0001 else f"{value:.4f}".lstrip("0")


def statistic_behind_p(tests: pd.DataFrame) -> pd.Series:
    return tests["chi_square_in_test"].fillna(tests["chi_square"])


def _lines(tests: pd.DataFrame) -> list[tuple[str, ...]]:
    tests = tests.assign(chi_square=statistic_behind_p(tests))
    statistic = tests.set_index(["subset", "base", "added"])["chi_square"]
    shown = NESTED_TESTS.merge(
        tests.filter(["subset", "base", "added", "chi_square", "df", "p", "p_holm", "sign"])
    )
    if shown.empty:  # none of the paper's pairs: show each model against the baseline
        shown = tests[(tests["subset"] == "all") & (tests["base"] == "baseline")]
    lines: list[tuple[str, ...]] = []
    for test in shown.itertuples():
        reverse = statistic.get((test.subset, test.added, test.base))
        published = getattr(test, "published_chi_square", float("nan"))
        lines.append(
            (
                f"{display(test.base)} < {display(test.added)}",
                test.subset,
                f"{test.chi_square:.2f}",
                "" if pd.isna(test.df) else f"{test.df:.0f}",
                _p(test.p),
                _p(test.p_holm),
                _SIGNS.get(test.sign, ""),
                "" if reverse is None else f"{reverse:.2f}",
                *(("", "") if pd.isna(published) else (f"{published:g}", _p(chdtrc(2, published)))),
            )
        )
    return lines


def _typeset(axes: Axes, lines: list[tuple[str, ...]]) -> None:
    axes.set(xlim=(0, 1), ylim=(len(lines) + 0.7, -0.7))
    axes.set_axis_off()
    for row, cells in enumerate([_HEADER, *lines]):
        for column, (edge, cell) in enumerate(zip(_EDGES, cells, strict=True)):
            axes.text(edge, row, cell, ha="left" if column < 2 else "right", va="center")
    whole = sum(line[1] == "all" for line in lines)
    rules = {0.5: 0.5, whole + 0.5: 0.5, -0.6: 1, len(lines) + 0.5: 1}
    axes.hlines(list(rules), 0, 1, color="black", linewidths=list(rules.values()))


def draw(table: pd.DataFrame) -> Figure:
    blocks = {name: _lines(tests) for name, tests in analyses_of(table).items()}
    figure = Figure((7, sum(0.2 * len(lines) + 0.7 for lines in blocks.values()) + 0.2))
    panels = figure.subplots(len(blocks), squeeze=False)[:, 0]
    for axes, (dataset, lines) in zip(panels, blocks.items(), strict=True):
        _typeset(axes, lines)
        title = f"{dataset}. A < B: what B adds to A. Published: ZuCo, trained on BLLIP"
        axes.set_title(title, loc="left")
    return figure
