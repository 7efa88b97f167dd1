"""The workflow that comes with the package."""

import shutil
from pathlib import Path

from synsurp.corpora.sources import template_folder
from synsurp.errors import InputError

_PARTS = ("Snakefile", "config.yaml", "workflow")


def copy_workflow(folder: Path) -> None:
    if taken := [folder / part for part in (*_PARTS, "profiles") if (folder / part).exists()]:
        raise InputError(f"{taken[0]} exists already; nothing was written")
    folder.mkdir(parents=True, exist_ok=True)
    for part in _PARTS:
        source = template_folder() / part
        (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / part)
    # Snakemake looks for the default profile beside the Snakefile.
    (folder / "profiles").symlink_to(Path("workflow", "profiles"))
