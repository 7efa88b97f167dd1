"""Scoring and parsing from Python."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from synsurp.corpora.stimuli import Roles, StimulusInput, read_stimuli
from synsurp.corpora.words import Stimuli
from synsurp.errors import InputError
from synsurp.models.architectures import LegalActions
from synsurp.models.devices import choose_device
from synsurp.models.folders import find_model, weights_digest
from synsurp.models.stack_model import StackModel
from synsurp.models.storage import load_model
from synsurp.scoring.rivals import rival_table
from synsurp.scoring.trained import Scored
from synsurp.search.settings import Beam


def score(
    stimuli: StimulusInput,
    model: str | Path = "cag",
    *,
    word_beam: int = 10,
    action_beam: int | None = None,
    fast_track: int | None = None,
    legal_actions: LegalActions | None = None,
    leading_space: bool = False,
    columns: Roles | None = None,
    region_marks: str | None = None,
    split_sentences: bool = True,
    device: str = "auto",
) -> pd.DataFrame:
    """One row per whitespace-separated word, followed by the columns of `stimuli`.

    `stimuli` is a list of sentences, a DataFrame or a file's path. `model` is a shipped model's
    name, a model folder, or `hf:NAME`. The frame's `attrs` hold the settings used.
    """
    sentences = read_stimuli(stimuli, columns, region_marks, split_sentences)
    beam = Beam.of(word_beam, action_beam, fast_track, legal_actions=legal_actions)
    words = open_scorer(model, device, leading_space).score(sentences, beam)
    table = sentences.join(words)
    table.attrs = {"model": str(model), "unit": "bits", **words.attrs}
    return table


class OpenModel(NamedTuple):
    score: Callable[[Stimuli, Beam], pd.DataFrame]  # a word table, with its settings in `attrs`
    searches: bool


def open_scorer(name: str | Path, device: str, leading_space: bool = False) -> OpenModel:
    if str(name).startswith("hf:"):
        from synsurp.pretrained.loading import open_pretrained
        from synsurp.scoring.huggingface import word_table

        pretrained = open_pretrained(str(name).removeprefix("hf:"), choose_device(device))

        def score_whole(stimuli: Stimuli, _: Beam) -> pd.DataFrame:
            words = word_table(pretrained, stimuli, leading_space)
            words.attrs = {"revision": pretrained.revision, "leading_space": leading_space}
            return words

        return OpenModel(score_whole, searches=False)
    model = load_model(name, choose_device(device))

    def score_by_sentence(stimuli: Stimuli, beam: Beam) -> pd.DataFrame:
        scored = Scored.of(model, stimuli, beam)
        words = scored.word_table().drop(columns="beam_emptied", errors="ignore")
        words.attrs = scored.settings(beam) | {"weights": weights_digest(find_model(name))}
        return words

    return OpenModel(score_by_sentence, model.architecture.system != "words")


def parse(
    stimuli: StimulusInput,
    model: str | Path = "cag",
    *,
    best: int = 1,
    word_beam: int = 10,
    columns: Roles | None = None,
    region_marks: str | None = None,
    split_sentences: bool = True,
    device: str = "auto",
) -> pd.DataFrame:
    """The `best` most probable trees of each sentence, with their shares of the beam."""
    sentences = read_stimuli(stimuli, columns, region_marks, split_sentences)
    beam = Beam.of(max(word_beam, best))
    return Scored.of(_parser(model, device), sentences, beam, best).parse_table(at_each_word=False)


def rivals(
    sentence: str, model: str | Path = "cag", *, word_beam: int = 100, device: str = "auto"
) -> pd.DataFrame:
    """For each analysis of `sentence` that ever leads, its share of the beam at each word."""
    stimuli, beam = read_stimuli([sentence], region_marks=""), Beam.of(word_beam)
    if len(stimuli.sentences) > 1:
        raise InputError(f"give one sentence; a second starts at {stimuli.sentences[1][0]!r}")
    return rival_table(Scored.of(_parser(model, device), stimuli, beam, word_beam))


def _parser(name: str | Path, device: str) -> StackModel:
    model = None if str(name).startswith("hf:") else load_model(name, choose_device(device))
    if model is None or model.architecture.system == "words":
        raise InputError(f"{name} reads words only, so it has no parses")
    return model
