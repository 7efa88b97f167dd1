from pathlib import Path

from synsurp.simulation.readers import simulate
from synsurp.simulation.settings import SimulatedReaders
from synsurp.tables.writing import write_table


def run(settings: SimulatedReaders, outputs: list[Path]) -> None:
    """Write the simulated experiments."""
    tables = simulate(settings)
    for path in outputs:
        write_table(tables[path.name].assign(note="simulated"), path)
