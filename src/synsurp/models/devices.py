"""Choosing where to compute."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from synsurp.errors import InputError


def choose_device(name: str) -> torch.device:
    """`auto`, or a name that torch knows, such as `cpu` or `cuda:1`."""
    cards = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present = ["auto", "cpu", *(["cuda", *cards] if cards else [])]
    if name not in present:
        raise InputError(f"device {name!r} is not available here; use one of {', '.join(present)}")
    _reuse_freed_memory()
    return torch.device(("cuda" if cards else "cpu") if name == "auto" else name)


@contextmanager
def claim_device(name: str, seats: Path = Path(".snakemake", "seats")) -> Iterator[torch.device]:
    """Spread the jobs of one machine over its cards. Seat n is on card n modulo their number."""
    device, cards = choose_device(name), torch.cuda.device_count()
    if device.type == "cpu" or cards == 1:
        yield device
        return
    for seat in count():
        try:
            lock = FileLock(seats / f"{platform.node()}-{seat}").acquire(blocking=False)
        except Timeout:
            continue
        with lock:
            yield torch.device("cuda", seat % cards)
        return


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())


def _reuse_freed_memory() -> None:
    """glibc hands large freed blocks back at once, and each new tensor then faults its pages in."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**27)
