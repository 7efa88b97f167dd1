import os
import re
import runpy
import shutil
import subprocess
import sys

import pandas as pd
import yaml
from conftest import ROOT
from snakemake.utils import update_config

from synsurp.study.config import Config


def test_the_config_reference_is_current():
    page = runpy.run_path(ROOT / "docs/write_config_reference.py")["page"]()
    assert (ROOT / "docs/config.md").read_text() == page


def test_the_tutorial_runs_as_written(tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    environment = os.environ | {"PATH": f"{sys.prefix}/bin{os.pathsep}{os.environ['PATH']}"}
    text = (ROOT / "docs/tutorial.md").read_text()
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        command = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
        subprocess.run([*command, code], cwd=tmp_path, env=environment, check=True)
    results = tmp_path / "results/tutorial"
    assert set(pd.read_csv(results / "comparison/ppp.csv")["model"]) == {"cag", "narrow"}
    for picture in ("sentence.png", "comparison/ppp.png"):
        assert (results / picture).read_bytes().startswith(b"\x89PNG")


def test_the_examples_of_extending_make_a_valid_study():
    values = yaml.safe_load((ROOT / "workflow/studies/open-small.yaml").read_text())
    text = (ROOT / "docs/extending.md").read_text()
    for example in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        update_config(values, yaml.safe_load(example))
    config = Config.checked(values, "docs/extending.md")
    assert config.architecture_of("cag-lc").system == "left-corner"
    assert config.study2.fillers == "mine"


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page}: {target}"
