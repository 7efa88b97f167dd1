from pathlib import Path

from synsurp.figures.drawing import draw_from_file


def run(figure: str, table: Path, outputs: list[Path]) -> None:
    """Draw one figure from its table."""
    draw_from_file(figure, table, outputs)
