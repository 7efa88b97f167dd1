import os
import random
from pathlib import Path

import gpu_path  # noqa: F401
import pytest
import torch
import transformers
from toys import pieces, toy_model

from synsurp.models.storage import save_model
from synsurp.simulation.grammar import draw_tree

ROOT = Path(__file__).parents[1]
# Workers take whole files. These go first, so that neither is left alone with one at the end.
SLOW = {"demo", "studies", "docs", "analyses", "stats", "training", "treebanks", "cuda"}


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in SLOW)


@pytest.fixture
def code_asked_for(monkeypatch):
    """The repositories from which transformers would download code, and run it."""
    asked = []

    def refuse(repository, **_):
        asked.append(repository)
        raise ValueError("no code is served here")

    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel_hub", refuse)
    return asked


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("SYNSURP_DATA", ROOT / "resources")).resolve()
    if not (folder / "zuco").is_dir():
        pytest.skip(f"the retrieved data is not in {folder}")
    return folder


@pytest.fixture(scope="session")
def check_data():
    """Independent extracts of ZuCo and SAP, which are not ours to distribute."""
    if "SYNSURP_CHECK_DATA" not in os.environ:
        pytest.skip("SYNSURP_CHECK_DATA does not name the folder of check tables")
    return Path(os.environ["SYNSURP_CHECK_DATA"])


@pytest.fixture(scope="session")
def gpt2():
    name = "openai-community/gpt2"
    try:
        transformers.AutoTokenizer.from_pretrained(name)
    except OSError:
        pytest.skip("GPT-2 cannot be downloaded")
    return name


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy") / "model"
    save_model(toy_model("rnng"), folder, {})
    return folder


@pytest.fixture(scope="session")
def causal_folder(tmp_path_factory):
    """A random GPT-2 with a context of 64 tokens."""
    folder = tmp_path_factory.mktemp("causal")
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=pieces("start").tokenizer, bos_token="<s>", eos_token="<s>"
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.GPT2Config(
        vocab_size=len(tokenizer),
        n_positions=64,
        n_embd=16,
        n_layer=1,
        n_head=2,
        initializer_range=0.3,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def treebank_file(tmp_path_factory):
    path, chance = tmp_path_factory.mktemp("trees") / "trees.mrg", random.Random(0)
    path.write_text("".join(f"{draw_tree(chance)}\n" for _ in range(120)))
    return path
