from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from synsurp.cli.options import Device
from synsurp.errors import InputError


def annotate(
    text: Annotated[list[Path], Argument(help="Files of raw UTF-8 text, or folders of them.")],
    parser: Annotated[Path, Option(metavar="FOLDER", help="As in results/STUDY/parser.")],
    output: Annotated[Path, Option(metavar="TREES", help="The file to make, one tree a line.")],
    min_tokens: Annotated[int, Option(min=1, help="Shorter sentences are skipped.")] = 3,
    max_tokens: Annotated[int, Option(min=1, max=150, help="So are longer ones.")] = 60,
    device: Device = "auto",
) -> None:
    """Parse raw text into model-labelled trees that `synsurp train` reads."""
    from synsurp.silver.raw_text import text_files

    files = text_files(text)
    if output.exists():
        raise InputError(f"{output} exists already; move it, or choose another --output")

    from synsurp.models.devices import choose_device
    from synsurp.silver import annotation
    from synsurp.silver.parser_storage import load_parser

    opened = load_parser(parser, choose_device(device))
    annotation.annotate(files, opened, output, min_tokens, max_tokens)
