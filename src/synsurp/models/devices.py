"""Choosing where to compute."""

import os
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from synsurp.errors import InputError

JOBS_PER_CARD = 4


def choose_device(name: str) -> torch.device:
    """`auto`, or a name that torch knows, such as `cpu` or `cuda:1`."""
    cards = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present = ["auto", "cpu", *(["cuda", *cards] if cards else [])]
    if name not in present:
        raise InputError(f"device {name!r} is not available here; use one of {', '.join(present)}")
    return torch.device(("cuda" if cards else "cpu") if name == "auto" else name)


@contextmanager
def claim_device(name: str, locks: Path = Path(".snakemake", "cards")) -> Iterator[torch.device]:
    """Spread the jobs of one machine over its cards, and wait while every card is full."""
    device, cards = choose_device(name), torch.cuda.device_count()
    if device.type == "cpu":
        yield device
        return
    # A cluster shows each job its own cards, and numbers them from 0.
    machine = f"{platform.node()}-{os.environ.get('SLURM_JOB_ID', '')}"
    while True:
        for turn in range(JOBS_PER_CARD * cards):
            try:
                lock = FileLock(locks / f"{machine}-{turn}").acquire(blocking=False)
            except Timeout:
                continue
            with lock:
                yield torch.device("cuda", turn % cards)
            return
        time.sleep(1)


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
