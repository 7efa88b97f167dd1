"""The widths and limits of a search."""

from typing import Self

from pydantic import Field

from synsurp.models.architectures import LegalActions
from synsurp.settings import Settings


class Caps(Settings):
    """Hypotheses past these are dropped, so that every search ends."""

    open_brackets: int = Field(100, ge=1)
    """Constituents open at once."""
    opened_in_a_row: int = Field(12, ge=1)
    """Constituents opened between two pieces."""
    stacked_unaries: int = Field(4, ge=1)
    """Constituents with one child, each directly above the last."""


class Beam(Settings):
    word_beam: int = Field(10, ge=1, le=100_000)
    action_beam: int = Field(100, ge=1, le=1_000_000)
    fast_track: int = Field(1, ge=1, le=1_000_000)
    caps: Caps = Caps()
    legal_actions: LegalActions | None = None  # by default, as the model was trained

    @classmethod
    def of(
        cls,
        word_beam: int,
        action_beam: int | None = None,
        fast_track: int | None = None,
        **rest: object,
    ) -> Self:
        """Fill in the widths left open: max(100, 2 * word_beam), and a hundredth of that."""
        action_beam = max(100, 2 * word_beam) if action_beam is None else action_beam
        fast_track = max(1, action_beam // 100) if fast_track is None else fast_track
        widths = {"word_beam": word_beam, "action_beam": action_beam, "fast_track": fast_track}
        return cls.checked(widths | rest, "the beam")
