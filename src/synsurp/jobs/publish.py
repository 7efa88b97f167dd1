import shutil
from pathlib import Path

from synsurp.files import replacing


def run(files: list[Path], results: Path) -> None:
    """Copy a study's summary tables and figures to results/published/."""
    with replacing(results.parent / "published" / results.name) as scratch:
        for path in files:
            target = scratch / path.relative_to(results)
            target.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if path.is_dir() else shutil.copy)(path, target)
