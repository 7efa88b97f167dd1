from pathlib import Path

from synsurp.figures.drawing import draw_from_file
from synsurp.progress import log
from synsurp.study.plan import FIGURES


def run(results: Path) -> None:
    """Draw every figure whose table is there, for every study, published ones included."""
    for tables in sorted([*results.glob("*/tables"), *results.glob("published/*/tables")]):
        for figure, name in FIGURES.items():
            if (table := tables / f"{name}.csv").exists():
                outputs = [
                    tables.parent / "figures" / f"{figure}.{kind}" for kind in ("png", "pdf")
                ]
                draw_from_file(figure, table, outputs)
                log(f"drew {outputs[0]}")
