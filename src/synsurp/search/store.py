"""The numeric side of search: stack nodes, shared by all hypotheses of a batch."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from synsurp.models.architectures import Architecture
from synsurp.models.batch import padded
from synsurp.models.fused import Rows
from synsurp.models.gold import START
from synsurp.models.stacks import NewNodes, on_any_stack, top_nodes
from synsurp.models.stepping import Stepper
from synsurp.search.derivations import Derivations, States
from synsurp.syntax.transitions import OPEN, REDUCE, SHIFT

_CPU_NODES_AT_ONCE = 512  # so that what passes between layers stays in the cache


class NodeStore:
    """A node is computed once and never changes. Node 0 is zeros, and stands for "none"."""

    def __init__(self, stepper: Stepper, shape: Architecture, device: torch.device) -> None:
        self.stepper, self.composes = stepper, shape.composition
        self.states = torch.zeros(shape.layers, 2, 1, shape.width, device=device)
        self.vectors = torch.zeros(1, shape.width if shape.composition else 0, device=device)
        self.beneath = np.zeros(1, np.int64)
        self.content = np.zeros(1, np.int64)  # nodes with the same number hold the same vector
        self.contents = 0
        self.free = np.zeros(0, np.int64)

    @staticmethod
    def bytes_per_node(architecture: Architecture) -> int:
        return 4 * architecture.width * (2 * architecture.layers + architecture.composition)

    def make_room(self, tops: np.ndarray, needed: int) -> None:
        """If `needed` nodes do not fit, free those on no stack of `tops`, and perhaps grow."""
        if len(self.free) >= needed:
            return
        used = on_any_stack(self.beneath, tops)
        if (least := int(used.sum()) + needed) > 0.9 * len(used):
            more = 2 * least - len(used)
            self.states = F.pad(self.states, (0, 0, 0, more))
            self.vectors = F.pad(self.vectors, (0, 0, 0, more))
            self.beneath, self.content, used = (
                np.pad(column, (0, more)) for column in (self.beneath, self.content, used)
            )
        self.free = np.flatnonzero(~used)

    def start(self) -> tuple[np.ndarray, Tensor]:
        """The node at the bottom of every stack, and its output."""
        zero = np.zeros(1, np.int64)
        self.make_room(zero, 1)
        return self._add(self.stepper.vectors(zero[:0]), zero + START, zero, zero)

    def push(
        self, tops: np.ndarray, piece: np.ndarray, after: States, derivations: Derivations
    ) -> tuple[np.ndarray, Tensor]:
        """Bring each stack to the state `after`. Returns the new tops and their padded outputs."""
        shifts = after.action == SHIFT
        which, onto = after.action.copy(), tops.copy()
        pieces, place = np.unique(piece[shifts], return_inverse=True)
        vectors = [self.stepper.vectors(pieces)]
        which[shifts] = len(vectors[0]) - len(pieces) + place
        if self.composes and (reduces := after.action == REDUCE).any():
            before = derivations[after.previous[reduces]]
            bracket = derivations[before.bracket]
            composed, place, onto[reduces] = self._compose(tops[reduces], before.depth, bracket)
            which[reduces] = len(vectors[0]) + place
            vectors.append(composed)
        return self._add(torch.cat(vectors), which, onto, after.depth)

    def _compose(
        self, tops: np.ndarray, depth: np.ndarray, bracket: States
    ) -> tuple[Tensor, np.ndarray, np.ndarray]:
        """The distinct vectors that REDUCE pushes; and for each stack, which one and onto what."""
        count = depth - bracket.base  # children: the label is popped too
        popped, starts = top_nodes(self.beneath, tops, count + 1)
        time = np.arange(count.max())
        after_label = time >= (bracket.depth - bracket.base)[:, None]
        children = popped.take(starts[:-1, None] + time + after_label, mode="clip")
        children[time >= count[:, None]] = 0
        # Hypotheses often differ only beneath the constituent that they close.
        subtrees = np.column_stack([bracket.action, self.content[children]])
        _, first, place = np.unique(
            subtrees.view(f"V{subtrees[0].nbytes}").ravel(), return_index=True, return_inverse=True
        )
        _, holder, child = np.unique(subtrees[first, 1:], return_index=True, return_inverse=True)
        vectors = Rows(self.vectors, padded(children[first].ravel()[holder])).gather()
        composed = self.stepper.compose(bracket.action[first] - OPEN, child, count[first], vectors)
        return composed, place, self.beneath[popped[starts[:-1]]]

    def _add(
        self, vectors: Tensor, which: np.ndarray, onto: np.ndarray, depth: np.ndarray
    ) -> tuple[np.ndarray, Tensor]:
        """Make a node that holds `vectors[which]` on each of `onto`."""
        nodes, self.free = self.free[: len(onto)], self.free[len(onto) :]
        self.beneath[nodes], self.content[nodes] = onto, 1 + self.contents + which
        self.contents += len(vectors)
        size = _CPU_NODES_AT_ONCE if vectors.is_cpu else len(nodes)
        outputs = []
        for start in range(0, len(nodes), size):
            node, at, own_depth = (padded(each[start:][:size]) for each in (nodes, which, depth))
            held = Rows(vectors, at)
            if self.composes:
                Rows(self.vectors, node).put(held.gather())
            new = NewNodes(node, own_depth, self.beneath)
            outputs.append(self.stepper.push(held, new, self.states))
        return nodes, torch.cat(outputs)
