from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from synsurp.cli.options import Device, FrequencyColumn, roles, values_by_key
from synsurp.cli.scoring import ActionBeam, RegionMarks, SplitSentences
from synsurp.errors import InputError

_TABLES = (
    "regions",
    "contrasts",
    "contrast_items",
    "beam_differences",
    "predictions",
    "filler_fit",
    "correlations",
)
_MOST_PRINTED = 40  # rows


def contrast(
    items: Annotated[
        list[Path], Argument(metavar="INPUT...", help="Tables of items, or SyntaxGym's JSON.")
    ],
    output: Annotated[Path, Option(help="The folder for tables and figures.")],
    model: Annotated[
        list[str] | None, Option(help="As for `score`; repeat it. [default: cag]")
    ] = None,
    word_beam: Annotated[
        list[str] | None, Option(metavar="N[,N...]", help="Word beams. [default: 10]")
    ] = None,
    action_beam: ActionBeam = None,
    column: Annotated[
        list[str] | None,
        Option(
            metavar="ROLE=NAME",
            help="The column for a role: item, condition (once for each factor), suite; and "
            "sentence with critical, or region with text, or region once for each.",
        ),
    ] = None,
    spillover: Annotated[int, Option(help="Words after the critical one.")] = 2,
    region_marks: RegionMarks = None,
    split_sentences: SplitSentences = True,
    contrast: Annotated[
        list[str] | None, Option(help="'a - b' or '(a - b) - (c - d)'. [default: by the design]")
    ] = None,
    prediction: Annotated[list[str] | None, Option(help="Such as '(2;%a%) > (2;%b%)'.")] = None,
    fillers: Annotated[Path | None, Option(help="Reading times, to predict effects in ms.")] = None,
    filler_column: Annotated[
        list[str] | None, Option(metavar="ROLE=NAME", help="As `--column` of `compare`.")
    ] = None,
    filler_exclude: Annotated[list[str] | None, Option(metavar="COLUMN=VALUE")] = None,
    frequency: Annotated[Path | None, Option(help="As for `compare`.")] = None,
    frequency_column: FrequencyColumn = None,
    human: Annotated[Path | None, Option(help="Readers' times for the items.")] = None,
    human_column: Annotated[
        list[str] | None,
        Option(
            metavar="ROLE=NAME", help="For item, condition, time; region, or reader and word_index."
        ),
    ] = None,
    device: Device = "auto",
) -> None:
    """Test a factorial experiment: surprisal by region, contrasts, and predictions."""
    from synsurp.contrasts import api
    from synsurp.figures import accuracy, contrasts, drawing, regions
    from synsurp.tables.writing import check_output, write_table

    widths = ",".join(word_beam or ["10"]).split(",")
    if not all(width.strip().isdecimal() for width in widths):
        raise InputError(f"--word-beam {','.join(widths)}: give whole numbers, such as 1,10,100")
    for title in _TABLES:
        check_output(output / f"{title}.csv", *items, *filter(None, [fillers, human, frequency]))
    tables = api.contrast(
        items,
        model or "cag",
        word_beam=list(map(int, widths)),
        action_beam=action_beam,
        columns=roles(column),
        spillover=spillover,
        region_marks=region_marks,
        split_sentences=split_sentences,
        contrasts=contrast or (),
        predictions=prediction or (),
        fillers=fillers,
        filler_columns=roles(filler_column, "--filler-column"),
        filler_exclude=values_by_key(filler_exclude, "--filler-exclude"),
        frequency=frequency,
        frequency_columns=roles(frequency_column, "--frequency-column"),
        human=human,
        human_columns=roles(human_column, "--human-column"),
        device=device,
    )
    for title, table in tables.items():
        write_table(table, output / f"{title}.csv")
    for title, draw in (
        ("regions", regions.draw),
        ("contrasts", contrasts.draw),
        ("predictions", accuracy.draw),
    ):
        if len(tables[title]):
            drawing.render(
                draw, tables[title], [output / f"{title}.{kind}" for kind in ("png", "pdf")]
            )
    overall = tables["contrasts"].query("region in ('mean', 'total')")
    for shown in overall, tables["predictions"].drop(columns="prediction"):
        if 0 < len(shown) <= _MOST_PRINTED:
            print(shown.to_string(index=False, float_format="{:.3g}".format), end="\n\n")
    print(f"The tables and figures are in {output}")
