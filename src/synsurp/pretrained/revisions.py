"""What a Hugging Face name stands for at present."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from synsurp.files import sha256_of


@cache
def hub_revision(name: str, wanted: str = "") -> str:
    """The commit of a branch or tag, by default the latest; offline, the cached one; or empty."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json", revision=wanted or None)).parent.name
    except (OSError, ValueError):
        return ""


def folder_revision(folder: Path) -> str:
    """A digest of the files that loading a model can read."""
    files = sorted(path for path in folder.glob("[!.]*") if path.is_file())
    return "sha256:" + sha256("".join(map(sha256_of, files)).encode()).hexdigest()


def revision_of(name: str, wanted: str = "") -> str:
    return folder_revision(Path(name)) if Path(name).is_dir() else hub_revision(name, wanted)
