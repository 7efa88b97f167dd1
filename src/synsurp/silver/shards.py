"""Cutting raw text into shards of tokenised sentences, which are parsed one by one."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path

import pandas as pd

from synsurp.silver.overlap import runs_of
from synsurp.silver.raw_text import read_paragraphs
from synsurp.silver.selection import Selection
from synsurp.silver.settings import DEVELOPMENT, Silver
from synsurp.tables.writing import write_table
from synsurp.text.tokens import Convention

_HELD_OUT_SENTENCES = 25  # of each held-out document, so that many documents are heard


def write_shards(
    files: Sequence[Path],
    unseen: Collection[tuple[str, ...]],
    settings: Silver,
    convention: Convention,
    folder: Path,
) -> None:
    """Write 0.txt, 1.txt and so on, a file for development, and two tables of what went where.

    All of the text is cut, so that a larger budget of tokens only adds shards to parse.
    """
    selection = Selection(convention, settings.min_tokens, settings.max_tokens)
    counts: Counter[tuple[str, str]] = Counter()
    dropped, seen = [], set()

    def documents() -> Iterator[list[list[str]]]:
        for path in files:
            for name, group in groupby(read_paragraphs(path), lambda each: each.document):
                paragraphs = list(group)
                text = " ".join(paragraph.text for paragraph in paragraphs)
                # All of the text is tested, so that no run hides behind a skipped sentence.
                runs = runs_of(chain.from_iterable(map(selection.split, text.split())))
                if hash(text) in seen:
                    counts["documents", "dropped: repeated"] += 1
                elif any(map(unseen.__contains__, runs)):
                    counts["documents", "dropped: overlap with an unseen text"] += 1
                    dropped.append(name)
                else:
                    yield [tokens for each in paragraphs for tokens in selection.sentences(each)]
                seen.add(hash(text))

    for number, sentences in enumerate(documents(), start=1):
        use = "training" if number % settings.held_out_every else DEVELOPMENT
        counts["documents", use] += 1
        shards: dict[object, list[str]] = {}
        for tokens in sentences if use == "training" else sentences[:_HELD_OUT_SENTENCES]:
            shard = counts["tokens", use] // settings.shard_tokens if use == "training" else use
            shards.setdefault(shard, []).append(" ".join(tokens) + "\n")
            counts["sentences", use] += 1
            counts["tokens", use] += len(tokens)
        for name, lines in shards.items():
            with (folder / f"{name}.txt").open("a", encoding="utf-8") as file:
                file.writelines(lines)
    counts.update({("sentences", f"skipped: {cause}"): n for cause, n in selection.skipped.items()})
    rows = [(*key, count) for key, count in sorted(counts.items())]
    write_table(pd.DataFrame(rows, columns=["unit", "fate", "count"]), folder / "counts.csv")
    write_table(pd.DataFrame({"document": dropped}), folder / "overlapping.csv")


def read_shard(folder: Path, name: str, tokens: int | None) -> list[list[str]]:
    """Its sentences, up to the one that reaches `tokens`. Past the text's end there are none."""
    path, sentences, read = folder / f"{name}.txt", [], 0
    for line in path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []:
        if tokens is not None and read >= tokens:
            break
        sentences.append(line.split(" "))
        read += len(sentences[-1])
    return sentences
