"""The data and trained weights that the benchmarks share. Run them from the repository's root.

Corpora, models and surprisal are kept in results/benchmarks/ and used again. Delete it after a
change to preparation, training or scoring.
"""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import torch
import yaml

from synsurp.corpora.frequency import read_counts
from synsurp.corpora.reading_times import ReadingTimes
from synsurp.corpora.sources import data_folder, retrieve
from synsurp.corpora.words import Stimuli
from synsurp.jobs import corpus as corpus_job
from synsurp.models.architectures import ARCHITECTURES
from synsurp.models.folders import find_model, weights_digest
from synsurp.scoring.api import open_scorer
from synsurp.search.settings import Beam
from synsurp.stats.comparison import Comparison
from synsurp.stats.predictive_power import predictive_power, rows_to_fit
from synsurp.stats.settings import Analysis
from synsurp.study.inputs import Inputs
from synsurp.study.plan import Plan
from synsurp.tables.writing import write_table
from synsurp.text.pieces import PieceSettings
from synsurp.training.loop import train
from synsurp.training.preparation import prepare
from synsurp.training.prepared import PreparedTreebank

STUDY = Path("workflow/studies/open-medium.yaml")
SCRATCH = Path("results/benchmarks")
PUBLISHED = Path("results/published/shipped")
GPT2 = "hf:openai-community/gpt2"
VALUES = yaml.safe_load(STUDY.read_text())


@cache
def inputs() -> Inputs:
    """Those of the study, retrieved, apart from its raw text."""
    found = Plan(VALUES, STUDY, Path("workflow/sources.tsv")).inputs
    for source in found.sources:
        if not source.name.startswith("text/"):
            retrieve(source, data_folder())
    return found


def corpus(pieces: str) -> PreparedTreebank:
    """The open treebank, with no silver trees."""
    folder = SCRATCH / pieces
    if folder.exists():
        return PreparedTreebank(folder)
    return prepare(inputs().treebank(), PieceSettings(kind=pieces), folder)


def trained(
    name: str,
    trees: PreparedTreebank,
    device: torch.device,
    width: int | None = None,
    **changes: Any,
) -> Path:
    """The folder of a model trained as in the study, with seed 1, but for `changes`."""
    shape = ARCHITECTURES[name].model_copy(update={"width": width} if width else {})
    settings = inputs().config.training_of(name).model_copy(update=changes)
    title = [name, trees.folder.name, shape.width, *settings.model_dump().values()]
    folder = SCRATCH / "models" / "_".join(map(str, title))
    if not folder.exists():
        train(trees, shape, settings, 1, device, folder, SCRATCH / "checkpoints", {})
    return folder


@cache
def reading_times(dataset: str) -> ReadingTimes:
    """One of the study's corpora."""
    words, times = (SCRATCH / dataset / f"{table}.parquet" for table in ReadingTimes._fields)
    if not times.exists():
        corpus_job.run(inputs().corpus(dataset), "", words, times)
    return ReadingTimes(pd.read_parquet(words), pd.read_parquet(times))


def surprisal(model: str, dataset: str) -> pd.DataFrame:
    """At word beam 10, by GPT-2, a shipped model or a model folder."""
    identity = "gpt2" if model == GPT2 else weights_digest(find_model(model))
    path = SCRATCH / dataset / f"surprisal-{identity}.parquet"
    if not path.exists():
        stimuli = Stimuli.of(reading_times(dataset).words, dataset)
        write_table(open_scorer(model, "auto").score(stimuli, Beam()), path)
    return pd.read_parquet(path)


@cache
def word_counts() -> Counter[str]:
    return read_counts([*map(inputs().locate, inputs().config.frequency)])


def comparison_on_zuco(surprisals: Mapping[str, pd.DataFrame], **settings: Any) -> Comparison:
    """An analysis of study 1, on the rows that all share."""
    analysis = Analysis(**settings)
    rows, _ = rows_to_fit(reading_times("zuco"), word_counts(), surprisals, analysis)
    return Comparison(rows, analysis, surprisals)


def power_on_zuco(
    surprisals: Mapping[str, pd.DataFrame], label: str, **settings: Any
) -> pd.DataFrame:
    """Each name goes under `label`."""
    subset = comparison_on_zuco(surprisals, **settings)
    return pd.DataFrame({label: name} | predictive_power(subset, name) for name in surprisals)


def replace_rows(path: Path, rows: pd.DataFrame, key: list[str]) -> None:
    """In a published table, whose other rows stay."""
    write_table(pd.concat([pd.read_csv(path), rows]).drop_duplicates(key, keep="last"), path)
