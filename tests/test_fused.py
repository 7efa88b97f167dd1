"""The compiled CPU kernels, the path that a GPU takes in their place, and the workers."""

import random
import threading

import numpy as np
import pytest
import torch
from toys import SHAPES, WORDS, aligned, toy_model

from synsurp.models import fused
from synsurp.models.workers import worker_count
from synsurp.search import sentences
from synsurp.search.beam import BeamSearch
from synsurp.search.settings import Beam

CPU = torch.device("cpu")


@pytest.mark.parametrize("width", [1, 17, 276])
@pytest.mark.parametrize("scale", [0.01, 3, 300])
def test_the_compiled_cell_and_its_gradient_equal_torchs_in_double(width, scale):
    torch.manual_seed(0)
    sums, previous = (scale * torch.randn(5, size) for size in (4 * width, width))
    d_new = torch.randn(2, 5, width)
    exact = [each.double().requires_grad_() for each in (sums, previous)]
    identity = torch.eye(4 * width).double()
    weights = identity, 0 * identity[:, :width]
    expected = torch.lstm_cell(exact[0], (exact[1], exact[1]), *weights)
    d_expected = torch.autograd.grad(expected, exact, list(d_new.double()))

    hidden, cell, gates = fused.lstm_cell(sums, previous)
    found = hidden, cell, *fused.lstm_cell_backward(gates, previous, cell, *d_new)
    for ours, theirs in zip(found, [*expected, *d_expected], strict=True):
        torch.testing.assert_close(ours.double(), theirs, atol=2e-6 * max(1, scale), rtol=1e-5)


@pytest.mark.parametrize(
    ("threads", "most", "expected"), [(1, 9, 1), (2, 9, 2), (2, 0, 1), (6, 9, 3), (16, 9, 4)]
)
def test_workers_leave_no_thread_idle(threads, most, expected, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    assert worker_count(CPU, most) == expected
    assert worker_count(torch.device("cuda"), most) == 1


def many_sentences(model):
    chance = random.Random(0)
    return aligned(model, *(" ".join(chance.choices(WORDS, k=1 + n % 5)) for n in range(12)))


@pytest.mark.parametrize("name", SHAPES)
def test_workers_change_no_result_and_give_the_threads_back(name, monkeypatch):
    model, beam, threads = toy_model(name), Beam.of(3, 9), torch.get_num_threads()
    texts = many_sentences(model)
    alone = sentences.search_sentences(model, texts, beam)
    monkeypatch.setattr(sentences, "worker_count", lambda *_: 3)
    for one, other in zip(alone, sentences.search_sentences(model, texts, beam), strict=True):
        np.testing.assert_allclose(other.log_prefix, one.log_prefix, atol=1e-4)
    assert torch.get_num_threads() == threads
    assert torch.backends.cudnn.allow_tf32


def test_an_interrupted_search_stops_its_workers(monkeypatch):
    model, started = toy_model("rnng"), threading.Barrier(2, timeout=20)
    texts, steps_taken = many_sentences(model), []
    first = min(each.pieces for each in texts)

    def steps(search):
        started.wait()
        if search.sentences[0].pieces == first:
            raise KeyboardInterrupt
        for step in range(2000):
            steps_taken.append(step)
            yield threading.Event().wait(0.01)

    monkeypatch.setattr(sentences, "worker_count", lambda *_: 2)
    monkeypatch.setattr(BeamSearch, "steps", steps)
    with pytest.raises(KeyboardInterrupt):
        sentences.search_sentences(model, texts, Beam.of(3, 9))
    assert len(steps_taken) < 2000
