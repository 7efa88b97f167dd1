"""The one kind of failure that users can mend, and how commands report it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A fault in a user's file or setting. The message names the file, the place and the cause."""


@contextmanager
def reported() -> Iterator[None]:
    """End the process with a one-line message, not a traceback, when the fault is not a bug."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
