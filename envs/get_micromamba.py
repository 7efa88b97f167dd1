"""Install micromamba from conda-forge into the given folder, on a machine with no conda at all."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def main(folder: str) -> None:
    records = await solve(["conda-forge"], ["micromamba"], virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=False)


asyncio.run(main(sys.argv[1]))
os._exit(0)  # some releases of py-rattler crash while the interpreter shuts down
