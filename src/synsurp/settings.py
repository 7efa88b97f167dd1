"""The base of every typed group of settings."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from synsurp.errors import InputError


class Settings(BaseModel):
    """Immutable, and strict about unknown keys. A field's docstring is its reference entry."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False
    )

    @classmethod
    def checked(cls, values: Any, source: object) -> Self:
        """Validate `values`, naming `source` and each key at fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = []
            for fault in error.errors():
                key = ".".join(map(str, fault["loc"]))
                cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"]
                cause = cause.removeprefix("Value error, ")
                faults.append(f"{key}: {cause}" if key else cause)
            raise InputError(f"{source}: " + "; ".join(faults)) from None
