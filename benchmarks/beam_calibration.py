"""How often two equally good beams differ in ms, at .05. All simulated.

Each beam is the true surprisal plus its own noise, in fillers and items alike. Every try draws new
readers, sentences and items.
"""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from workloads import PUBLISHED

from synsurp.contrasts.beam_differences import beam_differences
from synsurp.contrasts.effects import Scorer
from synsurp.contrasts.milliseconds import Conversion
from synsurp.contrasts.suites import Sentence, Suite
from synsurp.corpora.reading_times import ReadingTimes
from synsurp.corpora.words import KEY, word_rows
from synsurp.stats.settings import FillerAnalysis
from synsurp.tables.writing import write_table

TRIES, READERS, SENTENCES, ITEMS, LENGTH = 300, 24, 40, 24, 10
BEAMS = Scorer("model", 1), Scorer("model", 100)
# In bits.
MEAN_SURPRISAL, SD_OF_SURPRISAL, GARDEN_PATH, SD_OF_NOISE = 8, 4, 5, 1
# In ms, and ms for each bit. A word's part is what no predictor explains.
SLOPE, SD_OF_SLOPE, SD_OF_READER, SD_OF_WORD, SD_OF_READING = 2, 1, 50, 25, 100

SUITE = Suite(
    "items",
    "simulated",
    [
        Sentence(str(item), condition, ["word"] * 3, [0, 0, 1], f"{item} {condition}")
        for item, condition in product(range(ITEMS), ["ambiguous", "unambiguous"])
    ],
    {1: "disambiguating"},
    "mean",
    {"effect": {"ambiguous": 1, "unambiguous": -1}},
)


def p_values(random: np.random.Generator) -> dict[str, float]:
    def with_surprisal(words: pd.DataFrame) -> pd.DataFrame:
        return words.assign(bits=random.normal(MEAN_SURPRISAL, SD_OF_SURPRISAL, len(words)))

    def as_scored(words: pd.DataFrame) -> pd.DataFrame:
        return words[KEY].assign(surprisal_bits=random.normal(words["bits"], SD_OF_NOISE))

    fillers = with_surprisal(word_rows(range(SENTENCES), [["word"] * LENGTH] * SENTENCES))
    items = with_surprisal(SUITE.words())
    items["bits"] += GARDEN_PATH * items.eval("condition == 'ambiguous' and region == 1")
    speed, slope = random.normal([300, SLOPE], [SD_OF_READER, SD_OF_SLOPE], (READERS, 2)).T
    expected = np.outer(slope, fillers["bits"]) + speed[:, None]  # [readers, words]
    times = pd.DataFrame({"reader": range(READERS), "excluded": False}).merge(
        fillers[KEY], how="cross"
    )
    expected += random.normal(0, SD_OF_WORD, len(fillers))
    times["time"] = random.normal(expected, SD_OF_READING).ravel()

    conversion = Conversion(
        ReadingTimes(fillers[[*KEY, "word"]], times),
        {beam: as_scored(fillers) for beam in BEAMS},
        items[[*KEY, "word"]],
        Counter(),
        FillerAnalysis(baseline="position"),
    )
    predicted = {beam: list(conversion.predict(beam, [as_scored(items)])) for beam in BEAMS}
    shifts = conversion.fillers.shifts
    test = beam_differences([SUITE], predicted, "time", "ms", shifts, action_beams={})
    return {"with the fits": test["p"].item(), "as fitted": test["p_for_these_seeds"].item()}


def main() -> None:
    random = np.random.default_rng(0)
    significant = pd.DataFrame(p_values(random) for _ in range(TRIES)) < 0.05
    table = significant.mean().rename_axis("test").reset_index(name="share_significant")
    write_table(
        table.assign(tries=TRIES, data="simulated"), PUBLISHED.parent / "beam_calibration.csv"
    )
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
