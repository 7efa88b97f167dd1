"""Development loss after one pass over the open treebank, with the same trials for each memory."""

import pandas as pd
import typer
from workloads import PUBLISHED, corpus, trained

from synsurp.models.devices import choose_device
from synsurp.models.folders import training_summary
from synsurp.tables.writing import write_table

SETTINGS = ("optimiser", "learning_rate", "batch_size", "dropout")
TRIALS = [
    ("adam", 0.003, 64, 0),
    ("muon", 0.003, 64, 0),
    ("muon", 0.008, 64, 0),
    ("adam", 0.008, 64, 0),
    ("muon", 0.003, 64, 0.1),
    ("muon", 0.003, 128, 0),
]


def main(device: str = "auto") -> None:
    rows = []
    for trial in TRIALS:
        changes = dict(zip(SETTINGS, trial, strict=True))
        for name in ("lstm", "transformer"):
            folder = trained(name, corpus("bpe"), choose_device(device), weight_decay=0, **changes)
            loss = training_summary(folder)["development_loss"]
            rows.append({"model": name, **changes, "development_loss": round(loss, 4)})
    write_table(pd.DataFrame(rows), PUBLISHED.parent / "recipe_trials.csv")
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    typer.run(main)
