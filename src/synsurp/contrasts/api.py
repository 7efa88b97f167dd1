"""Testing a factorial experiment from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from synsurp.contrasts.beam_differences import beam_differences
from synsurp.contrasts.correlations import correlations
from synsurp.contrasts.designs import read_suites
from synsurp.contrasts.effects import Scorer, contrast_tables, labelled_effects
from synsurp.contrasts.fit_errors import Shifts
from synsurp.contrasts.humans import TimeColumns, read_item_times
from synsurp.contrasts.milliseconds import NO_SURPRISAL, Conversion
from synsurp.contrasts.settings import ItemLayout
from synsurp.contrasts.tables import surprisal_tables, words_of
from synsurp.corpora import sap
from synsurp.corpora.corpus_settings import ReadingCorpus
from synsurp.corpora.frequency import word_counts
from synsurp.corpora.reading_times import ReadingTimes, read_mapped
from synsurp.corpora.stimuli import Roles
from synsurp.corpora.words import Stimuli, with_sentences
from synsurp.errors import InputError
from synsurp.scoring.api import open_scorer
from synsurp.search.settings import Beam
from synsurp.stats.settings import FillerAnalysis

type Items = str | Path | pd.DataFrame
type _BySeed = dict[Scorer, list[pd.DataFrame]]


def contrast(
    items: Items | Sequence[Items],
    model: str | Path | Sequence[str | Path] = "cag",
    *,
    word_beam: int | Sequence[int] = 10,
    action_beam: int | None = None,
    columns: Roles | None = None,
    spillover: int = 2,
    region_marks: str | None = None,
    split_sentences: bool = True,
    contrasts: Sequence[str] = (),
    predictions: Sequence[str] = (),
    fillers: str | Path | None = None,
    filler_columns: Roles | None = None,
    filler_exclude: Mapping[str, Sequence[str | int]] | None = None,
    frequency: str | Path | None = None,
    frequency_columns: Roles | None = None,
    human: str | Path | None = None,
    human_columns: Roles | None = None,
    device: str = "auto",
) -> dict[str, pd.DataFrame]:
    """The tables that docs/contrast.md describes, by name.

    `items` are tables or SyntaxGym suites. With reading times for `fillers`, effects are also
    predicted in ms; with `human` times for the items, readers' effects stand beside them.
    """
    layout = {"columns": columns or {}, "spillover": spillover, "region_marks": region_marks}
    layout |= {
        "split_sentences": split_sentences,
        "contrasts": contrasts,
        "predictions": predictions,
    }
    sources = [items] if isinstance(items, str | Path | pd.DataFrame) else items
    suites = read_suites(sources, ItemLayout.checked(layout, "contrast"))
    names = list(dict.fromkeys([model] if isinstance(model, str | Path) else model))
    widths = dict.fromkeys([word_beam] if isinstance(word_beam, int) else word_beam)
    if not names or not (beams := [Beam.of(width, action_beam) for width in widths]):
        raise InputError("give at least one model and one word beam")
    # Every file is read before any model runs.
    stimuli = [Stimuli.of(words_of(suites), "the items")]
    time_columns = TimeColumns.checked(human_columns or {}, "human_columns")
    readers = read_item_times(Path(human), suites, time_columns) if human else {}
    if fillers:
        corpus = _read_fillers(fillers, filler_columns, filler_exclude, split_sentences)
        stimuli.append(Stimuli.of(corpus.words, fillers))
        counts = word_counts(frequency, frequency_columns)
    scored: dict[Scorer, list[pd.DataFrame]] = {}
    for name in names:
        score, searches = open_scorer(name, device)
        for beam in beams if searches else beams[:1]:
            scored[Scorer(str(name), beam.word_beam * searches)] = [score(s, beam) for s in stimuli]
    bits = {scorer: own[:1] for scorer, own in scored.items()}
    tables = surprisal_tables(suites, bits)
    measures: list[tuple[_BySeed, str, str, Shifts]] = [(bits, "surprisal_bits", "bits", ())]
    more = [
        labelled_effects(suite, readers[suite.name], Scorer("human"), "ms")
        for suite in suites
        if suite.name in readers
    ]
    if fillers:
        on_fillers = {scorer: own[1] for scorer, own in scored.items()}
        conversion = Conversion(corpus, on_fillers, stimuli[0].table, counts, FillerAnalysis())
        measures.append((_in_ms(bits, conversion), "time", "ms", conversion.fillers.shifts))
        more.insert(0, list(contrast_tables(suites, *measures[-1])))
        fits = [{"model": s.model, "beam": s.beam} | conversion.fits[s] for s in scored]
        tables["filler_fit"] = pd.DataFrame(fits)
    for place, title in enumerate(["contrasts", "contrast_items"]):
        rows = pd.concat([tables[title], *(each[place] for each in more)])
        tables[title] = rows.drop(columns="forced")
    if len(scored) > len(names):
        action_beams = {beam.word_beam: beam.action_beam for beam in beams}
        tables["beam_differences"] = pd.concat(
            beam_differences(suites, *each, action_beams=action_beams) for each in measures
        )
    if readers:
        tables["correlations"] = correlations(tables["contrast_items"])
    return {title: table.reset_index(drop=True) for title, table in tables.items()}


def _read_fillers(
    path: str | Path, columns: Roles | None, exclude: object, split_sentences: bool
) -> ReadingTimes:
    layout = {"path": path, "columns": columns or {}, "exclude": exclude or {}}
    corpus = ReadingCorpus.checked(layout, "fillers")
    if not columns and not exclude and sap.has_filler_layout(corpus.path):
        return sap.read_fillers(corpus.path)
    words, times = read_mapped(corpus, own=())
    return ReadingTimes(with_sentences(words, split_sentences), times)


def _in_ms(bits: _BySeed, conversion: Conversion) -> _BySeed:
    times = {scorer: list(conversion.predict(scorer, own)) for scorer, own in bits.items()}
    return times | {Scorer(NO_SURPRISAL): [conversion.without_surprisal()]}
