"""An experiment's sentences, with the regions that are measured and the contrasts between them."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import pandas as pd

from synsurp.contrasts.predictions import Prediction
from synsurp.corpora.words import KEY
from synsurp.errors import InputError

MAX_CONDITIONS = 32
_MOST_IN_PAIRS = 6  # conditions; beyond, each is set against the first
CELL = ["item", "condition"]
Weights = dict[str, float]  # by condition


class Sentence(NamedTuple):
    item: str
    condition: str
    words: list[str]
    regions: list[int | None]  # of each word; None where it is not measured
    sentence_id: str


class Suite(NamedTuple):
    name: str
    source: str
    sentences: list[Sentence]
    regions: dict[int, str]  # their names, in order
    summary: Literal["mean", "total"]  # over the regions
    contrasts: dict[str, Weights]
    predictions: Sequence[Prediction] = ()
    may_split: bool = False  # whether a row may hold several sentences

    def words(self) -> pd.DataFrame:
        """A word table, with each word's item, condition and region."""
        rows = [
            (each.sentence_id, index, word, each.item, each.condition, region)
            for each in self.sentences
            for index, (word, region) in enumerate(zip(each.words, each.regions, strict=True))
        ]
        return pd.DataFrame(rows, columns=[*KEY, "word", *CELL, "region"]).astype(
            {"region": "Int64"}
        )

    def by_region(self, values: pd.DataFrame, column: str, *others: str) -> pd.DataFrame:
        """CELL, region and `value`: a column of a word table, summed. An empty region has 0.

        `others` are summed too, and keep their names.
        """
        words = self.words().merge(values[[*KEY, column, *others]], on=KEY, how="left")
        sums = words.groupby([*CELL, "region"])[[column, *others]].sum(skipna=False)
        cells = [(*each[:2], region) for each in self.sentences for region in self.regions]
        index = pd.MultiIndex.from_tuples(cells, names=[*CELL, "region"])
        sums = sums.reindex(index, fill_value=0).astype(float)
        return sums.rename(columns={column: "value"}).reset_index()

    def checked(self) -> "Suite":
        """Refuse a design with a hole in it, by its file and item."""
        conditions = list(dict.fromkeys(each.condition for each in self.sentences))
        if not 0 < len(conditions) <= MAX_CONDITIONS:
            count = f"{len(conditions)} conditions"
            raise InputError(f"{self.source}: {count}, and there may be 1 to {MAX_CONDITIONS}")
        seen: dict[str, list[str]] = {}
        for item, condition, words, *_ in self.sentences:
            if condition in seen.setdefault(item, []) or not words:
                fault = "twice" if words else "with no word"
                raise InputError(f"{self.source}, item {item}: it has {condition} {fault}")
            seen[item].append(condition)
        for item, own in seen.items():
            if lacking := [each for each in conditions if each not in own]:
                raise InputError(f"{self.source}, item {item}: it lacks the condition {lacking[0]}")
        used = {region for each in self.sentences for region in each.regions}
        for prediction in self.predictions:
            for region, condition in prediction.references:
                place = f"{self.source}: {prediction.text!r} needs the"
                if condition not in conditions:
                    raise InputError(f"{place} condition {condition}, which no item has")
                if region is not None and region not in used | set(self.regions):
                    raise InputError(f"{place} region {region}, which no item has")
        for name, weights in self.contrasts.items():
            if unknown := [each for each in weights if each not in conditions]:
                raise InputError(
                    f"{self.source}: the contrast {name!r} needs the condition {unknown[0]}, and "
                    f"the items have {', '.join(conditions)}"
                )
        return self


def usual_contrasts(levels: pd.DataFrame) -> dict[str, Weights]:
    """From a row for each condition, and a column for each factor that may describe them.

    A 2 x 2 design has each factor's difference at each level of the other, and the interaction.
    Any other has the differences between its conditions.
    """
    conditions = list(levels.index)
    for first, second in combinations(levels.columns[levels.nunique() == 2], 2):
        if len(levels) == 4 and not levels.duplicated([first, second]).any():
            return _two_by_two(levels[[first, second]])
    pairs: Iterable[tuple[str, str]] = combinations(conditions, 2)
    if len(conditions) > _MOST_IN_PAIRS:
        pairs = [(other, conditions[0]) for other in conditions[1:]]
    return {f"{a} - {b}": {a: 1, b: -1} for a, b in pairs}


def factors_in_names(conditions: Iterable[str]) -> pd.DataFrame:
    """`what_gap` is `what` and `gap`."""
    names = pd.Series(list(dict.fromkeys(conditions)), dtype="str")
    parts = names.str.split(r"[_/. ]", n=1, expand=True, regex=True).set_axis(names)
    return parts.set_axis([f"part {n + 1}" for n in parts], axis=1).dropna(axis=1)


def _two_by_two(levels: pd.DataFrame) -> dict[str, Weights]:
    signs = (levels == levels.iloc[0]) * 2 - 1
    if set(levels.iloc[:, 0]) & set(levels.iloc[:, 1]):  # then a level alone does not tell which
        levels = levels.apply(lambda column: f"{column.name}=" + column)
    differences = {name: " - ".join(levels[name].unique()) for name in levels}
    contrasts = {
        f"{differences[factor]} | {level}": signs[factor][levels[other] == level].to_dict()
        for factor, other in (levels.columns, levels.columns[::-1])
        for level in levels[other].unique()
    }
    name = " x ".join(f"({each})" for each in differences.values())
    return contrasts | {name: signs.prod(axis=1).to_dict()}
