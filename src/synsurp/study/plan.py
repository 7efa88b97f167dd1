"""The files that a study consists of. The Snakefile's rules connect them."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from synsurp.silver.settings import DEVELOPMENT
from synsurp.stats.settings import ANALYSIS_TABLES
from synsurp.study.config import Config, Model
from synsurp.study.inputs import Inputs

STUDY2_TABLES = ("gpe", "gpe_items", "gpe_differences", "filler_fit", "parses")
SUITE_TABLES = ("regions", "contrasts", "predictions", "predictions_by_seed")
# The one table that each figure is drawn from.
FIGURES = {
    "ppp": "ppp",
    "ppp_by_length": "ppp",
    "nested": "nested",
    "curve": "curve",
    "gpe": "gpe",
    "gpe_differences": "gpe_differences",
    "accuracy": "predictions",
    "filler_fit": "filler_fit",
}


class Plan:
    def __init__(self, values: dict[str, Any], source: object, listing: Path) -> None:
        self.config = config = Config.checked(values, source)
        self.results = Path("results", config.study)
        self.inputs = Inputs(config, self.results, listing)
        self.trained = [name for name, model in config.models.items() if model.is_trained]
        loaded = [name for name, model in config.models.items() if model.load]
        self.evaluated = self.trained + (loaded if config.prepared_treebank else [])
        self.suite_models = (config.suites and config.suites.models) or config.scorers
        self.tables = [
            *(["models"] if self.evaluated else []),
            *(["parser", "silver"] if config.silver and self.trained else []),
            *(ANALYSIS_TABLES if config.study1 else []),
            *(STUDY2_TABLES if config.study2 else []),
            *(SUITE_TABLES if config.suites else []),
            *(["recovery"] if self.planted_corpus("gaze.csv") else []),
        ]
        self.figures = [name for name, table in FIGURES.items() if table in self.tables]

    def resolved(self) -> dict[str, Any]:
        """The config with every default written out. It is a study file in its own right."""
        values = self.config.model_dump(mode="json", exclude={"device"})
        for name in self.trained:
            values["models"][name]["architecture"] = self.config.architecture_of(name).model_dump()
        return values

    def note(self, corpus: str | None = None) -> str:
        """The words that mark results which do not rest on the real thing."""
        stand_in = self.config.corpora[corpus].stand_in if corpus in self.config.corpora else ""
        return "; ".join(filter(None, ["simulated" if self.config.simulation else "", stand_in]))

    def planted_corpus(self, file: str) -> str | None:
        """The corpus that reads one of the simulated files, if a study uses it."""
        one, two = self.config.study1, self.config.study2
        used = [*(one.corpora if one else []), *([two.fillers] if two and one else [])]
        planted = Path("$SIMULATED", file)
        return next((name for name in used if self.config.corpora[name].path == planted), None)

    def pattern(self, kind: Callable[[Model], object]) -> str:
        """A wildcard constraint for the models of one kind."""
        return any_of(name for name, model in self.config.models.items() if kind(model))

    def model_folder(self, model: str, seed: int) -> Path:
        if self.config.models[model].load:
            return self.config.folder_of(model, seed)
        return self.results / "models" / model / f"seed={seed}"

    def silver_trees(self, split: str) -> list[str]:
        silver = self.config.silver
        shards = [] if not silver else [DEVELOPMENT] if split == "dev" else list(silver.shards())
        return [f"{self.results}/silver/trees/{shard}.mrg" for shard in shards]

    def evaluations(self) -> list[str]:
        return [
            f"{self.results}/evaluation/{model}/seed={seed}.csv"
            for model in self.evaluated
            for seed in self.config.seeds_of(model)
        ]

    def surprisal(self, models: Iterable[str], beams: Iterable[int], dataset: str) -> list[str]:
        return [
            f"{self.results}/surprisal/model={model}/seed={seed}/beam={beam}/dataset={dataset}"
            "/surprisal.parquet"
            for model in models
            for seed in self.config.seeds_of(model)
            for beam in (sorted(beams) if self.config.searches(model) else [0])
        ]


def any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"
