"""The workflow that comes with the package."""

import shutil
from pathlib import Path

from synsurp.errors import InputError

_PARTS = ("Snakefile", "config.yaml", "workflow")


def template_folder() -> Path:
    """Inside a wheel, or the checkout that the package was installed from."""
    package = Path(__file__).parents[1]
    return package / "template" if (package / "template").is_dir() else package.parents[1]


def listing_of_sources() -> Path:
    """The list of the workflow in the current folder, or else the package's."""
    own = Path("workflow", "sources.tsv")
    return own if own.exists() else template_folder() / own


def copy_workflow(folder: Path) -> None:
    if taken := [folder / part for part in (*_PARTS, "profiles") if (folder / part).exists()]:
        raise InputError(f"{taken[0]} exists already; nothing was written")
    folder.mkdir(parents=True, exist_ok=True)
    for part in _PARTS:
        source = template_folder() / part
        (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / part)
    # Snakemake looks for the default profile beside the Snakefile.
    (folder / "profiles").symlink_to(Path("workflow", "profiles"))
