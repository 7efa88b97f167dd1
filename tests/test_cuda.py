import copy
import random

import pytest
import torch
from toys import SHAPES, aligned, layout_of, random_tree, toy_model

import synsurp
from synsurp.search.constraints import force_garden_path
from synsurp.search.sentences import search_sentences
from synsurp.search.settings import Beam

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.parametrize("name", SHAPES)
def test_cuda_trains_and_searches_as_the_cpu_does(name):
    on_cpu = toy_model(name, width=32)
    on_gpu = copy.deepcopy(on_cpu).cuda()
    layout = layout_of(on_cpu, [random_tree(random.Random(seed)) for seed in range(8)])
    gradients = [
        torch.cat(
            [
                each.flatten().cpu()
                for each in torch.autograd.grad(
                    model.train().loss(layout), list(model.parameters())
                )
            ]
        )
        for model in (on_cpu, on_gpu)
    ]
    assert torch.cosine_similarity(*gradients, dim=0) > 0.9999

    sentences = aligned(on_cpu, "the dogs saw a cat ran .", "ox")
    constraints = [force_garden_path("MVRR", 2, 5), None]
    searched = [
        search_sentences(model.eval(), sentences, Beam(), 1, constraints)
        for model in (on_cpu, on_gpu)
    ]
    for one, other in zip(*searched, strict=True):
        assert other.log_prefix == pytest.approx(one.log_prefix, abs=1e-3)


def test_cuda_scores_on_a_backbone_as_the_cpu_does():
    texts = ["The old man the boats. He left."]
    one, other = (synsurp.score(texts, "rnng-gpt2", device=each) for each in ("cpu", "cuda"))
    assert other["surprisal_bits"].tolist() == pytest.approx(
        one["surprisal_bits"].tolist(), abs=1e-2
    )
