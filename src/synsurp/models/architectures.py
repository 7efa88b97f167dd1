"""Every architecture is a transition system, a memory, and composition on or off."""

import math
from typing import Literal, Self

from pydantic import Field, model_validator

from synsurp.settings import Settings
from synsurp.syntax.transitions import System

LegalActions = Literal["prefix", "published"]


class Architecture(Settings):
    """The shape of a model."""

    system: System
    """The transition system."""
    memory: Literal["lstm", "transformer"]
    """What reads the stack."""
    composition: bool
    """Whether REDUCE replaces a constituent by one vector, or pushes a closing bracket."""
    layers: int = Field(ge=1, le=48)
    """Layers of the memory."""
    width: int = Field(ge=2, le=4096)
    """Size of embeddings and states."""
    heads: int = Field(4, ge=1)
    """Attention heads of a Transformer."""
    positions: int = Field(1024, ge=4, le=4096)
    """The most nodes that a stack holds."""

    @property
    def most_pieces(self) -> float:
        """In a sentence. Only composition takes any off the stack."""
        return math.inf if self.composition else self.positions - 1

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.composition and self.system == "words":
            raise ValueError("composition needs the system top-down or left-corner")
        if self.memory == "transformer" and self.width % self.heads:
            raise ValueError(f"width {self.width} is not a multiple of heads ({self.heads})")
        return self


_ROWS = {
    "lstm": ("words", "lstm", False, 2, 301, 1024),
    "transformer": ("words", "transformer", False, 3, 272, 1024),
    "rnng": ("top-down", "lstm", True, 2, 276, 1024),
    "rnng-nocomp": ("top-down", "lstm", False, 2, 301, 1024),
    "cag": ("top-down", "transformer", True, 3, 256, 128),
    "cag-nocomp": ("top-down", "transformer", False, 3, 272, 1024),
    "rnng-lc": ("left-corner", "lstm", True, 2, 276, 1024),
}
_COLUMNS = ("system", "memory", "composition", "layers", "width", "positions")

# At the sizes of Yoshida, Sugimoto & Oseki (2025).
ARCHITECTURES = {
    name: Architecture.model_validate(dict(zip(_COLUMNS, row, strict=True)))
    for name, row in _ROWS.items()
}
