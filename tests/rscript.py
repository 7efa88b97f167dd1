import subprocess
import sys
from pathlib import Path


def rscript(code, folder):
    """The numbers that plain R prints."""
    (folder / "plain.R").write_text("suppressMessages(library(lme4))\n" + code)
    command = [Path(sys.prefix, "bin", "Rscript"), "plain.R"]
    return [float(x) for x in subprocess.check_output(command, cwd=folder, text=True).split()]
