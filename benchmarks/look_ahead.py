"""How much the published search, which looks ahead, changes surprisal and predictive power."""

import typer
from workloads import PUBLISHED, corpus, power_on_zuco, reading_times, trained

import synsurp
from synsurp.models.devices import choose_device
from synsurp.tables.writing import write_table

RECIPE = {"optimiser": "adam", "learning_rate": 0.004, "dropout": 0.2, "weight_decay": 0.1}


def main(device: str = "auto") -> None:
    """Train one RNNG unmasked with GPT-2's pieces, and score ZuCo both ways."""
    where, words = choose_device(device), reading_times("zuco").words
    model = trained("rnng", corpus("gpt2"), where, epochs=6, **RECIPE, legal_actions="published")
    scored = {
        rule: synsurp.score(words, model, legal_actions=rule, device=device)
        for rule in ("published", "prefix")
    }
    published, prefix = (table["surprisal_bits"] for table in scored.values())
    table = power_on_zuco(scored, "legal_actions").assign(
        words=len(words),
        mean_surprisal_bits=[published.mean(), prefix.mean()],
        mean_absolute_difference_bits=(published - prefix).abs().mean(),
        largest_difference_bits=(published - prefix).abs().max(),
        correlation=published.corr(prefix),
    )
    write_table(table, PUBLISHED / "legal_actions.csv")
    print(table.T.to_string(header=False))


if __name__ == "__main__":
    typer.run(main)
