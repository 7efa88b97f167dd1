"""How tables of items are read."""

from pydantic import Field

from synsurp.settings import Settings


class ItemColumns(Settings):
    """The name of the table's column for each role."""

    suite: str = "suite"
    """If it is there, it divides the table into experiments."""
    item: str = "item"
    """The item."""
    condition: str | tuple[str, ...] = "condition"
    """The condition, or a column for each factor."""
    sentence: str = "sentence"
    """The whole text."""
    critical: str = "critical"
    """The critical word, or its position from 1."""
    region: str | tuple[str, ...] = "region"
    """The region of a row that has `text`; or a column for each region."""
    text: str = "text"
    """The words of that region."""


class ItemLayout(Settings):
    """How tables of items are read, and what is tested beyond a SyntaxGym suite's own formulas."""

    columns: ItemColumns = ItemColumns()
    spillover: int = Field(2, ge=0, le=20)
    """Words after the critical one."""
    region_marks: str | None = None
    """Characters that divide a sentence into regions."""
    split_sentences: bool = True
    """Whether a row may hold several sentences."""
    contrasts: tuple[str, ...] = ()
    """Such as `a - b` or `(a - b) - (c - d)`, in place of the usual ones."""
    predictions: tuple[str, ...] = ()
    """In SyntaxGym's formula language."""
