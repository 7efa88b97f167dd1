"""The measurements on the shipped models' card, and GPT-2's beside them."""

import math
import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import torch
import typer
from workloads import GPT2, PUBLISHED, corpus, power_on_zuco, replace_rows, surprisal

import synsurp
from synsurp.contrasts.syntaxgym import averaged_suites
from synsurp.corpora.sources import data_folder
from synsurp.models.devices import choose_device
from synsurp.models.storage import load_model
from synsurp.pretrained.loading import open_pretrained
from synsurp.pretrained.running import Runner
from synsurp.scoring.evaluation import evaluate
from synsurp.search.settings import Beam
from synsurp.text.spacing import as_shown

NR_TOKENS = 7776  # with hyphens kept whole, as the authors count them
Measures = Iterator[tuple[str, float]]


def on_trees(model: str, split: str) -> Measures:
    """GPT-2 has no end of sentence, so perplexity is also given without that cost."""
    if model != GPT2:
        opened = load_model(model, choose_device("auto"))
        scores = evaluate(opened, corpus("bpe"), split, Beam(), most=1000)
        yield from ((f"{split} {name}", value) for name, value in scores.items())
        return
    pretrained = open_pretrained(model.removeprefix("hf:"), torch.device("cpu"))
    sentences = [tree.words() for tree in corpus("bpe").trees(split)]
    texts = pretrained.tokenizer([as_shown(each, are_tokens=True).text for each in sentences])
    found = Runner(pretrained).run(texts["input_ids"], lambda chances, _: chances[:, :0])
    nats = -sum(rows[:-1, 0].sum() for *_, rows in found)
    yield f"{split} perplexity_without_ends", math.exp(nats / sum(map(len, sentences)))


def on_zuco(model: str) -> Measures:
    words = surprisal(model, "zuco")
    bits = words.loc[words["sentence_id"].str.startswith("NR"), "surprisal_bits"].sum()
    yield "ZuCo NR perplexity", 2 ** (bits / NR_TOKENS)
    for analysis, rules in ("default", "default"), ("published", "paper"):
        fit = power_on_zuco({model: words}, "model", rules=rules).iloc[0]
        for name in ("n", "delta_loglik", "chi_square_in_test", "p", "slope", "slope_se"):
            yield f"ZuCo {analysis} {name}", fit[name]


def on_syntaxgym(model: str) -> Measures:
    held = synsurp.contrast(data_folder() / "syntaxgym", model)["predictions"]
    yield "SyntaxGym accuracy", 100 * averaged_suites(held).mean()


PARTS: dict[str, Callable[[str], Measures]] = {
    "dev": lambda model: on_trees(model, "dev"),
    "test": lambda model: on_trees(model, "test"),
    "zuco": on_zuco,
    "syntaxgym": on_syntaxgym,
}


def main(
    model: list[str] = typer.Option(["cag", "rnng", "rnng-lc", "rnng-gpt2", GPT2]),
    part: list[str] = typer.Option(list(PARTS)),
) -> None:
    """At word beam 10. Measures that are not taken again stay in the table."""
    path = PUBLISHED / "models.csv"
    for name in model:
        for title in part:
            started = time.process_time()
            rows = pd.DataFrame(PARTS[title](name), columns=["measure", "value"])
            print(
                f"{name}, {title}: {time.process_time() - started:.0f} s",
                rows.to_string(),
                sep="\n",
            )
            finite = rows[np.isfinite(rows["value"])]
            replace_rows(path, finite.assign(model=name), key=["model", "measure"])


if __name__ == "__main__":
    typer.run(main)
