import platform
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from synsurp.files import replacing, sha256_of
from synsurp.stats import lme4
from synsurp.tables.writing import write_table


def run(config: dict[str, Any], data: list[Path], output: Path) -> None:
    """Record the resolved config, the software's versions and the data's hashes."""
    versions = {"python": platform.python_version(), **lme4.versions()}
    versions |= sorted((each.name.lower(), each.version) for each in distributions())
    hashes = []
    for path in data:
        if path.parent == output.parent / "retrieved":
            hashes += pd.read_csv(path).to_numpy().tolist()
        else:
            files = sorted(path.iterdir()) if path.is_dir() else [path]
            hashes += [[str(file), sha256_of(file)] for file in files]
    with replacing(output) as scratch:
        write_table(pd.DataFrame(hashes, columns=["file", "sha256"]), scratch / "data.csv")
        packages = pd.DataFrame(versions.items(), columns=["package", "version"])
        write_table(packages, scratch / "versions.csv")
        resolved = yaml.safe_dump(config, sort_keys=False, default_flow_style=None)
        (scratch / "config.yaml").write_text(resolved)
