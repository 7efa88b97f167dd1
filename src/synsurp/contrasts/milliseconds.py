"""From surprisal to reading time, through a regression on filler sentences."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from synsurp.corpora.reading_times import ReadingTimes
from synsurp.stats.fillers import Fillers
from synsurp.stats.predictors import describe_times, describe_words
from synsurp.stats.settings import FillerAnalysis

NO_SURPRISAL = "no-surprisal"  # the baseline, as a model


class Conversion:
    """One baseline and one set of rows for all the models that scored the fillers."""

    def __init__(
        self,
        fillers: ReadingTimes,
        scored_fillers: Mapping[Any, pd.DataFrame],
        item_words: pd.DataFrame,
        counts: Counter[str],
        analysis: FillerAnalysis,
    ) -> None:
        # Items have no frequency column of their own, so fillers may not use theirs either.
        times = fillers.times.drop(columns=["freq", "prev_freq"], errors="ignore")
        rows = describe_times(fillers.words, times, counts)
        self.scored, self.fillers = scored_fillers, Fillers(rows, scored_fillers.values(), analysis)
        self.items = describe_words(item_words, counts)
        self.fits: dict[Hashable, dict[str, Any]] = {}

    def without_surprisal(self) -> pd.DataFrame:
        return self.fillers.baseline.predict(self.items)

    def predict(
        self, run: Hashable, scored_items: Sequence[pd.DataFrame]
    ) -> Iterator[pd.DataFrame]:
        """Fit one run's surprisal, and give the items' `time` under each of their scorings."""
        fitted = self.fillers.fit(self.scored[run])
        self.fits[run] = self.fillers.summary(fitted)
        return (fitted.predict(self.items, each) for each in scored_items)
