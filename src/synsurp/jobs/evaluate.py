from pathlib import Path

import pandas as pd

from synsurp.errors import InputError
from synsurp.models.devices import claim_device
from synsurp.models.folders import training_summary
from synsurp.models.language_model import LanguageModel
from synsurp.models.storage import load_model
from synsurp.scoring.evaluation import evaluate
from synsurp.search.settings import Beam
from synsurp.tables.writing import write_table
from synsurp.training.batching import Batches, loss_per_piece
from synsurp.training.prepared import PreparedTreebank

_TREES_AT_ONCE = 64


def run(
    model: Path,
    name: str,
    seed: int,
    corpus: Path,
    beam: Beam,
    most: int,
    device: str,
    output: Path,
) -> None:
    """One row of the table of sizes and perplexities."""
    trees, record = PreparedTreebank(corpus), training_summary(model)
    with claim_device(device) as where:
        opened = load_model(model, where)
        loss = record["development_loss"]  # of a model on a backbone, whose pieces are its own
        if isinstance(opened, LanguageModel):
            if not opened.vocabulary.equals(trees.vocabulary):
                raise InputError(f"{model} was not trained on {corpus}: their vocabularies differ")
            loss = loss_per_piece(Batches(opened, trees.split("dev"), _TREES_AT_ONCE))
        scores = evaluate(opened, trees, "test", beam, most)
    row = {
        "model": name,
        "seed": seed,
        "parameters": opened.size,
        "skipped_trees": record["skipped_trees"],
        "best_epoch": record["best_epoch"],
        "development_loss": loss,
        "development_loss_in_training": record["development_loss"],
        "bracket_f1": None,
    }
    write_table(pd.DataFrame([row | scores | {"note": record.get("note", "")}]), output)
