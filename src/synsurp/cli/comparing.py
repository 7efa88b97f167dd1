from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from synsurp.cli.options import FrequencyColumn, roles, values_by_key


def compare(
    times: Annotated[Path, Argument(help="A table with a row for each reader and word, or word.")],
    surprisal: Annotated[
        list[Path], Argument(help="Files from `synsurp score`. Each is named by its file name.")
    ],
    output: Annotated[Path, Option(help="The folder for tables and figures.")],
    column: Annotated[
        list[str] | None,
        Option(
            metavar="ROLE=NAME",
            help="The column for a role: sentence_id, word_index, word, time, and optionally "
            "reader, sentence_index, order or freq. By default a column has its role's name.",
        ),
    ] = None,
    baseline: Annotated[
        str, Option(help="In lme4's notation, over your columns. `. + age` adds to the default.")
    ] = ".",
    predictor: Annotated[
        list[str] | None, Option(help="A term under test. [default: surp and prev_surp]")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Rows to leave out.")
    ] = None,
    first_index: Annotated[
        int | None, Option(help="A first word's position. [default: 0 if any row has 0, else 1]")
    ] = None,
    frequency: Annotated[
        Path | None, Option(help="Words and their counts. [default: WikiText-2, downloaded]")
    ] = None,
    frequency_column: FrequencyColumn = None,
    log_time: Annotated[bool, Option(help="Fit the logarithm. A signed measure has none.")] = True,
    rules: Annotated[
        Literal["default", "paper"], Option(help="`paper` is the published analysis.")
    ] = "default",
    unigram: Annotated[bool, Option(help="Add a unigram model, as a control.")] = False,
    name: Annotated[str | None, Option(help="The analysis's name in the tables.")] = None,
) -> None:
    """Test how well each model's surprisal predicts reading times, or another measure."""
    from synsurp.figures import curve, drawing, ppp
    from synsurp.stats import api
    from synsurp.stats.settings import ANALYSIS_TABLES
    from synsurp.stats.surprisal_files import by_model
    from synsurp.tables.writing import check_output, write_table

    for table in ANALYSIS_TABLES:
        check_output(output / f"{table}.csv", times, *surprisal, *filter(None, [frequency]))
    tables = api.compare(
        times,
        by_model(surprisal),
        columns=roles(column),
        baseline=baseline,
        predictors=predictor or ("surp", "prev_surp"),
        exclude=values_by_key(exclude, "--exclude"),
        first_index=first_index,
        frequency=frequency,
        frequency_columns=roles(frequency_column, "--frequency-column"),
        log_time=log_time,
        rules=rules,
        unigram=unigram,
        name=name,
    )
    for title, rows in tables.items():
        write_table(rows, output / f"{title}.csv")
    for title, draw in (("ppp", ppp.draw), ("curve", curve.draw)):
        drawing.render(draw, tables[title], [output / f"{title}.png", output / f"{title}.pdf"])
    overall = tables["ppp"].query("subset == 'all'")
    columns = ["model", "seed", "n", "delta_loglik", "delta_loglik_per_token", "slope", "p"]
    shown = overall[columns + ["cause"] * int(overall["cause"].any())]
    print(shown.to_string(index=False, na_rep="", float_format="{:.4g}".format))
    if not overall["converged"].all():
        print(f"Some fits did not converge; see {output / 'fits.csv'}")
