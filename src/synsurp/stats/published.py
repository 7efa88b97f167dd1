"""What Yoshida, Sugimoto & Oseki (2025) found on ZuCo, with models trained on BLLIP."""

import pandas as pd

# Their Figure 2, best first. The paper gives the order and no values.
RANKING = ("cag", "rnng", "transformer", "lstm", "cag-nocomp", "rnng-nocomp")

NESTED_TESTS = pd.DataFrame(
    [
        (1, "all", "lstm", "transformer", 16.75),
        (1, "all", "lstm", "rnng", 315.7),
        (1, "all", "transformer", "cag", 308.5),
        (1, "all", "rnng-nocomp", "rnng", 369.8),
        (1, "all", "cag-nocomp", "cag", 372.0),
        (1, "all", "rnng", "cag", 11.42),
        (2, "short", "rnng", "cag", 0.8359),
        (2, "long", "rnng", "cag", 14.793),
    ],
    columns=["published_table", "subset", "base", "added", "published_chi_square"],
).astype({"published_table": "Int64"})
