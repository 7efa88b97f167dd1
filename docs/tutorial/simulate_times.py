"""Make times.csv: simulated readers of stimuli.csv, slowed by long words and by the garden path."""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
random = np.random.default_rng(0)
words = pd.read_csv(HERE / "stimuli.csv").assign(Word=lambda table: table["sentence"].str.split())
words = words.explode("Word").assign(
    Position=lambda table: table.groupby("sentence_id").cumcount() + 1
)
words = words.reset_index(drop=True)
spelling = words["Word"].str.lower().str.strip(",.")
words["LogFreq"] = np.log1p(spelling.map(spelling.value_counts())).round(2)
misled = (words["condition"] == "ambiguous") & (words["Position"] - words["critical"]).between(0, 1)
words["load"] = 0.02 * words["Word"].str.len() + 0.3 * misled
readers = pd.DataFrame(
    {"Subject": [f"sim{n:02}" for n in range(8)], "pace": random.normal(5.6, 0.15, 8)}
)
rows = readers.merge(words, how="cross")
rows["RT"] = np.exp(rows["pace"] + rows["load"] + random.normal(0, 0.15, len(rows))).astype(int)
rows[["Subject", "sentence_id", "Position", "Word", "LogFreq", "RT"]].to_csv(
    HERE / "times.csv", index=False
)
