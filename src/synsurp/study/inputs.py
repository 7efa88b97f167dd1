"""Where a study's data is, and what a job that reads it has to wait for."""

from hashlib import sha256
from pathlib import Path

from synsurp.corpora.corpus_settings import ReadingCorpus
from synsurp.corpora.sources import data_folder, read_sources
from synsurp.corpora.treebank_settings import SPLITS, Treebank
from synsurp.errors import InputError
from synsurp.files import sha256_of
from synsurp.study.config import Config

_MADE_HERE = ("retrieved", "simulated")
_WHERE_TO_GET = {
    "Fillers.csv": "Download it as github.com/caplabnyu/sapbenchmark describes",
    "ClassicGardenPathSet.csv": "Download it as github.com/caplabnyu/sapbenchmark describes",
    "gd_analysis.csv.gz": "Download it from github.com/osekilab/CAG-EyeTrack",
    "zuco-mat": "Download ZuCo 1.0's results*_SR.mat and results*_NR.mat from osf.io/q3zws",
}


class Inputs:
    def __init__(self, config: Config, results: Path, listing: Path) -> None:
        self.config, self.results, self.listing = config, results, listing
        self.sources = read_sources(listing)
        one, two = config.study1, config.study2
        self.filler_frequency = (two.frequency or config.frequency) if two else ()
        self.human_times = (two.human_times,) if two and two.human_times else ()
        paths: list[Path] = []
        for name in one.corpora if one else ():
            paths += [config.corpora[name].path, *self.frequency_for(name)]
        if two:
            fillers = config.corpora[two.fillers].path
            paths += [fillers, two.items, *self.filler_frequency, *self.human_times]
        paths += config.suites.paths if config.suites else ()
        if silver := config.silver:
            paths += [*silver.text, *silver.unseen]
        paths += filter(None, [config.prepared_treebank])
        self.treebank_paths, missing = self._treebank_paths() if config.treebank else ([], [])
        self.everything = paths = self.treebank_paths + paths
        self.missing = missing + self._missing(*paths)  # what to say of each absent file

    def locate(self, path: Path) -> Path:
        roots = {"$DATA": data_folder(), "$SIMULATED": self.results / "simulated"}
        root = roots.get(path.parts[0]) if path.parts else None
        return path.expanduser() if root is None else root.joinpath(*path.parts[1:])

    def wait_for(self, *paths: Path) -> list[str]:
        """The files to depend on. A listed file stands behind its group's record of retrieval."""
        needed: list[str] = []
        for path in paths:
            if self._listed(path):
                needed.append(f"{self.results}/retrieved/{path.parts[1]}.csv")
            else:
                needed += self.files_in(path)
        return list(dict.fromkeys(needed))

    def files_in(self, *paths: Path) -> list[str]:
        """Each file, or those of a folder by name, even before they are retrieved or simulated."""
        files: list[Path] = []
        for path in paths:
            here = self.locate(path)
            if listed := self._listed(path):
                files += [data_folder() / name for name in listed]
            elif path.parts[:1] == ("$SIMULATED",) or here.is_file():
                files.append(here)
            else:
                files += sorted(file for file in here.rglob("[!.]*") if file.is_file())
        return list(map(str, files))

    def is_made_here(self, file: str) -> bool:
        return any(Path(file).is_relative_to(self.results / each) for each in _MADE_HERE)

    def content_of(self, *paths: Path) -> str:
        """A digest of the user's own files. Rules retrieve or make the others."""
        own = [file for file in self.wait_for(*paths) if not self.is_made_here(file)]
        return sha256("".join(map(sha256_of, map(Path, own))).encode()).hexdigest()

    def if_local(self, name: Path) -> list[Path]:
        """The folder that a Hugging Face model's name stands for, unless it is on the hub."""
        return [name] if name.parts[:1] == ("$SIMULATED",) or self.locate(name).is_dir() else []

    def _listed(self, path: Path) -> list[str]:
        if path.parts[:1] != ("$DATA",):
            return []
        start = "/".join(path.parts[1:]) + "/"
        return sorted(each.name for each in self.sources if f"{each.name}/".startswith(start))

    def group_state(self, group: str) -> list[tuple[str, str, bool]]:
        """What retrieval depends on. Absent and intact files look alike: both end up intact."""
        members = [source for source in self.sources if source.name.startswith(f"{group}/")]
        return [(each.name, each.sha256, each.is_altered(data_folder())) for each in members]

    def corpus(self, name: str) -> ReadingCorpus:
        corpus = self.config.corpora[name]
        return corpus.model_copy(update={"path": self.locate(corpus.path)})

    def treebank(self) -> Treebank:
        """With real paths, and `open` as the files that the list of sources names."""
        treebank = self._listed_treebank()
        files = {name: tuple(map(self.locate, getattr(treebank, name))) for name in SPLITS}
        return treebank.model_copy(update=files | {"path": self.locate(treebank.path)})

    def frequency_for(self, corpus: str) -> tuple[Path, ...]:
        return () if self.config.corpora[corpus].columns.freq else self.config.frequency

    def _listed_treebank(self) -> Treebank:
        treebank = self.config.treebank
        assert treebank is not None
        if treebank.layout != "open":
            return treebank
        prefixes = tuple(f"treebank/{source}/" for source in treebank.sources)
        chosen = [source for source in self.sources if source.name.startswith(prefixes)]
        files = {
            split: tuple(Path("$DATA", source.name) for source in chosen if source.split == split)
            for split in SPLITS
        }
        return treebank.model_copy(update=files | {"layout": "files"})

    def _treebank_paths(self) -> tuple[list[Path], list[str]]:
        """The treebank's files, or what to say if they cannot be told."""
        listed = self._listed_treebank()
        if listed.layout == "files":
            return [*listed.train, *listed.dev, *listed.test], []
        try:
            splits = self.treebank().parts().values()
        except InputError as error:
            return [], [str(error)]
        return [file for parts in splits for part in parts for file in part.files], []

    def _missing(self, *paths: Path) -> list[str]:
        return [
            f"{self.locate(path)} is missing"
            + (f". {advice}, and put it there" if (advice := _WHERE_TO_GET.get(path.name)) else "")
            for path in dict.fromkeys(paths)
            if not self.wait_for(path)
        ]
