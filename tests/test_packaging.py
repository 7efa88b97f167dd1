import os
import subprocess
import sys
import tarfile
import tomllib
import zipfile

import torch
from conftest import ROOT
from packaging.requirements import Requirement


def run(*command, cwd, **options):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def test_a_wheel_built_from_the_sdist_gives_a_workflow_that_runs(tmp_path):
    build = sys.executable, "-m", "hatchling", "build", "-d", tmp_path, "-t"
    run(*build, "sdist", cwd=ROOT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        archive.extractall(tmp_path / "source", filter="data")
    run(*build, "wheel", cwd=next((tmp_path / "source").iterdir()))
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    run(sys.executable, "-m", "synsurp", "init", "project", cwd=tmp_path, env=environment)
    assert (tmp_path / "project/profiles/default/config.yaml").is_file()
    plan = run(
        sys.executable, "-m", "snakemake", "--dry-run", cwd=tmp_path / "project", env=environment
    )
    assert "rule train:" in plan


def test_torch_is_bounded_by_the_release_whose_private_operators_are_tested():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (allowed,) = (each.specifier for each in map(Requirement, listed) if each.name == "torch")
    major, minor = map(int, torch.__version__.split(".")[:2])
    assert f"{major}.{minor}" in allowed
    assert f"{major}.{minor + 1}" not in allowed
