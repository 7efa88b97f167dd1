"""How a model is trained."""

from typing import Literal

from pydantic import Field

from synsurp.models.architectures import LegalActions
from synsurp.settings import Settings


class TrainingSettings(Settings):
    """The defaults are those of Yoshida, Sugimoto & Oseki (2025)."""

    epochs: int = Field(15, ge=1)
    """Passes over the training trees. The one with the best development loss is kept."""
    batch_size: int = Field(256, ge=1)
    """Sentences in a batch."""
    optimiser: Literal["adam", "muon"] = "adam"
    """`muon` updates the hidden matrices by Muon, and the rest by Adam."""
    learning_rate: float = Field(1e-3, gt=0)
    """The step size, or its peak."""
    schedule: Literal["constant", "trapezoid"] = "constant"
    """`trapezoid` rises over the first 3% of the steps and falls to zero over the last 40%."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Dropout rate."""
    weight_decay: float = Field(0.0, ge=0)
    """Decoupled weight decay of matrices."""
    clip: float = Field(5.0, gt=0)
    """The largest norm of the gradient of the loss per piece."""
    precision: Literal["auto", "float32"] = "auto"
    """`auto` multiplies in bfloat16 where the hardware has it. Scoring is always float32."""
    legal_actions: LegalActions = "prefix"
    """`prefix` never looks ahead. `published` trains unmasked and searches as the authors did."""
