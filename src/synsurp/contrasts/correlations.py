"""Whether models find the same items hard as readers do."""

import numpy as np
import pandas as pd


def correlations(by_item: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r over items between each model's effects and readers', with Fisher's interval."""
    key, is_human = ["suite", "contrast", "region"], by_item["model"] == "human"
    both = by_item[~is_human].merge(
        by_item.loc[is_human, [*key, "item", "estimate"]], on=[*key, "item"]
    )
    rows = []
    for labels, pairs in both.dropna().groupby(["unit", "model", "beam", *key], sort=False):
        values = pairs[["estimate_x", "estimate_y"]]
        r = values.corr().iloc[0, 1] if (values.std() > 1e-9).all() else np.nan
        reach = 1.96 / np.sqrt(len(pairs) - 3) if len(pairs) > 3 else np.nan
        interval = np.tanh(np.arctanh(np.clip(r, -0.999999, 0.999999)) + np.array([-reach, reach]))
        rows.append((*labels, r, *interval, len(pairs)))
    return pd.DataFrame(
        rows, columns=["unit", "model", "beam", *key, "r", "lower", "upper", "n_items"]
    )
