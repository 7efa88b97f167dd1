"""Development loss of `rnng` under other sources, schedules and rates of dropout."""

from typing import Any

import pandas as pd
import typer
from workloads import PUBLISHED, corpus, trained

from synsurp.models.devices import choose_device
from synsurp.models.folders import SHIPPED, training_summary
from synsurp.models.storage import load_model
from synsurp.tables.writing import write_table

_SHOWN = ("epochs", "schedule", "learning_rate", "dropout")
_SHORT = {"width": 128, "epochs": 2, "dropout": 0.1}
# Whether CRAFT is added, and changes to the `open` study's recipe. No change is the shipped model.
TRIALS: list[tuple[bool, dict[str, Any]]] = [
    (False, _SHORT),
    (False, _SHORT | {"schedule": "constant"}),
    (False, _SHORT | {"learning_rate": 0.001}),
    (True, _SHORT | {"epochs": 1}),  # about as much work as two epochs without it
    (True, _SHORT),
    (False, {}),
    (False, {"dropout": 0.3}),
]


def main(device: str = "auto") -> None:
    """Losses are by token, because CRAFT changes the pieces."""
    rows = []
    for craft, changes in TRIALS:
        trees = corpus("bpe", craft)
        folder = SHIPPED / "rnng"
        if changes:
            folder = trained("rnng", trees, choose_device(device), **changes)
        record, symbols = training_summary(folder), trees.split("dev").symbols
        tokens_per_piece = (symbols[symbols >= 0] % 2).mean()
        rows.append(
            {"craft": craft, "width": load_model(folder).architecture.width}
            | {key: record["settings"][key] for key in _SHOWN}
            | {"best_epoch": record["best_epoch"]}
            | {"nats_per_token": record["development_loss"] / tokens_per_piece}
        )
    write_table(pd.DataFrame(rows), PUBLISHED / "recipe_trials.csv")
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    typer.run(main)
