"""How much to simulate, and the effects to plant."""

from pydantic import Field

from synsurp.settings import Settings


class SimulatedTrees(Settings):
    """Trees drawn from the demo's grammar, as `$SIMULATED/{train,dev,test}.mrg`."""

    sentences: int = Field(3000, ge=20, le=10_000_000)
    """Training trees. The other two splits get a twentieth as many."""
    seed: int = Field(0, ge=0)
    """Seeds the draws."""


class SimulatedReaders(Settings):
    """Readers whose times follow the grammar's own surprisal."""

    readers: int = Field(20, ge=3, le=100_000)
    """Readers in each corpus."""
    sentences: int = Field(100, ge=12, le=100_000)
    """Sentences that each reads."""
    items: int = Field(12, ge=2, le=1000)
    """Garden-path items for each construction."""
    log_slope: float = 0.03
    """Planted in gaze durations: log ms for each bit. Half as much spills over."""
    ms_slope: float = 6.0
    """Planted in self-paced times: ms for each bit. Half as much spills over."""
    seed: int = Field(0, ge=0)
    """Seeds the draws."""


class Simulation(Settings):
    """Data made by the project. With this section, every output says "simulated"."""

    trees: SimulatedTrees = SimulatedTrees()
    readers: SimulatedReaders = SimulatedReaders()
