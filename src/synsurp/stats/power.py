"""Study 1: how much each model's surprisal adds to a baseline regression of reading times."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2

from synsurp.corpora.reading_times import ReadingTimes
from synsurp.corpora.stimuli import KEY
from synsurp.progress import progress
from synsurp.stats import lme4
from synsurp.stats.held_out import held_out_tables
from synsurp.stats.predictors import Scaling, describe_times, exclude, surprisal_at, variables_of
from synsurp.stats.settings import PowerAnalysis
from synsurp.stats.surprisal_files import Run

_TRIM_SD = 3
_RANDOM: dict[str, list[str]] = {"reader": []}


class Subset:
    """Rows that are trimmed and fitted by themselves."""

    def __init__(self, rows: pd.DataFrame, analysis: PowerAnalysis) -> None:
        self.analysis = analysis
        self.terms = [t for t in analysis.baseline if "order" in rows or "order" not in t]
        self._use(rows)
        residual = self.design["response"] - self.baseline.predict(self.design, ["reader"])
        excess = (residual - residual.mean()) / residual.std()
        self._use(rows[(excess if analysis.rules == "paper" else excess.abs()) <= _TRIM_SD])

    def _use(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self.design = Scaling.of(rows, self.terms).design(rows, self.terms)
        response = np.log(rows["time"]) if self.analysis.log_time else rows["time"]
        self.design = self.design.assign(response=response, reader=rows["reader"])
        self.baseline = self.fit(self.design)

    def with_models(self, *surprisals: pd.DataFrame) -> tuple[pd.DataFrame, Scaling]:
        """The design with each model's terms, the first's under their own names; and its scale."""
        terms, parts, scalings = self.analysis.surprisal_terms, [self.design], []
        for number, surprisal in enumerate(surprisals):
            rows = self.rows.join(surprisal_at(self.rows, surprisal, variables_of(terms)))
            scalings.append(Scaling.of(rows, terms))
            parts.append(scalings[-1].design(rows, terms).add_suffix("'" * number))
        return pd.concat(parts, axis=1), scalings[0]

    @staticmethod
    def fit(design: pd.DataFrame) -> lme4.Fit:
        return lme4.fit(
            design, "response", list(design.columns.drop(["response", "reader"])), _RANDOM
        )


def analyse(
    rows: pd.DataFrame, runs: Mapping[Run, pd.DataFrame], analysis: PowerAnalysis
) -> dict[str, pd.DataFrame]:
    """The tables ppp, nested, exclusions, heldout and heldout_pairs, from described times."""
    rows, account = exclude(rows, variables_of(analysis.terms), runs.values(), drop_unseen=True)
    long = rows["sentence_length"] >= rows["sentence_length"].mean()
    parts = {"all": rows} | ({} if long.all() else {"long": rows[long], "short": rows[~long]})
    averaged = _average_seeds(runs)
    exclusions = [("all", *step) for step in account]
    power, nested, subsets = [], [], {}
    with progress("fitting", len(parts) * len(runs)) as advance:
        for name, part in parts.items():
            subsets[name] = subset = Subset(part, analysis)
            if name != "all":
                exclusions += [(name, "all rows", len(rows)), (name, "sentence length", len(part))]
            exclusions.append((name, "trimmed residuals", len(subset.rows)))
            for run, surprisal in runs.items():
                labels = {"model": run.model, "seed": run.seed, "subset": name}
                power.append(labels | predictive_power(subset, surprisal))
                advance(1)
            nested += [{"subset": name} | test for test in _nested_tests(subset, averaged)]
    lost = pd.DataFrame(exclusions, columns=["subset", "step", "rows_left"])
    lost.insert(2, "rows_lost", -lost.groupby("subset")["rows_left"].diff().fillna(0).astype(int))
    everything = subsets["all"]
    designs = {model: everything.with_models(each)[0] for model, each in averaged.items()}
    sentences = everything.rows["sentence_id"]
    return {
        "ppp": pd.DataFrame(power),
        "nested": pd.DataFrame(nested),
        "exclusions": lost,
        **held_out_tables(Subset.fit, everything.design, designs, sentences, analysis),
    }


def default_subset(
    corpus: ReadingTimes, counts: Counter[str], surprisals: Iterable[pd.DataFrame]
) -> Subset:
    """The rows of the default analysis that all of `surprisals` share."""
    analysis = PowerAnalysis()
    rows = describe_times(*corpus, counts, analysis.rules)
    rows, _ = exclude(rows, variables_of(analysis.terms), surprisals, drop_unseen=True)
    return Subset(rows, analysis)


def predictive_power(subset: Subset, surprisal: pd.DataFrame) -> dict[str, Any]:
    """The gain over the baseline. Slopes are in units of the response for each bit."""
    design, scaling = subset.with_models(surprisal)
    fit = subset.fit(design)
    gain = fit.log_likelihood - subset.baseline.log_likelihood
    return {
        "n": len(design),
        "delta_loglik": gain,
        "delta_loglik_per_token": gain / len(design),
        **_likelihood_ratio(subset.baseline, fit, subset.analysis.surprisal_terms),
        "slope": fit.slopes["surp"] / scaling.deviation["surp"],
        "slope_se": fit.errors["surp"] / scaling.deviation["surp"],
        "converged": not fit.warnings,
    }


def _nested_tests(subset: Subset, models: Mapping[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    """What `added` explains beyond `base`, for each model and the baseline, in both directions."""
    terms = subset.analysis.surprisal_terms
    alone = {name: subset.fit(subset.with_models(each)[0]) for name, each in models.items()}
    for name, fit in alone.items():
        test = _likelihood_ratio(subset.baseline, fit, terms)
        yield {"base": "baseline", "added": name, **test, "sign": _sign(fit)}
    together: dict[frozenset[str], lme4.Fit] = {}
    for base, added in permutations(models, 2):
        if (pair := frozenset([base, added])) not in together:
            together[pair] = subset.fit(subset.with_models(models[base], models[added])[0])
            term = "surp'"
        else:
            term = "surp"
        test = _likelihood_ratio(alone[base], together[pair], terms)
        yield {"base": base, "added": added, **test, "sign": _sign(together[pair], term)}


def _sign(fit: lme4.Fit, term: str = "surp") -> str:
    return "positive" if fit.slopes[term] > 0 else "negative" if fit.slopes[term] < 0 else ""


def _likelihood_ratio(smaller: lme4.Fit, larger: lme4.Fit, added: Sequence[str]) -> dict[str, Any]:
    statistic = max(0.0, 2 * (larger.log_likelihood - smaller.log_likelihood))
    return {"chi_square": statistic, "df": len(added), "p": chi2.sf(statistic, len(added))}


def _average_seeds(runs: Mapping[Run, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return {
        model: pd.concat(each for run, each in runs.items() if run.model == model)
        .groupby(KEY, as_index=False)["surprisal_bits"]
        .mean()
        for model in dict.fromkeys(run.model for run in runs)
    }
