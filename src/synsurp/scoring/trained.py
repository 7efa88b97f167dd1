"""Word-by-word measures from one of our own models."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synsurp.corpora.words import KEY, Stimuli
from synsurp.errors import InputError
from synsurp.models.language_model import LanguageModel
from synsurp.progress import progress
from synsurp.search.constraints import Constraint
from synsurp.search.readings import Parse, Reading, read
from synsurp.search.settings import Beam
from synsurp.syntax.transitions import SHIFT, PartialTree, replay
from synsurp.text.alignment import Aligned, align
from synsurp.units import BITS_PER_NAT

MAX_PIECES = 1000  # in a sentence


class Scored(NamedTuple):
    """A model's reading of each sentence, from which the tables below are made."""

    model: LanguageModel
    stimuli: Stimuli
    sentences: list[Aligned]
    readings: list[Reading]

    @classmethod
    def of(
        cls,
        model: LanguageModel,
        stimuli: Stimuli,
        beam: Beam,
        parses: int = 1,
        constraints: Sequence[Constraint | None] | None = None,
    ) -> "Scored":
        shape, vocabulary = model.architecture, model.vocabulary
        sentences = align(stimuli.sentences, vocabulary.pieces, vocabulary.convention)
        limit = MAX_PIECES if shape.composition else min(MAX_PIECES, shape.positions - 1)
        for sentence, place in zip(sentences, stimuli.places, strict=True):
            if len(sentence.pieces) > limit:
                raise InputError(
                    f"{place}: {len(sentence.pieces):,} pieces, and this model reads at most "
                    f"{limit:,}. Mark where its sentences end"
                )
        constraints = constraints or [None] * len(sentences)
        keys = list(zip(map(tuple, stimuli.sentences), constraints, strict=True))
        distinct = dict(zip(keys, sentences, strict=True))
        with progress("scoring", len(distinct)) as advance:
            limits = [constraint for _, constraint in distinct]
            found = read(model, list(distinct.values()), beam, parses, limits, advance)
        reading_of = dict(zip(distinct, found, strict=True))
        for key, place in zip(keys, stimuli.places, strict=True):
            if key[1] is None and not np.isfinite(reading_of[key].log_prefix).all():
                raise InputError(
                    f"{place}: the sentence overflows the model's stack of {shape.positions}"
                )
        return cls(model, stimuli, sentences, [reading_of[key] for key in keys])

    def word_table(self) -> pd.DataFrame:
        """Surprisal, and for a syntactic model the state of its parser, after each word."""
        table = self.stimuli.words()
        prefixes = [np.append(0, reading.log_prefix[:-1]) for reading in self.readings]
        falls = [-np.diff(np.where(np.isfinite(each), each, np.nan)) for each in prefixes]
        table["surprisal_bits"] = np.concatenate(falls) * BITS_PER_NAT
        if self.model.architecture.system == "words":
            return table
        entropies = [reading.entropy[:-1] * BITS_PER_NAT for reading in self.readings]
        table["entropy_bits"] = np.concatenate(entropies)
        table["entropy_change_bits"] = np.concatenate([np.diff(e, prepend=0) for e in entropies])
        states: list[tuple[Any, ...]] = []
        for sentence, reading in zip(self.sentences, self.readings, strict=True):
            starts = [0, *sentence.word_ends[:-1]]
            for pieces_before, kept in zip(starts, reading.parses[:-1], strict=True):
                if kept:
                    tree = self.tree(sentence, kept[0])
                    actions = _structural_actions_since(kept[0].actions, pieces_before)
                    states.append((actions, tree.stack_depth, tree.brackets))
                else:
                    states.append((None, None, None))
        types = {"parser_actions": "Int64", "stack_depth": "Int64", "best_parse": "str"}
        table = table.join(pd.DataFrame(states, columns=list(types)).astype(types))
        return table.assign(beam_emptied=table["surprisal_bits"].isna())

    def parse_table(self, at_each_word: bool) -> pd.DataFrame:
        """The best kept parses of each whole sentence, or after each of its words."""
        rows = []
        starts = self.stimuli.starts[[*KEY, "sentence_index"]].itertuples(index=False)
        for (name, first, number), words, sentence, reading in zip(
            starts, self.stimuli.sentences, self.sentences, self.readings, strict=True
        ):
            for index in range(len(words)) if at_each_word else [-1]:
                for rank, parse in enumerate(reading.parses[index], start=1):
                    share = math.exp(parse.log_prob - reading.log_prefix[index])
                    brackets = self.tree(sentence, parse).brackets
                    bits = parse.log_prob * BITS_PER_NAT
                    word = name, first + index, words[index]
                    rows.append((*word, rank, share, bits, brackets, number))
        columns = [*KEY, "word", "rank", "probability", "log2_joint", "parse", "sentence_index"]
        table = pd.DataFrame(rows, columns=columns)
        return table if at_each_word else table.drop(columns=["word_index", "word"])

    def settings(self, beam: Beam) -> dict[str, Any]:
        """What a surprisal file records about how it was made."""
        record: dict[str, Any] = {"architecture": self.model.architecture.model_dump()}
        if self.model.architecture.system != "words":
            legal_actions = beam.legal_actions or self.model.legal_actions
            record["search"] = beam.model_dump() | {"legal_actions": legal_actions}
        return record

    def tree(self, sentence: Aligned, parse: Parse) -> PartialTree:
        system, labels = self.model.architecture.system, self.model.vocabulary.labels
        return replay(parse.actions, system, labels, sentence.token_ending_at)


def _structural_actions_since(actions: list[int], pieces_before: int) -> int:
    shifts = [-1] + [time for time, action in enumerate(actions) if action == SHIFT]
    return sum(action != SHIFT for action in actions[shifts[pieces_before] + 1 :])
