"""The typed form of a study file: the one source of its checks and of its reference page."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from synsurp.backbone.settings import BackboneSettings
from synsurp.contrasts.settings import ItemLayout
from synsurp.corpora.corpus_settings import FrequencyColumns, ReadingCorpus, ReadySurprisal
from synsurp.corpora.treebank_settings import Treebank
from synsurp.models.architectures import ARCHITECTURES, Architecture
from synsurp.models.folders import find_model, stored_architecture
from synsurp.search.settings import Beam, Caps
from synsurp.settings import Settings
from synsurp.silver.settings import Silver
from synsurp.simulation.settings import Simulation
from synsurp.stats.settings import Analysis, FillerAnalysis
from synsurp.text.pieces import PieceSettings
from synsurp.training.settings import TrainingSettings

_RESERVED = {"published", "baseline", "human", "no-surprisal", "unigram"}


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice")
    return values


def _free(name: str) -> str:
    if name in _RESERVED:
        raise ValueError(f"the name {name} is reserved")
    return name


AnyName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
Name = Annotated[AnyName, AfterValidator(_free)]
Names = Annotated[tuple[Name, ...], AfterValidator(_distinct)]
Width = Annotated[int, Field(ge=1, le=100_000)]
Widths = Annotated[tuple[Width, ...], Field(min_length=1), AfterValidator(_distinct)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Seeds = Annotated[tuple[Seed, ...], Field(min_length=1), AfterValidator(_distinct)]


class Model(Settings):
    """A row of `models`. It is trained here, unless it has `load`, `huggingface` or `ready`."""

    like: str | None = None
    """The architecture to start from. By default, the one with the row's own name."""
    architecture: dict[str, Any] = {}
    """Changes to that architecture."""
    training: dict[str, Any] = {}
    """Changes to the study's `training`."""
    seeds: Seeds | None = None
    """In place of the study's `seeds`."""
    backbone: BackboneSettings | None = None
    load: str | None = None
    """A shipped model's name, or a model folder, in which `{seed}` stands for each seed. Without
    that, it has the one seed 0."""
    huggingface: str | None = None
    """The name or folder of a causal language model. It has the one seed 0."""
    leading_space: bool = False
    """For `huggingface`: put a space before the first word, as the SAP Benchmark does."""
    ready: ReadySurprisal | None = None

    @field_validator("backbone", mode="before")
    @classmethod
    def _name_alone(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @property
    def is_trained(self) -> bool:
        return not (self.load or self.huggingface or self.ready)

    @property
    def is_ours(self) -> bool:
        """Whether it is a model folder, trained here or not."""
        return self.is_trained or bool(self.load)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        trained = self.like or self.architecture or self.training or self.backbone
        if sum(map(bool, [trained, self.load, self.huggingface, self.ready])) > 1:
            raise ValueError(
                "a model is trained, loaded, huggingface or ready, and only one of these"
            )
        return self


class Search(Settings):
    """The search that goes with each word beam. The fast track is 1% of the action beam."""

    least_action_beam: Width = 100
    """The action beam is never narrower."""
    action_beam_factor: int = Field(2, ge=1, le=10)
    """Otherwise it is this many times the word beam."""
    caps: Caps = Caps()

    def beam(self, word_beam: int) -> Beam:
        action_beam = max(self.least_action_beam, self.action_beam_factor * word_beam)
        return Beam.of(word_beam, action_beam, caps=self.caps)


class Study1(Settings):
    """Which model best predicts reading times. Leave the section out to skip the study."""

    corpora: Names = Field(min_length=1)
    """Names from `corpora`, each analysed by itself."""
    models: Names | None = Field(None, min_length=1)
    """Names from `models`. By default, all."""
    word_beam: Width = 10
    """For syntactic models."""
    analyses: dict[AnyName, dict[str, Any]] = {}
    """By name, changes to `regression`, and perhaps a list of the `corpora` to run them on.
    `published` starts from `rules: paper`. By default, `regression` is run as it is."""
    regression: Analysis = Analysis()

    def analysis(self, name: str) -> Analysis:
        values = self.regression.model_dump() | ({"rules": "paper"} if name == "published" else {})
        changes = {
            key: each for key, each in self.analyses.get(name, {}).items() if key != "corpora"
        }
        return Analysis.checked(values | changes, f"study1.analyses.{name}")

    def runs(self) -> list[tuple[str, str]]:
        """Each corpus with each of its analyses."""
        analyses = self.analyses or {self.regression.usual_name: {}}
        return [
            (corpus, name)
            for corpus in self.corpora
            for name, changes in analyses.items()
            if corpus in changes.get("corpora", self.corpora)
        ]


class Study2(Settings):
    """Garden-path effects across beam widths. Leave the section out to skip the study."""

    model: Name | Names = "rnng-lc"
    """The syntactic model whose beam is swept, or a list of them."""
    references: Names = ()
    """Models without search, drawn as reference lines."""
    word_beams: Widths = (1, 2, 3, 4, 5, 10, 25, 50, 100, 250, 500, 1000)
    """The sweep. Parses are forced at the widest."""
    items: Path = Path("$DATA/sap/items/ClassicGP.csv")
    """The garden-path sentences."""
    dataset: Name = "sap"
    """Their name in results. Forced parses add `-forced`."""
    fillers: Name
    """The name in `corpora` that converts surprisal to time."""
    frequency: tuple[Path, ...] = ()
    """In place of the study's `frequency`. Fillers use it too, even with a `freq` column."""
    human_times: Path | None = None
    """Reading times of the items, in the layout of SAP's ClassicGardenPathSet.csv."""
    human_effects: dict[str, float] = {}
    """Without those, published effects in ms by construction."""
    regression: FillerAnalysis = FillerAnalysis()

    @property
    def swept(self) -> tuple[str, ...]:
        return (self.model,) if isinstance(self.model, str) else self.model


class Suites(Settings):
    """Factorial experiments, as `synsurp contrast` takes them. Leave the section out for none."""

    paths: tuple[Path, ...] = Field(min_length=1)
    """Tables of items, SyntaxGym suites, or folders of those suites."""
    models: Names | None = Field(None, min_length=1)
    """Names from `models`. By default, all that can score."""
    word_beams: Widths = (10,)
    """For syntactic models."""
    layout: ItemLayout = ItemLayout()


class Config(Settings):
    """A path may start with `$DATA`, the data folder, or with `$SIMULATED`."""

    study: Name
    """Results go to `results/<study>/`."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`cuda` also asks a cluster for GPUs. Changing it reruns nothing."""
    seeds: Seeds = (1, 2, 3)
    """One model is trained for each."""
    frequency: tuple[Path, ...] = (Path("$DATA/frequency/wikitext2.tsv"),)
    """Word counts: lines of word and count, or tables with a header."""
    prepared_treebank: Path | None = None
    """The folder `treebank` of the study that trained the `load` models, to evaluate them on."""
    test_sentences: int = Field(1000, ge=1)
    """The most test trees that perplexity and F1 are measured on."""
    frequency_columns: FrequencyColumns = FrequencyColumns()
    simulation: Simulation | None = None
    treebank: Treebank | None = None
    silver: Silver | None = None
    pieces: PieceSettings = PieceSettings()
    training: TrainingSettings = TrainingSettings()
    models: dict[Name, Model] = Field(min_length=1)
    corpora: dict[Name, ReadingCorpus] = {}
    search: Search = Search()
    study1: Study1 | None = None
    study2: Study2 | None = None
    suites: Suites | None = None

    def architecture_of(self, name: str) -> Architecture:
        model = self.models[name]
        if model.load:
            return stored_architecture(self.folder_of(name, self.seeds_of(name)[0]))
        if (like := model.like or name) not in ARCHITECTURES:
            raise ValueError(f"models.{name}.like: give one of {', '.join(ARCHITECTURES)}")
        values = ARCHITECTURES[like].model_dump() | model.architecture
        return Architecture.checked(values, f"models.{name}.architecture")

    def training_of(self, name: str) -> TrainingSettings:
        values = self.training.model_dump() | self.models[name].training
        return TrainingSettings.checked(values, f"models.{name}.training")

    def seeds_of(self, name: str) -> tuple[int, ...]:
        model = self.models[name]
        is_one = model.huggingface or (model.load and "{seed}" not in model.load)
        return (0,) if is_one else model.seeds or self.seeds

    def folder_of(self, name: str, seed: int) -> Path:
        """Of a model that is loaded."""
        return find_model(str(self.models[name].load).replace("{seed}", str(seed)))

    def analysis_of(self, corpus: str, name: str) -> Analysis:
        assert self.study1 is not None
        own = self.corpora[corpus]
        analysis = self.study1.analysis(name).with_covariates(own.covariates).model_dump()
        changes = {"log_time": False} if own.signed else {}
        return Analysis.checked(analysis | changes, f"corpora.{corpus}.covariates")

    @property
    def scorers(self) -> list[str]:
        """The models that can score any text."""
        return [name for name, model in self.models.items() if not model.ready]

    def searches(self, name: str) -> bool:
        return self.models[name].is_ours and self.architecture_of(name).system != "words"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, model in self.models.items():
            for seed in self.seeds_of(name) if model.load else ():
                self.folder_of(name, seed)
            if model.is_trained:
                if self.architecture_of(name).system == "words" and model.backbone:
                    raise ValueError(f"models.{name}.backbone: it needs a model with parses")
                self.training_of(name)
                if self.treebank is None:
                    raise ValueError(f"treebank: needed to train {name}")
        if self.silver and self.treebank is None:
            raise ValueError("treebank: needed to train the parser of `silver`")
        if one := self.study1:
            _known("study1.corpora", one.corpora, self.corpora)
            for name, changes in one.analyses.items():
                _known(f"study1.analyses.{name}.corpora", changes.get("corpora", ()), one.corpora)
            for corpus, name in one.runs():
                self.analysis_of(corpus, name)
            _known("study1.models", one.models or (), self.models)
            if any(self.models[name].ready for name in one.models or self.models):
                tables = [name for name, each in self.corpora.items() if each.layout == "table"]
                _known("study1.corpora, for ready surprisal", one.corpora, tables)
        if self.suites:
            _known("suites.models", self.suites.models or (), self.scorers)
            if "suites" in self.corpora:
                raise ValueError("corpora.suites: that is the name of the suites in results")
        if two := self.study2:
            _known("study2.fillers", [two.fillers], self.corpora)
            _known("study2.model", two.swept, filter(self.searches, self.scorers))
            unsearched = [name for name in self.scorers if not self.searches(name)]
            _known("study2.references", two.references, unsearched)
            if {two.dataset, f"{two.dataset}-forced"} & set(self.corpora):
                raise ValueError(f"study2.dataset: a corpus is called {two.dataset} too")
        return self


def _known(key: str, names: Iterable[str], options: Iterable[str]) -> None:
    options = list(options)
    if unknown := [name for name in names if name not in options]:
        raise ValueError(f"{key}: {unknown[0]} is not one of [{', '.join(options)}]")
