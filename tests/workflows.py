"""Running Snakemake in a scratch copy of the workflow and the package."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import yaml
from conftest import ROOT

from synsurp.study.template import copy_workflow


def targets(study, *files):
    return [f"results/{study}/{file}" for file in files]


class Project:
    def __init__(self, folder, data=None):
        self.folder = folder
        copy_workflow(folder)
        shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("shipped"))
        (folder / "src/synsurp/shipped").symlink_to(ROOT / "src/synsurp/shipped")
        self.environment = os.environ | {
            "PYTHONPATH": str(folder / "src"),
            "SYNSURP_DATA": str(data or folder / "resources"),
        }

    def snakemake(self, *arguments, succeeds=True):
        command = [Path(sys.prefix, "bin", "snakemake"), "--cores", "2", *arguments]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
        return done.stdout

    def pending(self, *arguments):
        """How many jobs of each rule would run."""
        rules = re.findall(
            r"^(?:local)?rule (\w+):", self.snakemake("--dry-run", *arguments), re.MULTILINE
        )
        return Counter(rule for rule in rules if rule != "all")

    def study(self, start, change):
        """Write a changed copy of a study file, and return the arguments that select it."""
        config = yaml.safe_load((self.folder / start).read_text())
        change(config)
        (self.folder / "changed.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        return "--configfile", "changed.yaml"

    @contextmanager
    def edited(self, name, addition="\nedited = 1\n"):
        path = self.folder / name
        content, times = path.read_bytes(), path.stat()
        path.write_bytes(content + addition.encode())
        try:
            yield
        finally:
            path.write_bytes(content)
            os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
