"""The table of the model card."""

import json

import pandas as pd

from synsurp.models.folders import SHIPPED
from tables.cells import PUBLISHED, Rows, model_name, number

# What benchmarks/model_card.py calls a measure: its row's title, and its decimals.
_MEASURES = {
    "dev perplexity_without_ends": ("perplexity, 494 development sentences", 0),
    "test perplexity_without_ends": ("perplexity, 733 test sentences", 0),
    "test token_perplexity": ("the same, with the ends of sentences", 0),
    "ZuCo NR perplexity": ("perplexity, ZuCo's task NR", 0),
    "dev bracket_f1": ("labelled bracket F1, development", 1),
    "test bracket_f1": ("labelled bracket F1, test", 1),
    "SyntaxGym accuracy": ("SyntaxGym, % correct", 1),
    "ZuCo default delta_loglik": ("ΔLogLik on ZuCo, default analysis", 0),
    "ZuCo default chi_square_in_test": ("its test, χ² with 2 df", 1),
    "ZuCo published delta_loglik": ("ΔLogLik on ZuCo, published analysis", 0),
}


def measures() -> Rows:
    table = pd.read_csv(PUBLISHED / "shipped/models.csv")
    values = table.pivot(index="measure", columns="model", values="value")
    values = values.sort_values("ZuCo NR perplexity", axis=1)
    yield "", *map(model_name, values)
    yield "parameters of its own", *map(_size, values)
    for measure, (title, digits) in _MEASURES.items():
        yield title, *(number(value, digits) for value in values.loc[measure])


def _size(model: str) -> str:
    if not (path := SHIPPED / model / "model.json").exists():
        return ""
    return f"{json.loads(path.read_bytes())['parameters'] / 1e6:.1f}M"
