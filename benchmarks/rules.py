"""What each of the authors' rules does to the gain on ZuCo: added to ours, or taken from theirs."""

from pathlib import Path

import pandas as pd
import typer
from workloads import PUBLISHED, power_on_zuco

from synsurp.stats.settings import RULES
from synsurp.tables.writing import labelled, write_table


def main(results: Path = Path("results/open-medium")) -> None:
    """For each model that has scored ZuCo there, at its first seed."""
    surprisals = {}
    for folder in sorted(results.glob("surprisal/model=*")):
        for beam in (0, 10):
            for path in sorted(folder.glob(f"*/beam={beam}/dataset=zuco/surprisal.parquet"))[:1]:
                surprisals[folder.name.removeprefix("model=")] = pd.read_parquet(path)
    tables = []
    for rules in ("default", "paper"):
        for swapped in ((), *zip(RULES)):
            # Readers' slopes change the test, and not the gain.
            settings = {"rules": rules, "swapped_rules": swapped, "reader_slopes": ()}
            fits = power_on_zuco(surprisals, "model", **settings)[["model", "n", "delta_loglik"]]
            tables.append(labelled(fits.round(2), rules=rules, swapped="".join(swapped)))
            print(tables[-1].to_string(index=False, header=False), flush=True)
    write_table(pd.concat(tables), PUBLISHED.parent / "zuco_rules.csv")


if __name__ == "__main__":
    typer.run(main)
