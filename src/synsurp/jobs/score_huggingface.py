from pathlib import Path
from typing import Any

from synsurp.corpora.stimuli import read_stimuli
from synsurp.models.devices import claim_device
from synsurp.scoring.huggingface import CausalModel
from synsurp.tables.writing import write_table


def run(
    name: str, leading_space: bool, words: Path, device: str, record: dict[str, Any], output: Path
) -> None:
    """Score one dataset with a Hugging Face model."""
    with claim_device(device) as where:
        table = CausalModel(name, where, leading_space).word_table(read_stimuli(words))
    write_table(table, output, record | {"huggingface": name, "leading_space": leading_space})
