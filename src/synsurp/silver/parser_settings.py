"""How the parser is trained."""

from pydantic import Field

from synsurp.settings import Settings


class ParserSettings(Settings):
    """The parser, which learns from the treebank's training split."""

    encoder: str = "sentence-transformers/all-MiniLM-L12-v2"
    """The name or folder of a Hugging Face encoder like BERT or RoBERTa."""
    epochs: int = Field(8, ge=1)
    """Passes over the training trees. The one with the best development F1 is kept."""
    batch_pieces: int = Field(768, ge=1)
    """The encoder's pieces in a batch."""
    learning_rate: float = Field(3e-4, gt=0)
    """The peak of AdamW's step size. A base-sized encoder wants about 5e-5."""
    seed: int = Field(1, ge=0, lt=2**31)
    """There is one parser, whatever the study's `seeds`."""
