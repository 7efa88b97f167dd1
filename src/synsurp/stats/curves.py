"""The response against a model's first predictor, with all else taken out."""

from collections.abc import Hashable

import pandas as pd

from synsurp.corpora.words import KEY
from synsurp.stats.comparison import Comparison
from synsurp.stats.design import RESPONSE, values_of
from synsurp.stats.formulas import Variable
from synsurp.stats.settings import is_measure

_BINS = 12


def curve(comparison: Comparison, model: Hashable) -> pd.DataFrame:
    """Mean partial residuals in bins of equally many words, with 95% intervals over words."""
    variables = comparison.tested[0]
    variable = next((each for each in variables if is_measure(each.name)), variables[0])
    design, fit = comparison.fit([model], [model], in_test=False)
    rows = comparison.rows_with([model])
    data = design.data(rows)
    # Words keep their own departures from the line. Only what differs within a word comes out.
    word = rows.groupby(KEY).ngroup()
    within = [e.group for e in design.random if data[e.group].groupby(word).nunique().max() > 1]
    own = design.columns_of(comparison.tested[0])
    line = data[own] @ fit.slopes[own].fillna(0) + rows[RESPONSE].mean()
    points = pd.DataFrame({"x": values_of(variable, rows), "fitted": line})
    points["y"] = rows[RESPONSE] - fit.predict(data, within) + line
    if points["x"].dtype == "category":
        points["x"] = points["x"].cat.codes
    points = points.groupby(word).mean()
    bins = points.groupby(
        points["x"].rank(method="min", pct=True).mul(_BINS).clip(upper=_BINS - 1) // 1
    )
    means, reach = bins.mean(), 1.96 * bins["y"].sem()
    analysis = comparison.analysis
    return pd.DataFrame(
        {
            "predictor": str(variable),
            "value": means["x"],
            "response": str(Variable(analysis.response, "log" * analysis.log_time)),
            "mean": means["y"],
            "lower": means["y"] - reach,
            "upper": means["y"] + reach,
            "fitted": means["fitted"],
            "words": bins.size(),
        }
    )
