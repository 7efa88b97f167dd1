"""Progress on standard error: a bar in a terminal, a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

SECONDS_BETWEEN_LOG_LINES = 30


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(title: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Yield a function that records so many more units of work."""
    console = Console(stderr=True)
    logged_at = time.monotonic()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=total, completed=done)

        def advance(units: int) -> None:
            nonlocal done, logged_at
            done += units
            bar.advance(task, units)
            if bar.disable and time.monotonic() - logged_at > SECONDS_BETWEEN_LOG_LINES:
                log(f"{title}: {done} of {total}")
                logged_at = time.monotonic()

        yield advance
