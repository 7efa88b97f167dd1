"""Study 1's tables: how much each model adds to a baseline regression of reading times."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from synsurp.corpora.frequency import log_frequencies
from synsurp.corpora.reading_times import ReadingTimes, measured
from synsurp.corpora.words import KEY
from synsurp.errors import InputError
from synsurp.progress import log, progress
from synsurp.stats.comparison import Comparison
from synsurp.stats.curves import curve
from synsurp.stats.design import RESPONSE, values_of
from synsurp.stats.formulas import Formula, Variable
from synsurp.stats.held_out import held_out_tables
from synsurp.stats.nested import between_models, between_seeds, with_holm
from synsurp.stats.predictors import Places, describe_times, exclude, story_of, with_variables
from synsurp.stats.random_effects import baseline_for
from synsurp.stats.settings import Analysis
from synsurp.stats.surprisal_files import Run, seeds_by_model
from synsurp.tables.writing import labelled
from synsurp.units import BITS_PER_NAT

UNIGRAM = Run("unigram", 0)
_FEWEST_ROWS = 30  # of a subset by sentence length


def rows_to_fit(
    corpus: ReadingTimes,
    counts: Counter[str],
    models: Mapping[Any, pd.DataFrame],
    analysis: Analysis,
) -> tuple[pd.DataFrame, list[tuple[str, int]]]:
    """The rows that all models share, before trimming; and how many each step left."""
    rows = describe_times(*corpus, counts, analysis.paper_rules)
    names = [name for name in analysis.names() if name != "order"]
    rows = with_variables(rows, [analysis.response, *names])
    baseline = baseline_for(analysis, rows)
    formula = Formula(baseline.fixed + analysis.tested, baseline.random)
    rows = with_variables(rows, formula.names())
    response = values_of(Variable(analysis.response), rows)
    if response.dtype == "category":
        raise InputError(f"the response {analysis.response} holds text, and not numbers")
    if analysis.response != "time":
        response = measured(response, signed=None)
    if analysis.log_time and (negative := (response[~rows["excluded"]] <= 0).sum()):
        raise InputError(
            f"{negative:,} values of the response are negative or zero, so it has no logarithm. "
            "For a signed measure, give `--no-log-time`, or `signed: true` in a study's corpus"
        )
    rows[RESPONSE] = np.log(response.where(response > 0)) if analysis.log_time else response
    return exclude(rows, formula, models.values(), "unseen_words" in analysis.paper_rules)


def analyse(
    corpus: ReadingTimes,
    counts: Counter[str],
    runs: Mapping[Run, pd.DataFrame],
    analysis: Analysis,
    with_unigram: bool = False,
) -> dict[str, pd.DataFrame]:
    """The tables that docs/analyses.md lists, by name."""
    rows, account = rows_to_fit(corpus, counts, runs, analysis)
    if with_unigram and analysis.measures() == {"surprisal_bits"}:
        control = _unigram(corpus, counts)
        if Places(rows, analysis.names()).measures(control).notna().all(axis=None):
            runs = {**runs, UNIGRAM: control}
        else:
            log("no unigram control: the corpus has no row for some of the words that it needs")
    means, models = with_means_of_seeds(runs, analysis)
    long = rows["sentence_length"] >= rows["sentence_length"].mean()
    parts = {"all": rows}
    if min(long.sum(), (~long).sum()) >= _FEWEST_ROWS:
        parts |= {"long": rows[long], "short": rows[~long]}
    exclusions = [("all", *step) for step in account]
    subsets, power, nested = {}, [], []
    with progress("fitting", len(parts) * (len(runs) + len(means) ** 2)) as advance:
        for name, part in parts.items():
            subsets[name] = subset = Comparison(part, analysis, models)
            if name != "all":
                exclusions += [(name, "all rows", len(rows)), (name, "sentence length", len(part))]
            exclusions.append((name, "trimmed residuals", len(subset.rows)))
            for run in runs:
                labels = {"model": run.model, "seed": run.seed, "subset": name}
                power.append(labels | predictive_power(subset, run))
                advance(1)
            for test in between_models(subset, means):
                nested.append({"subset": name} | test)
                advance(1)
    everything = subsets["all"]
    log(story_of([*account, ("trimmed residuals", len(everything.rows))]))
    lost = pd.DataFrame(exclusions, columns=["subset", "step", "rows_left"])
    lost.insert(2, "rows_lost", -lost.groupby("subset")["rows_left"].diff().fillna(0).astype(int))
    curves = [labelled(curve(everything, key), model=model) for model, key in means.items()]
    return {
        "ppp": pd.DataFrame(power).astype({"df": "Int64"}),
        "nested": with_holm(pd.DataFrame(nested)),
        "between_seeds": between_seeds(everything, list(runs)),
        "exclusions": lost,
        **held_out_tables(everything, means, list(runs)),
        **_fit_tables(subsets, list(runs)),
        "curve": pd.concat(curves),
    }


def predictive_power(subset: Comparison, model: Hashable) -> dict[str, Any]:
    test, rows = subset.test(model), len(subset.rows)
    gain = test.pop("delta_loglik")
    return {"n": rows, "delta_loglik": gain, "delta_loglik_per_token": gain / rows, **test}


def _fit_tables(subsets: Mapping[str, Comparison], runs: list[Run]) -> dict[str, pd.DataFrame]:
    """The fits behind `ppp`, and the coefficients of the baseline and of each model's fullest."""
    fits, coefficients = [], []
    for name, subset in subsets.items():
        response = Variable(subset.analysis.response, "log" * subset.analysis.log_time)
        baseline = subset.fit([], [], False)
        for run in [None, *runs]:
            labels: dict[str, Any] = {"model": "baseline", "seed": None, "subset": name}
            made = [baseline]
            if run:
                labels |= {"model": run.model, "seed": run.seed}
                fullest = subset.fullest(run)
                made = [subset.fit([run], [], False), subset.fit([run], [run], False)]
                if fullest is not made[-1]:
                    made += [subset.fit([run], [], True), fullest]
                made = [each for each in made if each is not baseline]
            coefficients.append(labelled(made[-1].coefficients(), **labels))
            fits += [
                labels
                | {
                    "formula": f"{response} ~ {design.written()}",
                    "n": len(subset.rows),
                    "loglik": fit.log_likelihood,
                    "converged": not fit.warnings,
                    "singular": fit.singular,
                    "redundant": ", ".join(fit.slopes.index[fit.slopes.isna()]),
                    "warnings": fit.warnings,
                }
                for design, fit in made
            ]
    tables = {"fits": pd.DataFrame(fits), "coefficients": pd.concat(coefficients)}
    return {name: table.astype({"seed": "Int64"}) for name, table in tables.items()}


def _unigram(corpus: ReadingTimes, counts: Counter[str]) -> pd.DataFrame:
    """Each whole word's surprisal by its count plus one, or by the corpus's own frequencies."""
    words, times = corpus
    if "freq" in times:
        log_count = words.join(times.groupby(KEY)["freq"].first(), on=KEY)["freq"]
        total = np.logaddexp.reduce(log_count.groupby(words["word"]).first().dropna())
    else:
        log_count = log_frequencies(words["word"], counts, "default")
        total = np.log(counts.total() + len(counts) + 1)
    return words.assign(surprisal_bits=(total - log_count) * BITS_PER_NAT)


def with_means_of_seeds(
    runs: Mapping[Run, pd.DataFrame], analysis: Analysis
) -> tuple[dict[str, Run], dict[Run, pd.DataFrame]]:
    """The run that stands for each model in tests between models; and all runs with those."""
    means, tables = {}, dict(runs)
    for model, seeds in seeds_by_model(runs).items():
        means[model] = seeds[0] if len(seeds) == 1 else Run(model, seed=-1)
        by_word = pd.concat(runs[run] for run in seeds).groupby(KEY, as_index=False)
        tables.setdefault(means[model], by_word[sorted(analysis.measures())].mean())
    return means, tables
