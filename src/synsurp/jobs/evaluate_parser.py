from pathlib import Path

import pandas as pd

from synsurp.corpora.treebank_settings import Treebank
from synsurp.corpora.treebanks import TreeReader
from synsurp.models.devices import claim_device
from synsurp.silver.parser_storage import load_parser
from synsurp.silver.parser_training import accuracy
from synsurp.tables.writing import write_table


def run(parser: Path, treebank: Treebank, device: str, note: str, output: Path) -> None:
    """The parser's F1 and tagging accuracy on the development and test splits."""
    splits = TreeReader(treebank, tagged=True).splits()
    with claim_device(device) as where:
        opened = load_parser(parser, where)
        rows = [{"split": name} | accuracy(opened, list(splits[name])) for name in ("dev", "test")]
    write_table(pd.DataFrame(rows).assign(note=note), output)
