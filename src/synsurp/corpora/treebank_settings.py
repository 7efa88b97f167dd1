"""Where a treebank is, and which files make each split."""

import re
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from synsurp.errors import InputError
from synsurp.settings import Settings
from synsurp.syntax.cleaning import Cleaning
from synsurp.text.tokens import Convention

SPLITS = ("train", "dev", "test")

# BLLIP-LG (Hu et al. 2020): per year, the sections of each split.
_BLLIP_SECTIONS = {
    "1987": {"train": range(3, 128), "dev": [1], "test": [2]},
    "1988": {"train": range(3, 109), "dev": [1], "test": [2]},
    "1989": {"train": range(12, 42), "dev": [10], "test": [11]},
}
_BLLIP_SENTENCES = {"train": None, "dev": 500, "test": 1000}
_PARSED_NAMES = {"train": "train", "dev": "valid|dev", "test": "test"}


class Part(NamedTuple):
    files: list[Path]
    most: int | None = None  # only so many trees, from the start


class Treebank(Settings):
    """The trees that models learn from."""

    layout: Literal["open", "files", "bllip"]
    """`open` is retrieved; `files` are your own; `bllip` is raw or re-parsed."""
    sources: tuple[Literal["masc", "gum", "dickens", "craft"], ...] = ("masc", "gum", "dickens")
    """For `open`: the corpora to use."""
    train: tuple[Path, ...] = ()
    """For `files`: bracketed trees with part-of-speech tags."""
    dev: tuple[Path, ...] = ()
    """For `files`: development trees. Without any, every 20th training tree is held out."""
    test: tuple[Path, ...] = ()
    """For `files`: test trees. Without any, the development trees serve."""
    path: Path = Path("$DATA/bllip")
    """For `bllip`: its folder."""
    max_tokens: int = Field(500, ge=1, le=1000)
    """Longer sentences are skipped and counted."""
    cleaning: Cleaning = Cleaning()
    convention: Convention = Convention()

    @model_validator(mode="after")
    def _has_files(self) -> Self:
        if (self.layout == "files") != bool(self.train):
            raise ValueError("layout `files` needs `train`, and no other layout takes it")
        return self

    def parts(self) -> dict[str, list[Part]]:
        """The files of each split, once paths are resolved and `open` has become `files`."""
        if self.layout == "bllip":
            return _bllip_parts(self.path)
        return {name: [Part(list(f))] if (f := getattr(self, name)) else [] for name in SPLITS}


def _bllip_parts(folder: Path) -> dict[str, list[Part]]:
    """The BLLIP-LG split of the LDC's release, or the three files of the re-parsed form."""
    if any((folder / year).is_dir() for year in _BLLIP_SECTIONS):
        parts: dict[str, list[Part]] = {split: [] for split in SPLITS}
        for year, splits in _BLLIP_SECTIONS.items():
            sections = {path.name.lower(): path for path in (folder / year).glob("*")}
            for split, numbers in splits.items():
                for name in (f"w{year[-1]}_{number:03}" for number in numbers):
                    files = sorted(sections[name].glob("[!.]*")) if name in sections else []
                    if not files:
                        raise InputError(f"{folder / year / name}: this BLLIP section is missing")
                    parts[split].append(Part(files, _BLLIP_SENTENCES[split]))
        return parts
    parts = {}
    for split, names in _PARSED_NAMES.items():
        named = re.compile(rf"(?i)(?<![a-z])({names})(?![a-z])")
        files = [path for path in sorted(folder.glob("[!.]*")) if named.search(path.name)]
        if len(files) != 1:
            raise InputError(
                f"{folder}: expected one BLLIP file named for the {split} split, and found "
                f"{len(files)}. BLLIP is licensed: get LDC2000T43 from the Linguistic Data "
                f"Consortium. Put its folders 1987, 1988 and 1989 in {folder}, or the re-parsed "
                "train.txt, valid.txt and test.txt"
            )
        parts[split] = [Part(files)]
    return parts
