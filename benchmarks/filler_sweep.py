"""A sweep of filler fits on simulated readers, against lmer with its default settings."""

import time

import numpy as np
import pandas as pd
import typer

from synsurp.stats import lme4
from synsurp.stats.settings import FillerAnalysis

SENTENCES, WORDS = 39, 13
TERMS = FillerAnalysis().names()
DEFAULT_FIT = """function(columns) {
  model <- lmer(time ~ surp + prev_surp + position + freq + length + prev_freq + prev_length +
    (1 + surp + prev_surp | reader) + (1 | sentence_id), as.data.frame(columns), REML = FALSE)
  as.numeric(logLik(model))
}"""


def main(readers: int = 2000, fits: int = 12, defaults: int = 2) -> None:
    """Time `fits` fits of one sweep, and repeat the last `defaults` of them with plain lmer."""
    random = np.random.default_rng(0)
    words = pd.DataFrame(random.normal(size=(SENTENCES * WORDS, len(TERMS))), columns=TERMS)
    words["sentence_id"] = np.arange(len(words)) // WORDS
    word, reader = np.tile(words.index, readers), np.repeat(np.arange(readers), len(words))
    rows = words.iloc[word].assign(reader=reader).reset_index(drop=True)
    own = random.normal([350, 10, 6], [90, 8, 5], (readers, 3))[reader]
    rows["time"] = own[:, 0] + own[:, 1] * rows["surp"] + own[:, 2] * rows["prev_surp"]
    rows["time"] += random.normal(0, 15, SENTENCES)[rows["sentence_id"]] + 8 * rows["length"]
    rows["time"] += random.gamma(2, 110, len(rows))

    structure = [
        lme4.RandomEffect("reader", True, ("surp", "prev_surp")),
        lme4.RandomEffect("sentence_id"),
    ]
    fit, ours, theirs = None, [], []
    for number in range(fits):
        # Each "beam" sees surprisal through noise of its own, less of it as the beam widens.
        noise = random.normal(0, 0.6 / (1 + number) ** 0.5, (len(words), 2))[word]
        noisy = rows.copy()
        noisy[["surp", "prev_surp"]] += noise
        started = time.process_time()
        fit = lme4.fit(noisy, "time", TERMS, structure, fit)
        ours.append(time.process_time() - started)
        line = f"fit {number + 1}: {ours[-1]:.1f} s"
        if number >= fits - defaults:
            from rpy2 import robjects

            columns = {name: robjects.FloatVector(noisy[name].tolist()) for name in noisy}
            started = time.process_time()
            plain = robjects.r(DEFAULT_FIT)(robjects.ListVector(columns))[0]
            theirs.append(time.process_time() - started)
            gap = fit.log_likelihood - plain
            line += f"; default lmer {theirs[-1]:.1f} s; log-likelihood ours - default {gap:+.4f}"
        print(line, flush=True)
    print(f"{len(rows):,} simulated rows: {np.mean(theirs) / np.mean(ours):.1f} times the default")


if __name__ == "__main__":
    typer.run(main)
