"""How much two seeds of one architecture differ, in the published study that has two."""

import pandas as pd

from synsurp.figures.drawing import display
from synsurp.figures.nested import statistic_behind_p
from tables.cells import PUBLISHED, Rows, span
from tables.study import ALPHA, ANALYSES, percent_correct, read

TWO_SEEDS = PUBLISHED / "open-small/tables"


def spread() -> Rows:
    yield "between two seeds in `open-small`", "range over its models"
    accuracies = [percent_correct(model, TWO_SEEDS) for model in read("models", TWO_SEEDS)["model"]]
    deviations = pd.Series([seeds.mean(axis=1).std() for seeds in accuracies])
    yield "SD of SyntaxGym accuracy, in points", span(deviations, 1)
    for analysis in ANALYSES:
        fits = read("ppp", TWO_SEEDS, dataset="zuco", analysis=analysis, subset="all")
        deviations = fits.groupby("model")["delta_loglik"].std()
        yield f"SD of ΔLogLik on ZuCo, {analysis} analysis", span(deviations, 0)
    runs = [*(("zuco", analysis) for analysis in ANALYSES), ("natural-stories", "default")]
    for dataset, analysis in runs:
        tests = read("between_seeds", TWO_SEEDS, dataset=dataset, analysis=analysis)
        adds = (tests["p"] <= ALPHA) & (tests["sign"] == "positive")
        yield (
            f"χ² of one over the other on {display(dataset)}, {analysis} analysis",
            f"{span(statistic_behind_p(tests), 1)}; it adds in {adds.sum()} of {len(tests)}",
        )
    effects = read("gpe", TWO_SEEDS, unit="bits", region="mean", model="rnng-lc", forced=False)
    yield "SD of `rnng-lc`'s garden-path effects, in bits", span(effects["sd_over_seeds"], 2)
