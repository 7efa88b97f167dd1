"""Which backbone a syntactic model stands on."""

from pydantic import Field, field_validator

from synsurp.pretrained.revisions import revision_of
from synsurp.settings import Settings


class BackboneSettings(Settings):
    """A frozen Hugging Face causal model, from which a syntactic model takes its words."""

    name: str
    """Its name or folder, with or without `hf:` in front."""
    revision: str = ""
    """A commit on the hub. By default, the latest."""
    silver_tokens: int = Field(2_000_000, ge=0)
    """How much of the silver treebank joins the treebank's own trees, evenly spaced."""

    def pinned(self) -> "BackboneSettings":
        """With the revision that the name stands for now."""
        return self.model_copy(update={"revision": self.revision or revision_of(self.name)})

    @field_validator("name")
    @classmethod
    def _bare(cls, name: str) -> str:
        return name.removeprefix("hf:")
