from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from synsurp.cli.options import Device
from synsurp.errors import InputError


def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Write a runnable copy of the workflow."""
    from synsurp.study.template import copy_workflow

    copy_workflow(folder)
    print(f"Run the demo in {folder} with: snakemake --cores all")


def doctor(device: Device = "auto") -> None:
    """Check that lme4 fits, that the device computes, and that the data is intact."""
    from synsurp.study.checks import check_data, check_device, check_lme4

    healthy = True
    for name, check in (
        ("lme4", check_lme4),
        ("device", lambda: check_device(device)),
        ("data", check_data),
    ):
        try:
            print(f"ok      {name}: {check()}", flush=True)
        except (InputError, RuntimeError) as error:
            print(f"FAILED  {name}: {error}", flush=True)
            healthy = False
    raise Exit(0 if healthy else 1)
