from pathlib import Path
from typing import Any

import pandas as pd

from synsurp.corpora.words import KEY, Stimuli
from synsurp.models.devices import claim_device
from synsurp.models.folders import weights_digest
from synsurp.models.storage import load_model
from synsurp.scoring.trained import Scored
from synsurp.search.constraints import force_garden_path
from synsurp.search.settings import Beam
from synsurp.tables.writing import write_table

KEPT_PARSES = 3


def run(
    model: Path,
    words: Path,
    items: list[Path],
    forced: bool,
    beam: Beam,
    device: str,
    record: dict[str, Any],
    output: Path,
) -> None:
    """Score one dataset with one trained model. Garden-path items also keep their best parses."""
    stimuli, constraints = Stimuli.load(words), None
    if forced:
        rows = pd.read_parquet(items[0]).set_index("sentence_id").loc[stimuli.starts["sentence_id"]]
        constraints = [
            force_garden_path(row.construction, row.verb, row.disambiguating)
            if row.verb >= 0
            else None
            for row in rows.itertuples()
        ]
    with claim_device(device) as where:
        parses = KEPT_PARSES if items else 1
        scored = Scored.of(load_model(model, where), stimuli, beam, parses, constraints)
    table = stimuli.join(scored.word_table())
    if items and "best_parse" in table:
        kept = scored.parse_table(at_each_word=True).groupby(KEY)
        table = table.join(
            kept.agg(kept_parses=("parse", list), shares=("probability", list)), on=KEY
        )
    write_table(table, output, record | scored.settings(beam) | {"weights": weights_digest(model)})
