"""Reading text, and writing files so that a failure never leaves half of one."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from synsurp.errors import InputError


@contextmanager
def utf8_errors(path: Path) -> Iterator[None]:
    """Name the file when its bytes turn out not to be UTF-8."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text ({error.reason}); save it as UTF-8") from None


def read_text(path: Path) -> str:
    with utf8_errors(path):
        return path.read_text(encoding="utf-8-sig")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, which becomes `path` only on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        yield scratch / path.name
        if path.is_dir() and (scratch / path.name).is_dir():
            path.rename(scratch / f"{path.name}.replaced")
        os.replace(scratch / path.name, path)
    except OSError as error:  # a full disk names no file
        if error.filename or not error.errno:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        shutil.rmtree(scratch)
