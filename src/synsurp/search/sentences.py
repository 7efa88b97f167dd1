"""What a model believes after each word of each sentence, in batches sized by memory."""

import math
from collections.abc import Callable, Sequence
from itertools import islice
from threading import Event
from typing import NamedTuple

import numpy as np
import torch

from synsurp.models.architectures import Architecture
from synsurp.models.gold import piece_symbols
from synsurp.models.kernels import fixed_weights
from synsurp.models.stack_model import StackModel
from synsurp.models.workers import worker_count, workers
from synsurp.search.beam import BeamSearch
from synsurp.search.constraints import Constraint
from synsurp.search.derivations import Derivations
from synsurp.search.settings import Beam
from synsurp.search.store import NodeStore
from synsurp.text.alignment import Aligned

_CPU_BYTES = 2**30  # for the nodes of a batch
_CPU_HYPOTHESES = 20_000  # live at once; more would fall out of the cache
_WORTH_A_WORKER = 3000  # hypotheses; with fewer, a step mostly waits for the weights to be read
_GPU_SHARE = 16  # a batch takes this fraction of a card, so that several jobs can share one
_SEQUENTIAL_PIECES = 8192  # in a batch


class Parse(NamedTuple):
    log_prob: float  # nats, of the words so far with this structure
    actions: list[int]


class WordBeams(NamedTuple):
    """One entry for each shown word, and a last one for the end of the sentence."""

    log_prefix: np.ndarray  # nats; -inf once the beam is empty
    entropy: np.ndarray = np.empty(0)  # nats, over the kept hypotheses
    parses: Sequence[list[Parse]] = ()  # the best kept ones


def search_sentences(
    model: StackModel,
    sentences: Sequence[Aligned],
    beam: Beam,
    parses: int = 1,
    constraints: Sequence[Constraint | None] | None = None,
    advance: Callable[[int], None] = lambda sentences: None,
) -> list[WordBeams]:
    """Read each sentence, keeping the best `parses` at each word. Results are in input order."""
    count = worker_count(model.device, len(sentences) * beam.action_beam // _WORTH_A_WORKER)
    abandoned = Event()
    batches = _batches(model, sentences, beam, count)

    def read(numbers: list[int]) -> list[WordBeams]:
        batch = [sentences[number] for number in numbers]
        chosen = [constraints[number] for number in numbers] if constraints else []
        with fixed_weights():
            if model.architecture.system == "words":
                return _read_sequentially(model, batch)
            search = BeamSearch(model, beam, batch, chosen)
            for _ in search.steps():
                if abandoned.is_set():
                    return []
            return _summarise(search, parses)

    searched: dict[int, WordBeams] = {}
    # Around the workers too, since they would put back each other's cuDNN flags.
    with fixed_weights(), workers(min(count, len(batches)) or 1) as each:
        try:
            for numbers, results in zip(batches, each(read, batches), strict=True):
                searched.update(zip(numbers, results, strict=True))
                advance(len(numbers))
        finally:
            abandoned.set()  # so that Ctrl-C does not wait for a whole batch
    return [searched[number] for number in range(len(sentences))]


def _batches(
    model: StackModel, sentences: Sequence[Aligned], beam: Beam, at_once: int
) -> list[list[int]]:
    numbers, lengths = range(len(sentences)), [len(sentence.pieces) for sentence in sentences]
    if model.architecture.system == "words":
        order, batches = sorted(numbers, key=lambda number: -lengths[number]), []
        while order:
            size = max(1, _SEQUENTIAL_PIECES // at_once // lengths[order[0]])
            batches.append(order[:size])
            del order[:size]
        return batches
    room, most = _CPU_BYTES // at_once, max(1, _CPU_HYPOTHESES // beam.action_beam)
    if model.device.type == "cuda":
        room, most = torch.cuda.mem_get_info(model.device)[1] // _GPU_SHARE, len(sentences) + 1
    order = sorted(numbers, key=lambda number: sentences[number].pieces)  # to share prefixes
    needed = sum(_bytes_to_search(model.architecture, beam, length) for length in lengths)
    count = at_once * math.ceil(max(needed / room, len(order) / most) / at_once)
    # Time goes with pieces and memory with sentences, so a batch's share of both is even.
    load = np.array(lengths)[order] + sum(lengths) / max(1, len(lengths))
    batch = (load.cumsum() - load / 2) * count // max(1, load.sum())
    parts = np.split(order, np.flatnonzero(np.diff(batch)) + 1)
    return [part.tolist() for part in parts if len(part)]


def _bytes_to_search(architecture: Architecture, beam: Beam, pieces: int) -> int:
    """A rough estimate for one sentence."""
    # The live nodes, those beneath them, and as many again that are free.
    nodes = 4 * beam.action_beam
    # Kept parses differ in about their last 16 nodes, and share up to 3 for each earlier piece.
    nodes += beam.word_beam * min(pieces, 16) + 3 * pieces
    # A piece takes about 5 steps' worth of the action beam, in a table that may be half empty.
    derivations = 2 * 5 * beam.action_beam * pieces * Derivations.BYTES_PER_ROW
    return nodes * NodeStore.bytes_per_node(architecture) + derivations


def _read_sequentially(model: StackModel, sentences: list[Aligned]) -> list[WordBeams]:
    symbols = [piece_symbols(each.pieces, each.ends_token) for each in sentences]
    ends = np.cumsum([len(each) for each in symbols])
    bounds = np.stack([np.append(0, ends[:-1]), ends], axis=1)
    layout = model.lay_out(np.concatenate(symbols).astype(np.int32), bounds)
    log_probs = np.split(model.log_probs(layout).cpu().double().numpy(), layout.offsets[1:-1])
    return [
        WordBeams(steps.cumsum()[_checkpoints(sentence)])
        for steps, sentence in zip(log_probs, sentences, strict=True)
    ]


def _summarise(search: BeamSearch, parses: int) -> list[WordBeams]:
    history = []
    for kept in search.word_beams():
        joint = torch.from_numpy(kept.score).double()
        summary = joint.logsumexp(1).numpy(), torch.special.entr(joint.softmax(1)).sum(1).numpy()
        history.append((*summary, kept.score[:, :parses].copy(), kept.row[:, :parses].copy()))
    # [sentences, positions], and for the last two, [sentences, positions, parses]
    prefix, entropy, score, row = (
        np.stack(column, axis=1) for column in zip(*history, strict=True)
    )
    cells = [(number, _checkpoints(each)) for number, each in enumerate(search.sentences)]
    rows = np.concatenate([row[cell].ravel() for cell in cells])
    actions = iter(search.derivations.actions(rows))

    def best(scores: list[float]) -> list[Parse]:
        found = map(Parse, scores, list(islice(actions, len(scores))))
        return [parse for parse in found if parse.log_prob > -np.inf]

    return [
        WordBeams(prefix[cell], entropy[cell], [best(scores) for scores in score[cell].tolist()])
        for cell in cells
    ]


def _checkpoints(sentence: Aligned) -> list[int]:
    """The positions after which each word is over, and then the sentence."""
    return [end - 1 for end in sentence.word_ends] + [len(sentence.pieces)]
