"""Word-by-word measures from one of our own models."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from synsurp.corpora.words import KEY, Stimuli
from synsurp.errors import InputError
from synsurp.models.language_model import LanguageModel
from synsurp.models.stack_model import StackModel
from synsurp.progress import progress
from synsurp.search.constraints import Constraint
from synsurp.search.sentences import Parse, WordBeams, search_sentences
from synsurp.search.settings import Beam
from synsurp.syntax.transitions import SHIFT, PartialTree, replay
from synsurp.text.alignment import Aligned, align
from synsurp.units import BITS_PER_NAT

MAX_PIECES = 1000  # in a sentence


class Scored(NamedTuple):
    """A model's reading of each sentence, from which the tables below are made."""

    model: StackModel
    stimuli: Stimuli
    sentences: list[Aligned]
    searched: list[WordBeams]

    @classmethod
    def of(
        cls,
        model: StackModel,
        stimuli: Stimuli,
        beam: Beam,
        parses: int = 1,
        constraints: Sequence[Constraint | None] | None = None,
    ) -> "Scored":
        shape = model.architecture
        if isinstance(model, LanguageModel):
            vocabulary = model.vocabulary
            sentences = align(stimuli.sentences, vocabulary.pieces, vocabulary.convention)
        else:
            from synsurp.backbone.alignment import align_stimuli

            model, sentences = align_stimuli(model, stimuli)  # type: ignore[arg-type]
        limit = min(MAX_PIECES, shape.most_pieces)
        for sentence, place in zip(sentences, stimuli.places, strict=True):
            if len(sentence.pieces) > limit:
                raise InputError(
                    f"{place}: {len(sentence.pieces):,} pieces, and this model reads at most "
                    f"{limit:,}. Mark where its sentences end"
                )
        constraints = constraints or [None] * len(sentences)
        texts = [
            (tuple(each.pieces), tuple(each.ends_token), tuple(each.word_ends))
            for each in sentences
        ]
        keys = list(zip(texts, constraints, strict=True))
        distinct = dict(zip(keys, sentences, strict=True))
        with progress("scoring", len(distinct)) as advance:
            limits = [constraint for _, constraint in distinct]
            found = search_sentences(model, list(distinct.values()), beam, parses, limits, advance)
        beams_of = dict(zip(distinct, found, strict=True))
        for key, place in zip(keys, stimuli.places, strict=True):
            if key[1] is None and not np.isfinite(beams_of[key].log_prefix).all():
                raise InputError(
                    f"{place}: the sentence overflows the model's stack of {shape.positions}"
                )
        return cls(model, stimuli, sentences, [beams_of[key] for key in keys])

    def word_table(self) -> pd.DataFrame:
        """Surprisal, and for a syntactic model the state of its parser, after each word."""
        table = self.stimuli.words()
        prefixes = [np.append(0, beams.log_prefix[:-1]) for beams in self.searched]
        falls = [-np.diff(np.where(np.isfinite(each), each, np.nan)) for each in prefixes]
        table["surprisal_bits"] = np.concatenate(falls) * BITS_PER_NAT
        if self.model.architecture.system == "words":
            return table
        entropies = [beams.entropy[:-1] * BITS_PER_NAT for beams in self.searched]
        table["entropy_bits"] = np.concatenate(entropies)
        table["entropy_change_bits"] = np.concatenate([np.diff(e, prepend=0) for e in entropies])
        states: list[tuple[Any, ...]] = []
        for sentence, beams in zip(self.sentences, self.searched, strict=True):
            starts = [0, *sentence.word_ends[:-1]]
            for pieces_before, kept in zip(starts, beams.parses[:-1], strict=True):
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
        for (name, first, number), words, sentence, beams in zip(
            starts, self.stimuli.sentences, self.sentences, self.searched, strict=True
        ):
            for index in range(len(words)) if at_each_word else [-1]:
                for rank, parse in enumerate(beams.parses[index], start=1):
                    share = math.exp(parse.log_prob - beams.log_prefix[index])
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
        if backbone := getattr(self.model, "backbone", None):
            record["backbone"] = {"name": backbone.name, "revision": backbone.revision}
        if self.model.architecture.system != "words":
            legal_actions = beam.legal_actions or self.model.legal_actions
            record["search"] = beam.model_dump() | {"legal_actions": legal_actions}
        return record

    def tree(self, sentence: Aligned, parse: Parse) -> PartialTree:
        system, labels = self.model.architecture.system, self.model.labels
        return replay(parse.actions, system, labels, sentence.token_ending_at)


def _structural_actions_since(actions: list[int], pieces_before: int) -> int:
    shifts = [-1] + [time for time, action in enumerate(actions) if action == SHIFT]
    return sum(action != SHIFT for action in actions[shifts[pieces_before] + 1 :])
