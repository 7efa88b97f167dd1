from itertools import pairwise

import pandas as pd
from conftest import ROOT

from synsurp.figures import ppp
from synsurp.figures.drawing import render


def test_long_names_under_neighbouring_bars_do_not_overlap():
    table = pd.read_csv(ROOT / "results/published/open-small/tables/ppp.csv")
    names = {"cag-nocomp": "rnng-lc", "gpt2": "hf:HuggingFaceTB/SmolLM2-135M-Instruct"}
    table = table[table["analysis"] == "published"].replace({"model": names})
    boxes = []

    def measured(rows):
        (figure := ppp.draw(rows)).draw_without_rendering()
        boxes.extend(label.get_window_extent() for label in figure.axes[0].get_xticklabels())
        return figure

    render(measured, table, [])
    assert len(boxes) == 9
    assert not any(left.overlaps(right) for left, right in pairwise(boxes))
