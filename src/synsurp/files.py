"""Reading text, and writing files so that a failure never leaves half of one."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import file_digest
from pathlib import Path

from charset_normalizer import from_bytes

from synsurp.errors import InputError


@contextmanager
def utf8_errors(path: Path) -> Iterator[None]:
    """Name the file when its bytes turn out not to be UTF-8."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text ({error.reason}); save it as UTF-8") from None


def encoding_of(content: bytes, source: object) -> str:
    # Left to choose, the library takes a few short UTF-8 files, such as "1 §", for Windows-1252.
    is_utf8 = content.decode(errors="ignore").encode() == content
    found = from_bytes(content, cp_isolation=["utf_8"] if is_utf8 else ["utf_16", "cp1252"]).best()
    if found is None or "\0" in str(found):
        raise InputError(f"{source}: not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return "utf_8_sig" if is_utf8 else found.encoding


def read_text(path: Path) -> str:
    return path.read_text(encoding_of(path.read_bytes(), path))


def sha256_of(path: Path) -> str:
    status = path.stat()
    return _sha256_of(path.resolve(), status.st_ino, status.st_ctime_ns)


@cache
def _sha256_of(path: Path, *state: int) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, which becomes `path` only on success.

    A folder that is there already keeps every file that the new one does not replace.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        yield scratch / path.name
        _move(scratch / path.name, path)
    except OSError as error:  # a full disk names no file
        if error.filename or not error.errno:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        shutil.rmtree(scratch)


def _move(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for child in sorted(source.iterdir()):
            _move(child, target / child.name)
    else:
        os.replace(source, target)
