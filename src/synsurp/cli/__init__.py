"""The `synsurp` command. Each subcommand imports its libraries itself, so `--help` is instant."""

import sys

import typer

from synsurp.cli import annotating, comparing, contrasting, installing, scoring, training
from synsurp.errors import reported
from synsurp.memory import tune_memory

app = typer.Typer(
    help="Surprisal from sequential and syntactic language models, tested against human reading.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    scoring.score,
    scoring.parse,
    scoring.show,
    comparing.compare,
    contrasting.contrast,
    annotating.annotate,
    training.train,
    installing.init,
    installing.doctor,
):
    app.command()(command)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    tune_memory()
    with reported():
        app(prog_name="synsurp")
