from pathlib import Path

import pandas as pd

from synsurp.corpora.sources import data_folder, read_sources, retrieve
from synsurp.files import replacing


def run(listing: Path, group: str, output: Path) -> None:
    """Retrieve and check one group of listed files, and record their hashes."""
    sources = read_sources(listing, (f"{group}/",))
    rows = [(retrieve(source, data_folder()), source.sha256) for source in sources]
    with replacing(output) as scratch:
        pd.DataFrame(rows, columns=["file", "sha256"]).to_csv(scratch, index=False)
