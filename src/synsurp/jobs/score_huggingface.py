from pathlib import Path
from typing import Any

from synsurp.corpora.words import Stimuli
from synsurp.models.devices import claim_device
from synsurp.pretrained.loading import open_pretrained
from synsurp.scoring.huggingface import word_table
from synsurp.tables.writing import write_table


def run(
    name: str,
    revision: str,
    leading_space: bool,
    words: Path,
    device: str,
    record: dict[str, Any],
    output: Path,
) -> None:
    """Score one dataset with a Hugging Face model."""
    stimuli = Stimuli.load(words)
    with claim_device(device) as where:
        pretrained = open_pretrained(name, where, revision)
        table = stimuli.join(word_table(pretrained, stimuli, leading_space))
    settings = {"revision": pretrained.revision, "leading_space": leading_space}
    write_table(table, output, record | {"huggingface": name, **settings})
