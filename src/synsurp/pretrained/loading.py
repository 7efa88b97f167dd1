"""Opening a causal model, and refusing one whose scores would be no surprisal."""

from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from synsurp.errors import InputError
from synsurp.pretrained.installed_code import read_config, with_weights
from synsurp.pretrained.revisions import revision_of

_LONGEST_WINDOW = 2048  # tokens
_CONTEXT_KEYS = ("max_position_embeddings", "max_seq_len", "max_target_positions")
_LFS_POINTER = b"version https://git-lfs"


class Pretrained(NamedTuple):
    name: str
    revision: str  # the hub's commit, or a digest of the folder
    model: Any
    tokenizer: Any
    start: int  # the token that starts a text
    end: int
    window: int  # the most tokens that it reads at once


def open_pretrained(name: str, device: torch.device, revision: str = "") -> Pretrained:
    """In float32. None of the model's own code is run."""
    transformers.logging.disable_progress_bar()
    try:
        return _open(name, device, revision)
    except InputError as error:
        raise InputError(f"hf:{name}{error}") from None
    except Exception as error:  # each file format has exceptions of its own
        raise InputError(f"hf:{name}: cannot load it: {error}") from None


def _open(name: str, device: torch.device, revision: str) -> Pretrained:
    is_local = (folder := Path(name)).is_dir()
    for path in filter(Path.is_file, folder.glob("[!.]*")):
        with path.open("rb") as file:
            if file.read(len(_LFS_POINTER)) == _LFS_POINTER and _is_needed(path):
                raise InputError(f": {path} is only a Git LFS pointer. Run `git lfs pull` there")
    revision = revision_of(name, revision)  # first, so that what is recorded is what is loaded
    options: dict[str, Any] = {"revision": revision if revision and not is_local else None}
    config = read_config(name, **options)
    built_as = (config.architectures or [config.model_type])[0]
    if config.is_encoder_decoder or built_as.endswith("ForMaskedLM"):
        raise _not_causal(built_as)
    if is_local and not any(map(_is_of_a_tokenizer, folder.iterdir())):
        raise InputError(f": {folder / 'tokenizer.json'} is missing, as is any other vocabulary")
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
        name, trust_remote_code=False, **options
    )
    if not tokenizer.is_fast:
        raise InputError(": its tokenizer gives no offsets to align words by")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(": its tokenizer has no vocabulary; tokenizer.json is missing")
    text_config = config.get_text_config()
    if getattr(text_config, "attn_logit_softcapping", None):
        options["attn_implementation"] = "eager"  # the fused kernels leave the cap out
    model, report = with_weights(
        transformers.AutoModelForCausalLM, name, config, output_loading_info=True, **options
    )
    if missing := sorted(report["missing_keys"]):
        others = "".join(f"; they have {key}" for key in sorted(report["unexpected_keys"])[:1])
        raise InputError(f": its files lack {len(missing)} weights, such as {missing[0]}{others}")
    model = model.to(device).eval().requires_grad_(False)
    marks = [tokenizer.bos_token_id, tokenizer.cls_token_id, tokenizer.eos_token_id]
    if not (marks := [token for token in marks if token is not None]):
        raise InputError(": its tokenizer has no token to start a text with")
    if marks[0] >= (size := model.get_input_embeddings().weight.shape[0]):
        raise InputError(
            f": its start token is number {marks[0]}, but it embeds only {size} tokens"
        )
    window = _window(model, text_config)
    if _sees_later_tokens(model, marks[0], min(size, len(tokenizer)), min(window, 12)):
        raise _not_causal(built_as)
    name = str(folder.resolve()) if is_local else name
    return Pretrained(name, revision, model, tokenizer, marks[0], marks[-1], window)


def _is_needed(path: Path) -> bool:
    has_other = any(path.parent.glob("*.safetensors"))
    return path.suffix in (".safetensors", ".json", ".model") or (
        path.suffix == ".bin" and not has_other
    )


def _is_of_a_tokenizer(path: Path) -> bool:
    return path.name.startswith(("tokenizer", "vocab", "tekken")) or path.suffix == ".model"


def _not_causal(built_as: str) -> InputError:
    return InputError(
        f" is a {built_as}, not a causal language model. It sees later words, so it gives no "
        "surprisal"
    )


def _window(model: Any, config: Any) -> int:
    limits = [getattr(config, key, None) or 0 for key in _CONTEXT_KEYS]
    # RoBERTa counts positions from after its padding index.
    limits += [
        module.num_embeddings - module.padding_idx - 1
        for name, module in model.named_modules()
        if name.endswith("position_embeddings") and getattr(module, "padding_idx", None)
    ]
    return min([_LONGEST_WINDOW, *(limit for limit in limits if limit > 0)])


@torch.inference_mode()
def _sees_later_tokens(model: Any, start: int, tokens: int, length: int) -> bool:
    """Whether the scores of one beginning differ between two continuations."""
    ids = torch.randint(tokens, (2, length), generator=torch.Generator().manual_seed(0))
    ids[:, 0], ids[1, 1] = start, ids[0, 1]
    ids = ids.to(model.device)
    logits = model(ids, attention_mask=torch.ones_like(ids), use_cache=False).logits[:, :2]
    return bool((logits[0] - logits[1]).abs().max() > 1e-5 * logits.abs().max())
