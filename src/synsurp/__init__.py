"""Surprisal from sequential and syntactic language models, tested against human reading."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synsurp.contrasts.api import contrast
    from synsurp.errors import InputError
    from synsurp.scoring.api import parse, rivals, score
    from synsurp.stats.api import compare

__all__ = ["InputError", "compare", "contrast", "parse", "rivals", "score"]
_HOMES = {"InputError": "errors", "compare": "stats.api", "contrast": "contrasts.api"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that scoring loads no R and statistics load no torch."""
    if name not in __all__:
        raise AttributeError(f"module 'synsurp' has no attribute {name!r}")
    return getattr(import_module(f"synsurp.{_HOMES.get(name, 'scoring.api')}"), name)
