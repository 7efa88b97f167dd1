from pathlib import Path

import pandas as pd

from synsurp.models.devices import claim_device
from synsurp.models.storage import load_model, training_summary
from synsurp.scoring.evaluation import evaluate
from synsurp.search.settings import Beam
from synsurp.tables.writing import write_table
from synsurp.training.corpus import Corpus


def run(
    model: Path, name: str, corpus: Path, beam: Beam, most: int, device: str, output: Path
) -> None:
    """One row of the table of sizes and perplexities."""
    with claim_device(device) as where:
        opened = load_model(model, where)
        scores = evaluate(opened, Corpus(corpus).split("test"), beam, most)
    record = training_summary(model)
    row = {
        "model": name,
        "seed": record["seed"],
        "parameters": opened.size,
        "skipped_trees": record["skipped_trees"],
        "best_epoch": record["best_epoch"],
        "development_loss": record["development_loss"],
        "bracket_f1": None,
    }
    write_table(pd.DataFrame([row | scores | {"note": record["note"]}]), output)
