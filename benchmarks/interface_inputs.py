"""Write what interfaces.py times the commands on."""

from itertools import islice

import numpy as np
import pandas as pd
from interfaces import SIZES, WORK
from workloads import inputs

from synsurp.corpora.sources import data_folder
from synsurp.corpora.treebanks import TreeReader
from synsurp.silver.raw_text import read_paragraphs
from synsurp.text.sentences import split_sentences

NOVEL = data_folder() / "text/novels/the-age-of-innocence.txt"
READERS = 40


def reading_times(sentences: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulated times, and the made-up surprisal that they follow."""
    random = np.random.default_rng(0)
    rows = [(n, *word) for n, each in enumerate(sentences) for word in enumerate(each.split())]
    words = pd.DataFrame(rows, columns=["sentence_id", "word_index", "word"])
    words["surprisal_bits"] = random.gamma(4, 2, len(words))
    times = words.merge(pd.DataFrame({"reader": range(READERS)}), how="cross")
    noise = random.normal(0, 0.2, READERS)[times["reader"]] + random.normal(0, 0.3, len(times))
    times["time"] = np.exp(5.5 + 0.01 * times.pop("surprisal_bits") + noise).round()
    return times, words


def main() -> None:
    paragraphs = [each.text for each in read_paragraphs(NOVEL)][100:]
    split = (words for text in paragraphs for words in split_sentences(text.split()))
    plain = (each for each in split if 8 <= len(each) <= 22 and each[-1].endswith("."))
    sentences = [" ".join(words) for words in plain if '"' not in "".join(words)]
    tagged = TreeReader(inputs().treebank(), tagged=True).splits()["train"]
    trees = list(islice(tagged, 0, None, 4))
    for size, count in SIZES.items():
        (folder := WORK / size).mkdir(parents=True, exist_ok=True)
        (folder / "sentences.txt").write_text("\n".join(sentences[:count]))
        (folder / "text.txt").write_text("\n".join(paragraphs if count > 1 else sentences[:1]))
        (folder / "trees.mrg").write_text("\n".join(map(str, trees[: 25 * count])))
        items = [
            (item, condition, " ".join(sentence.split()[start:]), 5 - start)
            for item, sentence in enumerate(sentences[: max(1, count // 2)])
            for condition, start in (("whole", 0), ("cut", 1))
        ]
        columns = ["item", "condition", "sentence", "critical"]
        pd.DataFrame(items, columns=columns).to_csv(folder / "items.csv", index=False)
        times, words = reading_times(sentences[: max(4, count)])
        times.to_csv(folder / "times.csv", index=False)
        words.to_csv(folder / "bits.csv", index=False)


if __name__ == "__main__":
    main()
