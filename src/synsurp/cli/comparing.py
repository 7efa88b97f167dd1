from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from synsurp.errors import InputError


def compare(
    times: Annotated[Path, Argument(help="A table with one row for each reader and word.")],
    surprisal: Annotated[
        list[Path], Argument(help="Files from `synsurp score`. Each is named by its file name.")
    ],
    output: Annotated[Path, Option(help="The folder for tables and the figure.")],
    column: Annotated[
        list[str] | None,
        Option(
            metavar="ROLE=NAME",
            help="The column for a role: reader, sentence_id, word_index, word, time, and "
            "optionally order or freq. By default a column has its role's name.",
        ),
    ] = None,
    frequency: Annotated[
        Path | None, Option(help="Lines of word and count. [default: WikiText-2, downloaded]")
    ] = None,
    log_time: Annotated[bool, Option(help="Fit the logarithm of the times.")] = True,
    rules: Annotated[
        Literal["default", "paper"], Option(help="Frequency and exclusion rules.")
    ] = "default",
) -> None:
    """Test how well each model's surprisal predicts reading times."""
    from synsurp.figures import drawing, ppp
    from synsurp.stats import api
    from synsurp.stats.surprisal_files import by_model
    from synsurp.tables.writing import check_output, write_table

    if malformed := [pair for pair in column or [] if "=" not in pair]:
        raise InputError(f"--column {malformed[0]}: write ROLE=NAME, such as time=RT")
    columns = dict(pair.split("=", 1) for pair in column or [])
    tables = api.compare(
        times,
        by_model(surprisal),
        columns=columns,
        frequency=frequency,
        log_time=log_time,
        rules=rules,
    )
    for name in tables:
        check_output(output / f"{name}.csv", times, *surprisal)
    for name, table in tables.items():
        write_table(table, output / f"{name}.csv")
    drawing.render(ppp.draw, tables["ppp"], [output / "ppp.png", output / "ppp.pdf"])
    overall = tables["ppp"].query("subset == 'all'")
    shown = overall[["model", "seed", "n", "delta_loglik", "delta_loglik_per_token", "slope", "p"]]
    print(shown.to_string(index=False, float_format="{:.4g}".format))
