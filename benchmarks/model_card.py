"""The measurements on the shipped models' card."""

import time

import pandas as pd
import typer
from workloads import PUBLISHED, corpus, gaze_durations, power_on_zuco

import synsurp
from synsurp.models.devices import choose_device
from synsurp.models.folders import SHIPPED, training_summary
from synsurp.models.storage import load_model
from synsurp.scoring.evaluation import evaluate
from synsurp.search.settings import Beam
from synsurp.tables.writing import write_table


def main(device: str = "auto") -> None:
    """Perplexity and F1 on the test trees, and predictive power on ZuCo, at word beam 10."""
    test, words = corpus("bpe"), gaze_durations().words
    rows, scored = [], {}
    for name in ("cag", "rnng", "rnng-lc"):
        started = time.process_time()
        scored[name] = synsurp.score(words, name, device=device)
        print(f"{name} scored ZuCo in {time.process_time() - started:.0f} s of processor time")
        model = load_model(name, choose_device(device))
        record = training_summary(SHIPPED / name)
        row = {"model": name, "parameters": model.size, "epochs": record["settings"]["epochs"]}
        row |= {key: record[key] for key in ("best_epoch", "development_loss")}
        rows.append(row | evaluate(model, test, "test", Beam(), 1000))
    table = pd.DataFrame(rows).merge(power_on_zuco(scored, "model"))
    write_table(table, PUBLISHED / "models.csv")
    print(table.T.to_string(header=False))


if __name__ == "__main__":
    typer.run(main)
