"""What each of the authors' rules does to the gain on ZuCo: added to ours, or taken from theirs.

The last fits show how much of the default's gain a richer baseline takes.
"""

import pandas as pd
import typer
from workloads import GPT2, PUBLISHED, comparison_on_zuco, inputs, surprisal

from synsurp.stats.settings import RULES
from synsurp.tables.writing import labelled, write_table


def main(model: list[str] = typer.Option([GPT2, "rnng-gpt2", "rnng-lc"])) -> None:
    surprisals = {name: surprisal(name, "zuco") for name in model}
    swaps = [(rules, swap, ".") for rules in ("default", "paper") for swap in ((), *zip(RULES))]
    richer = inputs().config.analysis_of("zuco", "frequency-by-length").baseline
    tables = []
    for rules, swapped, baseline in [*swaps, ("default", (), richer)]:
        zuco = comparison_on_zuco(surprisals, rules=rules, swapped_rules=swapped, baseline=baseline)
        gains = pd.DataFrame({"model": model, "n": len(zuco.rows)})
        gains["delta_loglik"] = [round(zuco.gain(name)[0], 2) for name in model]
        tables.append(labelled(gains, rules=rules, swapped="".join(swapped), baseline=baseline))
        print(tables[-1].to_string(index=False, header=False), flush=True)
    write_table(pd.concat(tables), PUBLISHED.parent / "zuco_rules.csv")


if __name__ == "__main__":
    typer.run(main)
