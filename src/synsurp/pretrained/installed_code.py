"""Building a Hugging Face model from installed code alone.

`trust_remote_code=False` does not see to that. On a GPU, transformers replaces common layers by
kernels that it downloads and runs. And on any device, a model's config may name such a kernel for
its attention or its experts, or need one to unpack its weights.
"""

from collections.abc import Mapping
from typing import Any

import torch
import transformers

_LIBRARY_CHOOSES = {"attn_implementation": None, "experts_implementation": None}


def read_config(name: str, revision: str | None = None) -> Any:
    return transformers.AutoConfig.from_pretrained(
        name, revision=revision, trust_remote_code=False, **_LIBRARY_CHOOSES
    )


def untrained_encoder(config: Mapping[str, Any]) -> Any:
    built = transformers.AutoConfig.for_model(**{**config, **_LIBRARY_CHOOSES})
    return transformers.AutoModel.from_config(built, trust_remote_code=False)


def with_weights(auto_class: Any, name: str, config: Any, **options: Any) -> Any:
    """In float32, with a `config` from `read_config`."""
    parts = config, config.get_text_config(decoder=True)
    if any(getattr(part, "quantization_config", None) for part in parts):
        raise ValueError("it is quantised, which can take downloaded code. Name the original model")
    return auto_class.from_pretrained(
        name,
        config=config,
        dtype=torch.float32,
        trust_remote_code=False,
        use_kernels=False,
        weights_only=True,
        **options,
    )
