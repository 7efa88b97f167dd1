"""Which text becomes the silver treebank."""

from pathlib import Path

from pydantic import Field

from synsurp.settings import Settings
from synsurp.silver.parser_settings import ParserSettings

DEVELOPMENT = "development"  # the name of the held-out shard
_SCORED = (
    "zuco/sentiment_labels_task1.csv",
    "zuco/relations_labels_task2.csv",
    "ucl/eyetracking.tsv",
    "ucl/n400.tsv",
    "natural-stories/all_stories.tok",
    "sap/items/ClassicGP.csv",
    "sap/items/filler.csv",
    "syntaxgym",
)


class Silver(Settings):
    """Model-labelled trees that join the treebank's training and development splits."""

    text: tuple[Path, ...] = Field(
        (Path("$DATA/text/novels"), Path("$DATA/text/wikipedia")), min_length=1
    )
    """Files or folders of raw text, used in this order until the budget is spent."""
    tokens: int = Field(10_000_000, ge=1, le=10**10)
    """The budget of training tokens. Raising it parses only the further shards."""
    shard_tokens: int = Field(1_000_000, ge=100, le=20_000_000)
    """Tokens that one job parses."""
    unseen: tuple[Path, ...] = Field(tuple(Path("$DATA", name) for name in _SCORED), repr=False)
    """Texts to be scored; by default, all that the open studies score. A document that shares 10
    words in a row with one, or with a development or test tree, is dropped."""
    held_out_every: int = Field(100, ge=2)
    """Every so-manyth document is never trained on. Its first 25 sentences are for development."""
    min_tokens: int = Field(3, ge=1)
    """Shorter sentences are skipped and counted."""
    max_tokens: int = Field(60, ge=1, le=150)
    """So are longer ones."""
    parser: ParserSettings = ParserSettings()

    def shards(self) -> dict[str, int | None]:
        """The name of each shard within the budget, and how many of its tokens are used."""
        whole, rest = divmod(self.tokens, self.shard_tokens)
        sizes: list[int | None] = [*[None] * whole, *([rest] if rest else [])]
        return {str(number): size for number, size in enumerate(sizes)}
