"""Muon against torch's own, and against the singular value decomposition."""

import numpy as np
import pytest
import torch

from synsurp.training.muon import Muon, orthogonalised

SHAPES = [(24, 24), (48, 12), (12, 48), (1, 9)]


@pytest.mark.parametrize("shape", SHAPES)
def test_in_bfloat16_the_steps_are_those_of_torch(shape):
    torch.manual_seed(0)
    ours = torch.randn(shape, requires_grad=True)
    theirs = ours.detach().clone().requires_grad_()
    options = {"lr": 0.003, "weight_decay": 0.1}
    optimisers = [
        Muon(ours, options, torch.bfloat16),
        torch.optim.Muon([theirs], adjust_lr_fn="match_rms_adamw", **options),
    ]
    for _ in range(5):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
        assert torch.equal(ours, theirs)


@pytest.mark.parametrize("shape", [*SHAPES, (1204, 301)])
@pytest.mark.parametrize("decay", [1, 0.9, 0])  # of singular values; a gradient has few large ones
def test_in_float32_only_the_singular_values_change(shape, decay):
    drawn = np.random.default_rng(0).normal(size=shape)
    left, values, right = np.linalg.svd(drawn, full_matrices=False)
    values *= decay ** np.arange(len(values))
    found = orthogonalised(torch.tensor(left * values @ right, dtype=torch.float32))
    values /= np.linalg.norm(values)
    for _ in range(5):
        values = 3.4445 * values - 4.775 * values**3 + 2.0315 * values**5
    np.testing.assert_allclose(found, left * values @ right, atol=1e-4)
    assert np.linalg.norm(found.numpy() - left * values @ right, ord=2) < 1e-3


def test_a_gradient_of_zero_only_decays_the_weights():
    matrix = torch.ones(3, 5, requires_grad=True)
    matrix.grad = torch.zeros(3, 5)
    Muon(matrix, {"lr": 0.5, "weight_decay": 0.1}, torch.float32).step()
    torch.testing.assert_close(matrix.detach(), torch.full((3, 5), 0.95))
