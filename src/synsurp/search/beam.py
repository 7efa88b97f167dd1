"""Word-synchronous beam search (Stern, Fried & Klein 2017) for a batch of sentences at once.

Tensors hold whatever has a width, and live on the model's device. The bookkeeping is in NumPy, so
the host knows every shape without asking a GPU. Each prefix goes at its own pace: once its search
is over, the next piece's starts in the same step.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from synsurp.models.batch import on_device, on_host, padded, together_on_host
from synsurp.models.fused import Rows
from synsurp.models.legal import per_action
from synsurp.models.stack_model import StackModel
from synsurp.search.constraints import Constraint, brackets_after, word_of_piece
from synsurp.search.derivations import Derivations, States
from synsurp.search.moves import moves
from synsurp.search.prefixes import ROOT, Prefixes, Upcoming
from synsurp.search.settings import Beam
from synsurp.search.shifts import first_estimate, kth_best, score_shifts
from synsurp.search.store import NodeStore
from synsurp.syntax.transitions import FINISH, REDUCE, SHIFT
from synsurp.text.alignment import Aligned


class Hypotheses(NamedTuple):
    prefix: np.ndarray  # whose last piece it has yet to read
    score: np.ndarray  # float32 log-probability of the actions and pieces so far
    row: np.ndarray  # in the derivations
    node: np.ndarray  # the top of its stack

    def take(self, chosen: np.ndarray | tuple[np.ndarray, ...]) -> "Hypotheses":
        return Hypotheses(*(column[chosen] for column in self))


class Kept(NamedTuple):
    """Word beams: [beams, word beam], best first, with -inf scores where one is not full."""

    score: np.ndarray
    row: np.ndarray
    node: np.ndarray


class BeamSearch:
    def __init__(
        self,
        model: StackModel,
        beam: Beam,
        sentences: Sequence[Aligned],
        constraints: Sequence[Constraint | None] = (),
    ) -> None:
        self.model, self.beam, self.sentences = model, beam, sentences
        self.published = (beam.legal_actions or model.legal_actions) == "published"
        self.last_action = REDUCE if model.architecture.system == "top-down" else FINISH
        self.derivations = Derivations(model.architecture)
        self.stepper = model.stepper(np.concatenate([each.pieces for each in sentences]))
        self.store = NodeStore(self.stepper, model.architecture, model.device)
        constrained = {number: each for number, each in enumerate(constraints) if each}
        self.prefixes = Prefixes(sentences, model.unfinished, list(constrained))
        self.constraints: dict[int, tuple[Constraint, np.ndarray]] = {}  # by prefix
        for number, constraint in constrained.items():
            sentence = sentences[number]
            held = self.prefixes.paths[: sentence.word_ends[constraint.through_word], number]
            self.constraints |= dict.fromkeys(held.tolist(), (constraint, word_of_piece(sentence)))
        shape = len(self.prefixes), beam.word_beam
        self.kept = Kept(np.full(shape, -np.inf, np.float32), *np.zeros((2, *shape), np.int64))

    def steps(self) -> Iterator[None]:
        """Search, pausing after each step."""
        node, outputs = self.store.start()
        prefix, source = self.prefixes.branch(np.array([ROOT]))
        zeros = np.zeros_like(prefix)
        live = Hypotheses(prefix, zeros.astype(np.float32), zeros, node[source])
        while len(source):
            outputs = Rows(outputs, padded(source)).gather()
            live, outputs, source = self._advance(*self._step(live, outputs), outputs)
            yield

    def word_beams(self) -> Iterator[Kept]:
        """Those of the sentences after each piece, and after the action that ends each."""
        for prefixes in self.prefixes.paths:
            yield Kept(*(column[prefixes] for column in self.kept))

    def _step(self, live: Hypotheses, outputs: Tensor) -> tuple[Hypotheses, np.ndarray, np.ndarray]:
        """Choose who goes on, and by which action; and find the prefixes whose search is over."""
        upcoming, k = self.prefixes[live.prefix], self.beam.action_beam
        features = self.stepper.features(outputs, upcoming.last_piece, upcoming.piece)
        state = self.derivations[live.row]
        scores = self._action_scores(live, state, features, upcoming)
        # Two actions finish a hypothesis's search for this piece: SHIFT, and one that ends it all.
        finishing = scores[:, : FINISH + 1].clone()
        brackets_at_end = int(self.last_action == REDUCE)
        can_end = upcoming.at_end & (state.open_brackets == brackets_at_end)
        scores[:, SHIFT] = -torch.inf
        scores[:, self.last_action].masked_fill_(on_device(can_end, features), -torch.inf)

        # From here on, one row for each prefix. Its spare cells are those of one more hypothesis.
        bounds = np.flatnonzero(np.diff(live.prefix, prepend=-1, append=-1))
        active = live.prefix[bounds[:-1]]
        hypothesis = bounds[:-1, None] + np.arange(np.diff(bounds).max())
        hypothesis[hypothesis >= bounds[1:, None]] = len(live.prefix)

        def by_prefix(column: np.ndarray, spare: float) -> np.ndarray:
            return np.concatenate([column, [spare]], dtype=column.dtype)[hypothesis]

        structural = F.pad(scores, (0, 0, 0, 1), value=-torch.inf)
        structural = F.embedding(on_device(hypothesis, features), structural).flatten(1)
        top = structural.topk(min(k, structural.shape[1]), sorted=False)
        loosest = first_estimate(self.stepper, features, padded(upcoming.piece.clip(min=0)))
        # The indices travel as the bits of floats.
        best, choice, finishes, of_piece = together_on_host(
            top.values, top.indices.int().view(torch.float32), finishing, loosest[: len(can_end)]
        )
        choice = choice.view(np.int32).astype(np.int64)
        ending = np.where(can_end, finishes[:, self.last_action], -np.inf)
        shifted = score_shifts(
            self.stepper,
            by_prefix(finishes[:, SHIFT], -np.inf),
            by_prefix(of_piece, 0),
            hypothesis,
            features,
            upcoming.piece,
            self.kept.score[active],
            kth_best(best, k),
            self.beam.fast_track,
        )
        done = np.maximum(shifted, by_prefix(ending, -np.inf))
        cut = kth_best(np.hstack([best, done]), k)
        done[done < np.minimum(cut, kth_best(done, self.beam.fast_track))] = -np.inf
        self._keep(active, Kept(done, by_prefix(live.row, 0), by_prefix(live.node, 0)))

        # Scores only fall, so what is not above the worst kept hypothesis can never be kept.
        worst = self.kept.score[active, -1:]
        goes_on = (best >= cut) & (best > worst)
        # Nor can any be, if even the best would fall below it by reading the piece.
        ceiling = self.stepper.ceiling(upcoming.piece[bounds[:-1]])
        goes_on &= best.max(1, keepdims=True) + ceiling[:, None] > worst
        slot, action = np.divmod(choice[goes_on], self.model.actions)
        chosen = live.take(hypothesis[goes_on.nonzero()[0], slot])
        return chosen._replace(score=best[goes_on]), action, active[~goes_on.any(1)]

    def _action_scores(
        self, live: Hypotheses, state: States, features: Tensor, upcoming: Upcoming
    ) -> Tensor:
        """[live, actions] each hypothesis's score after each action, a SHIFT without its piece."""
        model, bracket = self.model, self.derivations[state.bracket]
        allowed, possible = moves(
            model.architecture, self.beam.caps, self.published, state, bracket, upcoming
        )
        scores = self.stepper.action_log_probs(features, padded(allowed))[: len(allowed)]
        scores += on_device(live.score[:, None], features)
        scores.masked_fill_(~per_action(on_device(possible, features), model.actions), -torch.inf)
        if self.constraints and (held := self.constraints.keys() & np.unique(live.prefix).tolist()):
            scores = on_device(self._constrain(live, held, on_host(scores)), features)
        return scores

    def _constrain(self, live: Hypotheses, prefixes: set[int], scores: np.ndarray) -> np.ndarray:
        """Give -inf to those of the [live, actions] scores that a constraint forbids."""
        for prefix in prefixes:
            constraint, words = self.constraints[prefix]
            own = np.flatnonzero(live.prefix == prefix)
            slot, action = (scores[own] > self.kept.score[prefix, -1]).nonzero()
            which, upcoming = own[slot], self.prefixes[np.array([prefix])]
            position, labels = upcoming.position, self.model.labels
            after = self.derivations.after(live.row[which], action, position, upcoming.continues)
            brackets = brackets_after(self.derivations, after, position, words, labels)
            dropped = constraint.forbids(brackets)
            scores[which[dropped], action[dropped]] = -np.inf
        return scores

    def _keep(self, active: np.ndarray, done: Kept) -> None:
        """Merge newly finished hypotheses into the word beams of the `active` prefixes."""
        changed = (done.score > self.kept.score[active, -1:]).any(1)
        prefixes = active[changed]
        merged = Kept(
            *(
                np.hstack([old[prefixes], new[changed]])
                for old, new in zip(self.kept, done, strict=True)
            )
        )
        # Stable, so that the empty places of a beam stay ahead of candidates that were ruled out.
        order = np.argsort(-merged.score, kind="stable")[:, : self.beam.word_beam]
        for old, both in zip(self.kept, merged, strict=True):
            old[prefixes] = both[np.arange(len(order))[:, None], order]

    def _advance(
        self, chosen: Hypotheses, action: np.ndarray, over: np.ndarray, outputs: Tensor
    ) -> tuple[Hypotheses, Tensor, np.ndarray]:
        """Take each action. The word beams of the prefixes that are `over` shift, or end.

        Returns the live hypotheses, the outputs of the new nodes, and each hypothesis's row there.
        """
        beam, rank = (self.kept.score[over] > -np.inf).nonzero()
        kept = Hypotheses(over[beam], *(column[over[beam], rank] for column in self.kept))
        moved = Hypotheses(*map(np.concatenate, zip(chosen, kept, strict=True)))
        upcoming, first_kept = self.prefixes[moved.prefix], len(action)
        ends = upcoming.at_end & (np.arange(len(moved.row)) >= first_kept)
        action = np.append(action, np.where(ends[first_kept:], self.last_action, SHIFT))
        state = self.derivations.after(moved.row, action, upcoming.position, upcoming.continues)
        rows = self.derivations.append(state)
        self.kept.row[kept.prefix, rank] = rows[first_kept:]
        if ends.all():
            return chosen, outputs, rows[:0]

        pushing, going = moved.take(~ends), rows[~ends]
        waiting = self.kept.node[np.unique(chosen.prefix)].ravel()
        self.store.make_room(np.append(pushing.node, waiting), len(going))
        piece = upcoming.piece[~ends]
        node, outputs = self.store.push(pushing.node, piece, state.take(~ends), self.derivations)
        children, source = self.prefixes.branch(pushing.prefix[first_kept:])
        source = np.append(np.arange(first_kept), first_kept + source)
        prefix = np.append(chosen.prefix, children)
        live = Hypotheses(prefix, pushing.score[source], going[source], node[source])
        return live, outputs, source
