"""The list of third-party files, and retrieving them."""

import csv
import os
from pathlib import Path
from typing import Any, NamedTuple

from synsurp.errors import InputError
from synsurp.files import sha256_of

_RETRIES = 3  # after a dropped connection, or a reply of 429 or 5xx


class ListedFile(NamedTuple):
    name: str  # its path under the data folder
    url: str
    sha256: str
    split: str

    def is_altered(self, folder: Path) -> bool:
        path = folder / self.name
        return path.exists() and sha256_of(path) != self.sha256


def data_folder() -> Path:
    return Path(os.environ.get("SYNSURP_DATA", "resources"))


def template_folder() -> Path:
    """Where the workflow is: inside a wheel, or the checkout that was installed."""
    package = Path(__file__).parents[1]
    return package / "template" if (package / "template").is_dir() else package.parents[1]


def listing_of_sources() -> Path:
    """The list of the workflow in the current folder, or else the package's."""
    own = Path("workflow", "sources.tsv")
    return own if own.exists() else template_folder() / own


def read_sources(listing: Path, prefixes: tuple[str, ...] = ("",)) -> list[ListedFile]:
    with listing.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        sources = [ListedFile(*(row[column] for column in ListedFile._fields)) for row in rows]
    return [source for source in sources if source.name.startswith(prefixes)]


def retrieve(source: ListedFile, folder: Path) -> Path:
    """Download the file unless it is there. One with the wrong hash is reported and left alone."""
    import pooch

    def download(url: str, target: str, files: Any) -> None:
        try:
            pooch.HTTPDownloader(progressbar=True)(url, target, files)
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", 500)
            if status != 429 and status < 500:
                raise OSError(str(error)) from None  # pooch would try again, in vain
            raise

    path = folder / source.name
    if source.is_altered(folder):
        raise InputError(
            f"{path}: its SHA-256 is not {source.sha256}. Delete it to have it retrieved again"
        )
    if not path.exists():
        try:
            files = pooch.create(
                path.parent,
                base_url="",
                registry={path.name: f"sha256:{source.sha256}"},
                urls={path.name: source.url},
                retry_if_failed=_RETRIES,
            )
            files.fetch(path.name, downloader=download)
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot retrieve {source.name}. Download {source.url} and save it as {path}. "
                f"The cause: {error}"
            ) from None
    return path
