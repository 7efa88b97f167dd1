"""Checks of an installation. Each returns what it found, or raises."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from synsurp.corpora.sources import data_folder, listing_of_sources, read_sources
from synsurp.errors import InputError
from synsurp.models.devices import choose_device, has_fast_bfloat16
from synsurp.stats import lme4


def check_lme4() -> str:
    """An lme4 built against another Matrix loads well, and fails only when it fits."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"group": np.arange(400) % 10, "x": random.normal(size=400)})
    rows["y"] = 2 * rows["x"] + rows["group"] + random.normal(size=400)
    if (
        not abs((slope := lme4.fit(rows, "y", ["x"], [lme4.RandomEffect("group")]).slopes["x"]) - 2)
        < 0.2
    ):
        raise InputError(f"a planted slope of 2 was fitted as {slope}")
    return "fits; " + ", ".join(f"{name} {version}" for name, version in lme4.versions().items())


def check_device(name: str) -> str:
    device = choose_device(name)
    ones = torch.ones(64, 64, device=device)
    if float((ones @ ones).sum()) != 64**3:
        raise InputError(f"{device} multiplies matrices wrongly")
    title = torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu"
    precision = "bfloat16" if has_fast_bfloat16(device) else "float32"
    return f"{title}, torch {torch.__version__}, trains in {precision}"


def check_data() -> str:
    folder, sources = data_folder(), read_sources(listing_of_sources())
    if altered := [folder / source.name for source in sources if source.is_altered(folder)]:
        raise InputError(
            f"{altered[0]} has the wrong SHA-256. Delete it to have it retrieved again"
        )
    absent = Counter(
        Path(each.name).parts[0] for each in sources if not (folder / each.name).exists()
    )
    found = f"{len(sources) - absent.total()} of {len(sources)} listed files are in {folder}"
    return found + (f"; retrieved when needed: {', '.join(absent)}" if absent else "")
