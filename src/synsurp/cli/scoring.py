from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from synsurp.cli.options import Device, roles

Input = Annotated[
    Path,
    Argument(
        metavar="INPUT",
        help="One sentence a line; or a table (csv, tsv, xlsx, parquet) with a `sentence` column, "
        "or with `sentence_id` and `word`.",
    ),
]
Model = Annotated[str, Option(help="cag, rnng, rnng-lc, rnng-gpt2, a model folder, or hf:NAME.")]
Parser = Annotated[str, Option(help="cag, rnng, rnng-lc, rnng-gpt2, or a model folder.")]
ActionBeam = Annotated[
    int | None, Option(help="Candidates kept at each step. [default: max(100, 2 x word beam)]")
]
WordBeam = Annotated[int, Option(help="Parses kept after each piece.")]
Column = Annotated[
    list[str] | None,
    Option(
        metavar="ROLE=NAME",
        help="The column for a role: sentence; or sentence_id, word, and optionally word_index "
        "and sentence_index. By default a column has its role's name.",
    ),
]
RegionMarks = Annotated[
    str | None, Option(metavar="MARKS", help="Characters that divide regions, such as '/|'.")
]
SplitSentences = Annotated[bool, Option(help="Whether a row may hold several sentences.")]


def score(
    source: Input,
    output: Annotated[Path, Option(help="Its suffix picks parquet, csv, tsv or xlsx.")],
    model: Model = "cag",
    word_beam: WordBeam = 10,
    action_beam: ActionBeam = None,
    fast_track: Annotated[
        int | None, Option(help="Shifts always kept at each step. [default: action beam / 100]")
    ] = None,
    legal_actions: Annotated[
        Literal["prefix", "published"] | None, Option(help="[default: as the model was trained]")
    ] = None,
    leading_space: Annotated[bool, Option(help="For hf: a space before the first word.")] = False,
    column: Column = None,
    region_marks: RegionMarks = None,
    split_sentences: SplitSentences = True,
    device: Device = "auto",
) -> None:
    """Write each word's surprisal, in bits."""
    from synsurp.scoring import api
    from synsurp.tables.writing import check_output, write_table

    check_output(output, source)
    table = api.score(
        source,
        model,
        word_beam=word_beam,
        action_beam=action_beam,
        fast_track=fast_track,
        legal_actions=legal_actions,
        leading_space=leading_space,
        columns=roles(column),
        region_marks=region_marks,
        split_sentences=split_sentences,
        device=device,
    )
    write_table(table, output, table.attrs)


def parse(
    source: Input,
    model: Parser = "cag",
    best: Annotated[int, Option("--best", "-k", min=1, help="Trees for each sentence.")] = 1,
    output: Annotated[Path | None, Option(help="Also draw them, as png, pdf or svg.")] = None,
    word_beam: WordBeam = 10,
    column: Column = None,
    region_marks: RegionMarks = None,
    split_sentences: SplitSentences = True,
    device: Device = "auto",
) -> None:
    """Print the best trees: sentence, rank, share of the beam and tree, separated by tabs."""
    from synsurp.scoring import api

    if output:
        from synsurp.figures import drawing, trees
        from synsurp.tables.writing import check_output

        check_output(output, suffixes=drawing.SUFFIXES)
    table = api.parse(
        source,
        model,
        best=best,
        word_beam=word_beam,
        columns=roles(column),
        region_marks=region_marks,
        split_sentences=split_sentences,
        device=device,
    )
    for row in table.itertuples():
        print(row.sentence_id, row.rank, f"{row.probability:.3f}", row.parse, sep="\t")
    if output:
        drawing.render(trees.draw, table, [output])


def show(
    sentence: str,
    output: Annotated[Path, Option(help="Its suffix picks png, pdf or svg.")],
    model: Parser = "cag",
    word_beam: WordBeam = 100,
    device: Device = "auto",
) -> None:
    """Draw one sentence's surprisal, how its competing parses rise and fall, and their trees."""
    from synsurp.figures import drawing
    from synsurp.figures.sentence import draw
    from synsurp.scoring import api
    from synsurp.tables.writing import check_output

    check_output(output, suffixes=drawing.SUFFIXES)
    drawing.render(draw, api.rivals(sentence, model, word_beam=word_beam, device=device), [output])
