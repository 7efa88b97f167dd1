"""What would make the host wait for a GPU can be seen on a CPU too."""

import random

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from toys import SHAPES, SYNTACTIC, aligned, layout_of, random_tree, toy_model

from synsurp.models import fused
from synsurp.models.kernels import fixed_weights
from synsurp.search.beam import BeamSearch
from synsurp.search.settings import Beam

VALUE_DEPENDENT = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


@pytest.fixture(autouse=True)
def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(fused, "runs_compiled", lambda tensor: False)


class Waits(TorchDispatchMode):
    """Collects the operations whose result, or its shape, the host would have to ask for."""

    def __init__(self):
        super().__init__()
        self.found = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if "index" in operation.__name__ and isinstance(args[1], list | tuple):
            waits = any(each is not None and each.dtype == torch.bool for each in args[1])
        else:
            waits = VALUE_DEPENDENT & set(operation.tags)
        if waits:
            self.found.add(operation.__name__)
        return operation(*args, **kwargs or {})


class Fetches(TorchFunctionMode):
    """Counts the calls that bring values to the host, which on a CPU reach no operator."""

    def __init__(self):
        super().__init__()
        self.count, self.on_host = 0, None

    def __torch_function__(self, function, types, args=(), kwargs=None):
        if function.__name__ in ("cpu", "numpy", "tolist", "item"):
            self.count += args[0] is not self.on_host  # .cpu().numpy() is one wait
            self.on_host = args[0] if function.__name__ == "cpu" else None
        return function(*args, **kwargs or {})


def test_the_probe_sees_fetches():
    values = torch.arange(4)
    with Fetches() as fetches:
        values.cpu().numpy(), values.numpy(), values.tolist(), values.cpu()
    assert fetches.count == 4


def test_the_probe_sees_waits():
    values = torch.arange(4)
    with Waits() as waits:
        int(values.max()), values.nonzero(), values[values > 1], values.unique()
    assert len(waits.found) == 4


@pytest.mark.parametrize("name", SHAPES)
def test_the_loss_and_its_gradient_never_wait(name):
    model = toy_model(name).train()
    layout = layout_of(model, [random_tree(random.Random(seed)) for seed in range(4)])
    with Waits() as waits, Fetches() as fetches:
        model.loss(layout).backward()
    assert (waits.found, fetches.count) == (set(), 0)


@pytest.mark.parametrize("name", SYNTACTIC)
def test_search_waits_only_where_it_fetches_scores(name):
    model = toy_model(name)
    with fixed_weights(), Waits() as waits:
        list(BeamSearch(model, Beam.of(3, 7), aligned(model, "the dogs ran .", "ox")).steps())
    assert not waits.found


@pytest.mark.parametrize("name", SYNTACTIC)
def test_a_step_of_search_fetches_once_and_once_for_each_round_of_shifts(name, monkeypatch):
    model, step, counts = toy_model(name), BeamSearch._step, []

    def counted(*arguments):
        counts.append(fetches.count)
        return step(*arguments)

    monkeypatch.setattr(BeamSearch, "_step", counted)
    with fixed_weights(), Fetches() as fetches:
        list(BeamSearch(model, Beam.of(3, 7), aligned(model, "the dogs ran .", "ox")).steps())
    in_a_step = np.diff(counts)
    assert in_a_step.min() == 1
    assert in_a_step.max() <= 1 + 3  # the second bound, and two rounds of exact scores


def test_the_library_lstm_runs_outside_cudas_autocast():
    """Under it, cuDNN's LSTM is float16 whatever type is asked for."""
    model, seen = toy_model("lstm").train(), []
    model.memory.layers[0].register_forward_pre_hook(
        lambda *_: seen.append(torch.is_autocast_enabled("cuda"))
    )
    torch.set_autocast_enabled("cuda", True)
    try:
        model.loss(layout_of(model, [random_tree(random.Random(0))]))
    finally:
        torch.set_autocast_enabled("cuda", False)
    assert seen == [False]


def test_fused_attention_gets_heads_of_a_multiple_of_8(monkeypatch):
    attend, sizes = F.scaled_dot_product_attention, set()

    def recorded(query, *rest, **options):
        sizes.add(query.shape[-1])
        return attend(query, *rest, **options)

    monkeypatch.setattr(F, "scaled_dot_product_attention", recorded)
    model = toy_model("transformer", width=272, heads=4)
    model.log_probs(layout_of(model, [random_tree(random.Random(0))]))
    assert sizes == {72}
