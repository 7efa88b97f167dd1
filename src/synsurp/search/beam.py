"""Word-synchronous beam search (Stern, Fried & Klein 2017) for a batch of sentences at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from synsurp.models.composition import Composer
from synsurp.models.language_model import LanguageModel
from synsurp.models.layout import START
from synsurp.models.legal import per_action
from synsurp.search.constraints import Constraint, brackets_after
from synsurp.search.derivations import Derivations, States
from synsurp.search.moves import Upcoming, moves
from synsurp.search.settings import Beam
from synsurp.search.shifts import ShiftScorer, kth_best
from synsurp.search.store import NodeStore
from synsurp.syntax.transitions import FINISH, OPEN, REDUCE, SHIFT
from synsurp.text.alignment import Aligned


class Live(NamedTuple):
    """Hypotheses that have yet to read the next piece, grouped by sentence."""

    sentence: Tensor
    score: Tensor  # log-probability of the actions and pieces so far
    row: Tensor  # in the derivations
    node: Tensor  # the top of its stack
    features: Tensor  # [hypotheses, width]


class Kept(NamedTuple):
    """The word beam: [sentences, word beam], best first, with -inf scores where it is not full."""

    score: Tensor
    row: Tensor
    node: Tensor


class BeamSearch:
    def __init__(
        self,
        model: LanguageModel,
        beam: Beam,
        sentences: Sequence[Aligned],
        constraints: Sequence[Constraint | None] = (),
    ) -> None:
        self.model, self.beam, self.sentences = model, beam, sentences
        self.published = (beam.legal_actions or model.legal_actions) == "published"
        self.last_action = REDUCE if model.architecture.system == "top-down" else FINISH
        self.derivations = Derivations(model.architecture, model.device)
        self.store = NodeStore(model.architecture, model.device)
        self.shifts = ShiftScorer(model)
        if model.composition is not None:
            self.compose = Composer(model.composition, model.action_vectors[OPEN:])
        self.constraints = {
            number: (constraint, _word_of_piece(sentences[number]).to(model.device))
            for number, constraint in enumerate(constraints)
            if constraint
        }

        def columns(rows: list[list[int]] | list[list[bool]]) -> Tensor:
            """[positions, sentences]"""
            return pad_sequence([torch.tensor(row) for row in rows]).to(model.device)

        self.input = Upcoming(
            piece=columns([[*each.pieces, 0] for each in sentences]),
            at_end=columns([[False] * len(each.pieces) + [True] for each in sentences]),
            continues=columns([[False] + [not e for e in each.ends_token] for each in sentences]),
            unfinished=model.unfinished[columns([[-1, *each.pieces] for each in sentences])],
        )

    def run(self) -> Iterator[Kept]:
        """Yield the word beam after each piece, and after the action that ends the sentence."""
        sentence = torch.arange(len(self.sentences), device=self.model.device)
        zeros = torch.zeros_like(sentence)
        self.store.collect(zeros, len(sentence))
        vectors = self.model.action_vectors
        pushed = self._push(vectors, zeros + START, zeros, zeros)
        live = Live(sentence, zeros.float(), zeros, *pushed)
        for position in range(len(self.input.piece)):
            self.position = position
            shape = len(self.sentences), self.beam.word_beam
            empty = zeros.new_zeros(shape)
            self.kept = Kept(
                torch.full_like(empty, -torch.inf, dtype=torch.float), empty, empty.clone()
            )
            while len(live.sentence):
                live = self._step(live)
            live, kept = self._read_piece()
            yield kept

    def _upcoming(self, sentence: Tensor) -> Upcoming:
        return Upcoming(*(column[self.position][sentence] for column in self.input))

    def _step(self, live: Live) -> Live:
        """Expand each live hypothesis by one action."""
        upcoming = self._upcoming(live.sentence)
        structural, shifting, ending = self._candidates(live, upcoming)

        # From here on, one row for each sentence that still has live hypotheses.
        active, counts = live.sentence.unique_consecutive(return_counts=True)
        slot = torch.arange(int(counts.max()), device=counts.device)
        hypothesis = (counts.cumsum(0) - counts)[:, None] + slot
        hypothesis.masked_fill_(slot >= counts[:, None], len(live.sentence))

        def by_sentence(scores: Tensor) -> Tensor:
            spare = scores.new_full((1, *scores.shape[1:]), -torch.inf)
            return torch.cat([scores, spare]).index_select(0, hypothesis.flatten())

        k, finished = self.beam.action_beam, self.kept.score[active]
        structural = by_sentence(structural).view(len(active), -1)
        best, choice = structural.topk(min(k, structural.shape[1]), dim=1, sorted=False)
        done = self.shifts.score(
            by_sentence(shifting).view_as(hypothesis),
            hypothesis,
            live.features,
            upcoming.piece,
            finished,
            kth_best(best, k),
            self.beam.fast_track,
        ).maximum(by_sentence(ending).view_as(hypothesis))

        cut = kth_best(torch.cat([best, done], dim=1), k)
        done.masked_fill_(done < cut.minimum(kth_best(done, self.beam.fast_track)), -torch.inf)
        threshold = self._finish(live, active, done, hypothesis)

        # Scores only fall, so what is not above the worst kept hypothesis can never be kept.
        group, rank = ((best >= cut) & (best > threshold)).nonzero(as_tuple=True)
        choice, actions = choice[group, rank], self.model.actions
        parent = hypothesis[group, choice // actions]
        return self._advance(
            active[group], best[group, rank], live.row[parent], live.node[parent], choice % actions
        )

    def _candidates(self, live: Live, upcoming: Upcoming) -> tuple[Tensor, Tensor, Tensor]:
        """Scores of [live, actions] that stay live, of SHIFT less its piece, and of the end."""
        model, state = self.model, self.derivations[live.row]
        bracket = self.derivations[state.bracket]
        allowed, possible = moves(
            model.architecture, self.beam.caps, self.published, state, bracket, upcoming
        )
        scores = model.action_log_probs(live.features, allowed) + live.score[:, None]
        scores.masked_fill_(~per_action(possible, model.actions), -torch.inf)
        for sentence, (constraint, word_of_piece) in self.constraints.items():
            if self.position < self.sentences[sentence].word_ends[constraint.through_word]:
                promising = scores > self.kept.score[sentence, -1]
                which, action = (promising & (live.sentence == sentence)[:, None]).nonzero().T
                after = self.derivations.after(
                    live.row[which], action, self.position, upcoming.continues[which]
                )
                brackets = brackets_after(
                    self.derivations, after, self.position, word_of_piece, model.vocabulary.labels
                )
                dropped = constraint.forbids(brackets)
                scores[which[dropped], action[dropped]] = -torch.inf
        can_end = upcoming.at_end & (state.open_brackets == int(self.last_action == REDUCE))
        shifting, ending = (
            scores[:, SHIFT].clone(),
            scores[:, self.last_action].where(can_end, -torch.inf),
        )
        scores[:, SHIFT] = -torch.inf
        scores[:, self.last_action].masked_fill_(can_end, -torch.inf)
        return scores, shifting, ending

    def _finish(self, live: Live, active: Tensor, done: Tensor, hypothesis: Tensor) -> Tensor:
        """Merge newly finished hypotheses into the word beam, and return its worst scores."""
        merged = torch.cat([self.kept.score[active], done], dim=1)
        score, order = merged.topk(self.beam.word_beam, dim=1)
        self.kept.score[active] = score
        for kept, new in ((self.kept.row, live.row), (self.kept.node, live.node)):
            both = torch.cat([kept[active], F.pad(new, (0, 1))[hypothesis]], dim=1)
            kept[active] = both.gather(1, order).masked_fill_(score == -torch.inf, 0)
        return score[:, -1:]

    def _read_piece(self) -> tuple[Live, Kept]:
        """Take the action that the kept hypotheses were scored with: SHIFT, or the last one."""
        score, row, node = self.kept
        real, at_end = score > -torch.inf, self.input.at_end[self.position][:, None]
        ended, going = real & at_end, real & ~at_end
        rows = row[ended]
        action = torch.full_like(rows, self.last_action)
        continues = torch.zeros_like(rows, dtype=torch.bool)
        row[ended] = self.derivations.append(
            self.derivations.after(rows, action, self.position, continues)
        )
        sentence = going.nonzero()[:, 0]
        shift = torch.full_like(sentence, SHIFT)
        live = self._advance(sentence, score[going], row[going], node[going], shift, shifting=True)
        row[going] = live.row
        return live, self.kept

    def _advance(
        self,
        sentence: Tensor,
        score: Tensor,
        row: Tensor,
        node: Tensor,
        action: Tensor,
        shifting: bool = False,
    ) -> Live:
        """Apply one action to each hypothesis: all of them SHIFT, or none."""
        if not len(sentence):
            return Live(sentence, score, row, node, score)
        if len(self.store.free) < len(node):
            self.store.collect(torch.cat([node, self.kept.node.flatten()]), len(node))
        continues = self.input.continues[self.position][sentence]
        state = self.derivations.after(row, action, self.position, continues)
        if shifting:
            vectors, which = self.model.piece_vectors[self.input.piece[self.position]], sentence
        else:
            vectors, which = self.model.action_vectors, action.clone()
            reducing = (action == REDUCE).nonzero()[:, 0]
            if self.model.composition is not None and len(reducing):
                composed = self._compose(self.derivations[row[reducing]], node[reducing])
                which[reducing] = len(vectors) + torch.arange(len(composed), device=row.device)
                vectors = torch.cat([vectors, composed])
        pushed = self._push(vectors, which, node, state.depth)
        return Live(sentence, score, self.derivations.append(state), *pushed)

    def _compose(self, state: States, node: Tensor) -> Tensor:
        """The vector that REDUCE pushes for each hypothesis."""
        bracket = self.derivations[state.bracket]
        count = state.depth - bracket.base
        depth = bracket.base[:, None] + torch.arange(int(count.max()), device=node.device)
        depth += depth >= bracket.depth[:, None]  # step over the label
        children = self.store.stacks[node[:, None], depth.minimum(state.depth[:, None])]
        return self.compose(bracket.action - OPEN, children, count, self.store.vectors)

    def _push(
        self, vectors: Tensor, which: Tensor, tops: Tensor, depth: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Make the nodes that hold `vectors[which]`, and return them with their features."""
        nodes, stacks = self.store.allocate(tops, depth)
        if self.model.composition is not None:
            self.store.vectors.index_copy_(0, nodes, vectors.index_select(0, which))
        states = self.model.memory.push(vectors, which, stacks, depth, self.store.states)
        return nodes, self.model.read_out(states)


def _word_of_piece(sentence: Aligned) -> Tensor:
    pieces = torch.arange(len(sentence.pieces))
    words = torch.searchsorted(torch.tensor(sentence.word_ends), pieces, right=True)
    return F.pad(words, (0, 1), value=-1)
