"""Simulated experiments, written as a lab would save them."""

import random
import re
from collections import Counter

import numpy as np
import pandas as pd

from synsurp.corpora.words import word_rows
from synsurp.simulation.grammar import WORDS, draw_tree, shown, surprisals
from synsurp.simulation.settings import SimulatedReaders

SPILLOVER = 0.5
# Only the unambiguous sentence has the bracketed part. Items take turns at the classes of verb.
_FRAMES = {
    "MVRR": "det noun [who was] sending/handing det noun",
    "NPS": "det noun finding/knowing [that] det noun",
    "NPZ": "when det noun watching/studying [comma] det noun",
}
_ENDING = "intransitive preposition det noun stop"  # from the disambiguating word on


def true_surprisal(words: pd.DataFrame) -> pd.DataFrame:
    """Add the grammar's `surprisal_bits` to whole sentences of words."""
    sentences = words.groupby("sentence_id", sort=False)["word"]
    return words.assign(surprisal_bits=sentences.transform(lambda each: surprisals(list(each))))


def planted_load(words: pd.DataFrame) -> pd.Series:
    """The bits that a word costs a reader: its own, and some of the previous word's."""
    previous = words.groupby("sentence_id")["surprisal_bits"].shift(fill_value=0)
    return words["surprisal_bits"] + SPILLOVER * previous


def simulate(settings: SimulatedReaders) -> dict[str, pd.DataFrame]:
    """Tables by file name."""
    chance, noise = random.Random(settings.seed), np.random.default_rng(settings.seed)

    def sentences(count: int) -> pd.DataFrame:
        return word_rows(range(count), [shown(draw_tree(chance).words()) for _ in range(count)])

    def read_by_all(words: pd.DataFrame) -> pd.DataFrame:
        words = true_surprisal(words).assign(load=planted_load)
        return pd.DataFrame({"reader": range(settings.readers)}).merge(words, how="cross")

    def effect_of(levels: pd.Series, deviation: float) -> np.ndarray:
        codes, distinct = pd.factorize(levels)
        effects = noise.normal(0, deviation, len(distinct))
        return (effects - effects.mean())[codes]  # so the sample's mean is the planted one

    def self_paced(words: pd.DataFrame) -> pd.DataFrame:
        """In the columns of the SAP Benchmark."""
        rows = read_by_all(words)
        slope = settings.ms_slope * (1 + effect_of(rows["reader"], 0.25))
        time = 300 + slope * rows["load"] + 3 * rows["word"].str.len()
        time += effect_of(rows["reader"], 40) + effect_of(rows["item"], 10)
        rows["RT"] = (time + noise.normal(0, 45, len(rows))).round()
        rows["WordPosition"] = rows["word_index"] + 1
        return rows.rename(columns={"reader": "MD5"})

    gaze = read_by_all(sentences(settings.sentences))
    log_time = 5.2 + settings.log_slope * gaze["load"] + 0.02 * gaze["word"].str.len()
    log_time += effect_of(gaze["reader"], 0.15) + noise.normal(0, 0.25, len(gaze))
    gaze["time"] = np.exp(log_time).round() * (noise.random(len(gaze)) > 0.2)  # 0: skipped
    gaze["order"] = gaze["sentence_id"]

    fillers = sentences(settings.sentences).assign(item=lambda rows: rows["sentence_id"])
    fillers["Sentence"] = fillers.groupby("item")["word"].transform(" ".join)

    items = _items(settings.items, chance)
    item_words = word_rows(items.index.tolist(), items["sentence"].str.split().tolist())
    targets = self_paced(item_words.join(items, on="sentence_id"))
    targets["ROI"] = targets["word_index"] - targets["disambiguating_index"]
    condition = targets["ambiguity"].map({"ambiguous": "_AMB", "unambiguous": "_UAMB"})
    targets["Type"] = targets["construction"] + condition

    counts = Counter(token for _ in range(5000) for token in draw_tree(chance).words())
    frequency = pd.DataFrame({"word": list(counts), "logfreq": np.log(list(counts.values()))})
    return {
        "gaze.csv": gaze[["reader", "sentence_id", "order", "word_index", "word", "time"]],
        "fillers.csv": self_paced(fillers)[["MD5", "item", "Sentence", "WordPosition", "RT"]],
        "items.csv": items,
        "item_times.csv": targets[["MD5", "Type", "item", "ROI", "RT"]],
        "frequency.csv": frequency,
    }


def _items(count: int, chance: random.Random) -> pd.DataFrame:
    rows = []
    for construction, frame in _FRAMES.items():
        for item in range(1, count + 1):
            start, cue, middle, end = (
                [chance.choice(WORDS[slot.split("/")[-(item % 2)]]) for slot in part.split()]
                for part in [*re.split(r"[][]", frame), _ENDING]
            )
            for ambiguity, before in (
                ("ambiguous", shown(start + middle)),
                ("unambiguous", shown(start + cue + middle)),
            ):
                sentence = " ".join(before + shown(end))
                rows.append((item, construction, ambiguity, sentence, len(before)))
    columns = ["item", "construction", "ambiguity", "sentence", "disambiguating_index"]
    return pd.DataFrame(rows, columns=columns)
