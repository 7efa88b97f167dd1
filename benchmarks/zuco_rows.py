"""How many of ZuCo's gaze durations each set of rules keeps."""

import pandas as pd
from workloads import PUBLISHED, reading_times, word_counts

from synsurp.stats.comparison import Comparison
from synsurp.stats.predictive_power import rows_to_fit
from synsurp.stats.settings import Analysis
from synsurp.tables.writing import write_table


def main() -> None:
    kept = []
    for analysis in (Analysis(), Analysis(rules="paper")):
        rows, _ = rows_to_fit(reading_times("zuco"), word_counts(), {}, analysis)
        kept.append((analysis.rules, len(rows), len(Comparison(rows, analysis, {}).rows)))
    table = pd.DataFrame(kept, columns=["rules", "before_trimming", "after_trimming"])
    write_table(table, PUBLISHED.parent / "zuco_rows.csv")
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
