"""The data and trained weights that the benchmarks share. Run them from the repository's root.

Corpora and models are kept in results/benchmarks/ and used again. Delete it after a change
to preparation or training.
"""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import torch
import yaml

from synsurp.corpora import zuco
from synsurp.corpora.frequency import read_counts
from synsurp.corpora.reading_times import ReadingTimes
from synsurp.corpora.sources import data_folder, retrieve
from synsurp.models.architectures import ARCHITECTURES
from synsurp.stats.comparison import Comparison
from synsurp.stats.predictive_power import predictive_power, rows_to_fit
from synsurp.stats.settings import Analysis
from synsurp.study.inputs import Inputs
from synsurp.study.plan import Plan
from synsurp.text.pieces import PieceSettings
from synsurp.training.loop import train
from synsurp.training.preparation import prepare
from synsurp.training.prepared import PreparedTreebank

STUDY = Path("workflow/studies/open-medium.yaml")
SCRATCH = Path("results/benchmarks")
PUBLISHED = Path("results/published/shipped")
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
def gaze_durations() -> ReadingTimes:
    return zuco.read_extracts(inputs().corpus("zuco").path, "GD")


@cache
def word_counts() -> Counter[str]:
    return read_counts([*map(inputs().locate, inputs().config.frequency)])


def power_on_zuco(
    surprisals: Mapping[str, pd.DataFrame], label: str, **settings: Any
) -> pd.DataFrame:
    """An analysis of study 1, on the rows that all share. Each name goes under `label`."""
    analysis = Analysis(**settings)
    rows, _ = rows_to_fit(gaze_durations(), word_counts(), surprisals, analysis)
    subset = Comparison(rows, analysis, surprisals)
    return pd.DataFrame({label: name} | predictive_power(subset, name) for name in surprisals)
