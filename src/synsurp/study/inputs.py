"""Where a study's data is, and what a job that reads it has to wait for."""

from pathlib import Path

from synsurp.corpora.corpus_settings import ReadingCorpus
from synsurp.corpora.sources import data_folder, read_sources
from synsurp.corpora.treebank_settings import SPLITS, Treebank
from synsurp.errors import InputError
from synsurp.study.config import Config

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
        self.treebank_files, missing = self._treebank_files() if config.treebank else ([], [])
        self.everything = list(dict.fromkeys(self.treebank_files + self.wait_for(*paths)))
        self.missing = missing + self._missing(*paths)  # what to say of each absent file

    def locate(self, path: Path) -> Path:
        roots = {"$DATA": data_folder(), "$SIMULATED": self.results / "simulated"}
        root = roots.get(path.parts[0]) if path.parts else None
        return path.expanduser() if root is None else root.joinpath(*path.parts[1:])

    def wait_for(self, *paths: Path) -> list[str]:
        """The files to depend on. A listed file stands behind its group's record of retrieval."""
        needed = []
        for path in paths:
            name, here = "/".join(path.parts[1:]), self.locate(path)
            listed = any(f"{each.name}/".startswith(f"{name}/") for each in self.sources)
            if path.parts[:1] == ("$DATA",) and listed:
                needed.append(self.results / "retrieved" / f"{path.parts[1]}.csv")
            elif path.parts[:1] == ("$SIMULATED",) or here.is_file():
                needed.append(here)
            else:
                needed += sorted(file for file in here.rglob("[!.]*") if file.is_file())
        return list(dict.fromkeys(map(str, needed)))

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

    def _treebank_files(self) -> tuple[list[str], list[str]]:
        """The files to depend on, and what to say of those that are absent."""
        listed = self._listed_treebank()
        if listed.layout == "files":
            paths = *listed.train, *listed.dev, *listed.test
            return self.wait_for(*paths), self._missing(*paths)
        try:
            splits = self.treebank().parts().values()
        except InputError as error:
            return [], [str(error)]
        return [str(file) for parts in splits for part in parts for file in part.files], []

    def _missing(self, *paths: Path) -> list[str]:
        return [
            f"{self.locate(path)} is missing"
            + (f". {advice}, and put it there" if (advice := _WHERE_TO_GET.get(path.name)) else "")
            for path in dict.fromkeys(paths)
            if not self.wait_for(path)
        ]
