"""Settings of the whole process, which only our own commands and jobs may make."""

import atexit
import ctypes
import gc
import platform
import sys


def collect_seldom() -> None:
    """The libraries' million objects would be searched for cycles at each import, and at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def tune_memory() -> None:
    collect_seldom()
    # torch imports this compiler if it can. We use none, and it reports frozen objects as leaks.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    # glibc hands large freed blocks back at once, and each new tensor then faults its pages in.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**28)
