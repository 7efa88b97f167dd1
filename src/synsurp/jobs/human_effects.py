from pathlib import Path

import pandas as pd

from synsurp.contrasts.designs import GARDEN_PATH_EFFECT
from synsurp.contrasts.effects import BY_ITEM, SUMMARY, Scorer, effects
from synsurp.contrasts.garden_paths import write_effects
from synsurp.corpora.sap import read_garden_path_times
from synsurp.tables.writing import labelled


def run(times: list[Path], published: dict[str, float], note: str, outputs: list[Path]) -> None:
    """Readers' own garden-path effects: from their rows if there are any, or else as published."""
    if times:
        suites = read_garden_path_times(times[0]).groupby("suite")
        found = {name: effects(rows, GARDEN_PATH_EFFECT, "mean") for name, rows in suites}
    else:
        note, no_items = "published value", pd.DataFrame(columns=BY_ITEM)
        found = {
            name: (pd.DataFrame([{"region": "mean", "estimate": ms}], columns=SUMMARY), no_items)
            for name, ms in published.items()
        } or {"": (pd.DataFrame(columns=SUMMARY), no_items)}
    labels = {"unit": "ms", **Scorer("human")._asdict()}
    tables = [
        pd.concat(labelled(pair[place], **labels, suite=name) for name, pair in found.items())
        for place in range(2)
    ]
    write_effects(tables, note, outputs)
