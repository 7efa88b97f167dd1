"""What would make the host wait for a GPU can be seen on a CPU too."""

import random

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from toys import SHAPES, SYNTACTIC, aligned, layout_of, random_tree, toy_model

from synsurp.models.kernels import fixed_weights
from synsurp.search.beam import BeamSearch
from synsurp.search.settings import Beam

VALUE_DEPENDENT = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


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


def test_the_probe_sees_waits():
    values = torch.arange(4)
    with Waits() as waits:
        int(values.max()), values.nonzero(), values[values > 1], values.unique()
    assert len(waits.found) == 4


@pytest.mark.parametrize("name", SHAPES)
def test_the_loss_and_its_gradient_never_wait(name):
    model = toy_model(name).train()
    layout = layout_of(model, [random_tree(random.Random(seed)) for seed in range(4)])
    with Waits() as waits:
        model.loss(layout).backward()
    assert not waits.found


@pytest.mark.parametrize("name", SYNTACTIC)
def test_search_waits_only_where_it_fetches_scores(name):
    model = toy_model(name)
    with fixed_weights(), Waits() as waits:
        list(BeamSearch(model, Beam.of(3, 7), aligned(model, "the dogs ran .", "ox")).run())
    assert not waits.found
