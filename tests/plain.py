"""Slow, obvious versions of the model and the search, against which the fast ones are checked.

Only the weights are shared with the package: every stack is recomputed from its vectors by torch's
own layers, one hypothesis and one action at a time.
"""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F

from synsurp.syntax.transitions import FINISH, OPEN, REDUCE, SHIFT


def gold_actions(model, tree):
    """(action, piece, continues the token) for each step."""
    system, vocabulary = model.architecture.system, model.vocabulary

    def visit(node):
        if isinstance(node, str):
            pieces = vocabulary.pieces.encode([node])[0]
            return [(SHIFT, piece, index > 0) for index, piece in enumerate(pieces)]
        parts = [visit(child) for child in node.children]
        if system != "words":
            opening = [(OPEN + vocabulary.labels.index(node.label), None, False)]
            parts.insert(system == "left-corner", opening)
            parts.append([(REDUCE, None, False)])
        return [step for part in parts for step in part]

    return visit(tree) + ([] if system == "top-down" else [(FINISH, None, False)])


class Item(NamedTuple):
    kind: str  # open, token or closed
    vectors: tuple
    label: int = -1
    unaries: int = 0


class Parser(NamedTuple):
    model: object
    items: tuple = ()
    history: tuple = ()  # every vector ever pushed
    actions: tuple = ()
    last_piece: int | None = None

    @property
    def opens(self):
        return [index for index, item in enumerate(self.items) if item.kind == "open"]

    def children(self):
        left_corner = self.model.architecture.system == "left-corner"
        at = self.opens[-1]
        return self.items[at - left_corner : at] + self.items[at + 1 :], at - left_corner

    def apply(self, action, piece=None, continues=False):
        model, items = self.model, self.items
        vector = model.action_vectors[action]
        if action == SHIFT:
            vector = self.piece_vector(piece)
            earlier = items[-1].vectors if continues else ()
            items = (*items[: len(items) - continues], Item("token", (*earlier, vector)))
        elif action == REDUCE:
            children, start = self.children()
            if model.composition is not None:
                label = model.action_vectors[items[self.opens[-1]].label]
                inner = [each for child in children for each in child.vectors]
                states = model.composition.lstm(torch.stack([label, *inner, label]))[0]
                both = torch.cat([states[-2].chunk(2)[0], states[1].chunk(2)[1]])
                vector = dense(model.composition.merge, both).relu()
            unaries = children[0].unaries + 1 if len(children) == 1 else 0
            items = (*items[:start], Item("closed", (vector,), unaries=unaries))
        elif action >= OPEN:
            items = (*items, Item("open", (vector,), action))
        return type(self)(model, items, (*self.history, vector), (*self.actions, action), piece)

    def features(self):
        model = self.model
        stack = [vector for item in self.items for vector in item.vectors]
        seen = stack if model.composition is not None else self.history
        stream = torch.stack([model.action_vectors[FINISH], *seen])
        memory = model.memory
        if model.architecture.memory == "lstm":
            for layer in memory.layers:
                stream = layer(stream)[0]
        else:
            stream = stream + memory.positions[: len(stream)]
            for block in memory.blocks:
                split = dense(block.query_key_value, block.attention_norm(stream))
                query, key, value = split.view(len(stream), 3, memory.heads, -1).permute(1, 2, 0, 3)
                mixed = F.scaled_dot_product_attention(query, key, value, is_causal=True)
                stream = stream + dense(block.attention_out, mixed.transpose(0, 1).flatten(1))
                wide = F.gelu(dense(block.mlp_in, block.mlp_norm(stream)), approximate="tanh")
                stream = stream + dense(block.mlp_out, wide)
            stream = memory.norm(stream)
        return self.read_out(stream[-1])

    def piece_vector(self, piece):
        return self.model.piece_vectors[piece]

    def read_out(self, top):
        return top if self.model.projection is None else dense(self.model.projection, top).relu()

    def piece_log_prob(self, features, piece):
        return (self.model.piece_vectors @ features + self.model.piece_bias).log_softmax(0)[piece]

    def must_shift(self):
        pieces = self.model.vocabulary.pieces
        last = "Ġ" if self.last_piece is None else pieces.tokenizer.id_to_token(self.last_piece)
        return pieces.marker == "end" and not last.endswith("Ġ")

    def allowed(self):
        model, system = self.model, self.model.architecture.system
        labels = list(range(OPEN, model.actions))
        if self.must_shift():
            return [SHIFT]
        top = self.items[-1].kind if self.items else None
        if system == "words":
            return [SHIFT, FINISH] if top else [SHIFT]
        if system == "top-down":
            return labels if not top else [SHIFT, *labels] + [REDUCE] * (top != "open")
        if not top:
            return [SHIFT]
        if not self.opens:
            return [FINISH, *labels] if top == "closed" else [SHIFT, *labels]
        return [SHIFT, REDUCE] + labels * (top != "open")

    def log_probs(self, allowed, piece):
        """Of each allowed action, SHIFT with `piece` unless that is None."""
        model, features = self.model, self.features()
        scores = dense(model.action_head, features)[allowed].log_softmax(0)
        scores = dict(zip(allowed, scores, strict=True))
        if SHIFT in scores and piece is not None:
            scores[SHIFT] = scores[SHIFT] + self.piece_log_prob(features, piece)
        return scores

    def opened_in_a_row(self):
        count, actions = 0, list(self.actions)
        left_corner = self.model.architecture.system == "left-corner"
        while actions:
            if actions[-1] >= OPEN:
                count += 1
            elif not (left_corner and actions[-1] == REDUCE and actions[-2] >= OPEN):
                break
            actions.pop()
        return count

    def fits(self, action, at_end, continues):
        """Whether the input leaves room for the action."""
        top_down = self.model.architecture.system == "top-down"
        if continues:
            return action == SHIFT
        if action == SHIFT:
            return not at_end and (bool(self.opens) or not self.items)
        if action == REDUCE:
            return not top_down or at_end or len(self.opens) > 1
        return at_end if action == FINISH else not (top_down and at_end)

    def within(self, caps, action, at_end):
        top_down = self.model.architecture.system == "top-down"
        crowded = self.opened_in_a_row() >= caps.opened_in_a_row
        if action == REDUCE:
            children = self.children()[0]
            if len(children) == 1 and children[0].unaries >= caps.stacked_unaries:
                return top_down and at_end
            return at_end or not (crowded and self.actions[-1] >= OPEN)
        if action >= OPEN:
            stranded = at_end and self.items[-1].unaries >= caps.stacked_unaries
            return len(self.opens) < caps.open_brackets and not crowded and not stranded
        return True

    def within_published(self, action, at_end):
        if self.model.architecture.system == "top-down":
            return action < OPEN or self.opened_in_a_row() < 8
        blocked = action >= OPEN if at_end else action == REDUCE
        return not blocked or self.opened_in_a_row() < 3


def dense(layer, inputs):
    return F.linear(inputs, layer.weight, layer.bias)


def stepwise_loss(model, tree):
    parser, loss = Parser(model), 0
    for action, piece, continues in gold_actions(model, tree):
        masked = model.legal_actions == "prefix"
        allowed = parser.allowed() if masked else list(range(model.actions))
        loss = loss - parser.log_probs(allowed, piece)[action]
        parser = parser.apply(action, piece, continues)
    return loss


def successors(parser, score, piece, continues, caps):
    """(score, ends this piece's search, parser) for each action that may follow."""
    at_end, allowed = piece is None, parser.allowed()
    possible = [action for action in allowed if parser.fits(action, at_end, continues)]
    if parser.model.legal_actions == "published":
        allowed = possible = [each for each in possible if parser.within_published(each, at_end)]
    else:
        possible = [action for action in possible if parser.within(caps, action, at_end)]
    log_probs = parser.log_probs(allowed, piece)
    for action in possible:
        after = parser.apply(action, piece if action == SHIFT else None, continues)
        closes_root = parser.model.architecture.system == "top-down" and not after.opens
        yield score + float(log_probs[action]), action in (SHIFT, FINISH) or closes_root, after


def steps_of(sentence):
    continues = [False] + [not ends for ends in sentence.ends_token]
    return zip([*sentence.pieces, None], continues, strict=True)


def log_sum(scores):
    return math.log(sum(map(math.exp, scores))) if scores else -math.inf


@torch.no_grad()
def beam_search(model, sentence, beam, start=None):
    """The kept (score, actions) after each piece and at the end. Nothing is pruned early."""
    kept, history = [(0.0, start or Parser(model))], []
    for piece, continues in steps_of(sentence):
        live, finished = kept, []
        while live:
            candidates = [
                each
                for score, parser in live
                for each in successors(parser, score, piece, continues, beam.caps)
            ]
            candidates.sort(key=lambda each: -each[0])
            best = candidates[: beam.action_beam]
            done = [each for each in candidates if each[1]]
            done = done[: max(beam.fast_track, sum(each[1] for each in best))]
            finished += [(score, parser) for score, _, parser in done]
            finished = sorted(finished, key=lambda each: -each[0])[: beam.word_beam]
            live = [(score, parser) for score, is_done, parser in best if not is_done]
            if live and len(finished) == beam.word_beam and live[0][0] <= finished[-1][0]:
                break
        kept = finished
        history.append([(score, list(parser.actions)) for score, parser in kept])
    return history


@torch.no_grad()
def enumerate_prefixes(model, sentence, caps, start=None):
    """The log-probability of each prefix, and of the sentence, over every derivation."""
    steps = list(steps_of(sentence))
    scores = [[] for _ in steps]

    def walk(parser, score, position):
        for new, is_done, after in successors(parser, score, *steps[position], caps):
            if is_done:
                scores[position].append(new)
            if position + is_done < len(steps):
                walk(after, new, position + is_done)

    walk(start or Parser(model), 0.0, 0)
    return [log_sum(each) for each in scores]
