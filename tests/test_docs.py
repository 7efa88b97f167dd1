import os
import re
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import ROOT
from rscript import rscript
from snakemake.utils import update_config

from synsurp.study.config import Config


def test_the_config_reference_is_current():
    page = runpy.run_path(ROOT / "docs/write_config_reference.py")["page"]()
    assert (ROOT / "docs/config.md").read_text() == page


def test_tables_of_measurements_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    script = runpy.run_path(ROOT / "docs/write_tables.py")
    for path in script["PAGES"]:
        page = path.read_text()
        emptied = re.sub(r"(?<=-->\n)(\|.*\n)+", "", page)
        assert script["filled"](emptied) == page


def test_a_difference_on_syntaxgym_has_the_interval_of_plain_r(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "docs")
    from tables.seeds import TWO_SEEDS
    from tables.study import percent_correct
    from tables.syntaxgym import paired_test

    pair = [percent_correct(model, TWO_SEEDS) for model in ("cag", "transformer")]
    mean, error, _ = paired_test(*pair)
    read = f'rows <- read.csv("{TWO_SEEDS}/predictions_by_seed.csv")'
    plain = """
    rows <- rows[!duplicated(rows[c("suite", "model", "seed")]), ]
    rows <- subset(rows, !suite %in% c("fgd-embed3", "fgd-embed4", "nn-nv-rpl"))
    of <- function(name) 100 * xtabs(accuracy ~ suite + seed, subset(rows, model == name))
    a <- of("cag"); b <- of("transformer"); gap <- rowMeans(a) - rowMeans(b)
    residuals <- tapply(gap - mean(gap), sub("_.*", "", names(gap)), sum)
    stopifnot(length(gap) == 31, length(residuals) == 9)
    parts <- c(9 / 8 * sum(residuals^2) / 31^2, var(colMeans(a)) / 2, var(colMeans(b)) / 2)
    df <- sum(parts)^2 / sum(parts^2 / c(8, 1, 1))
    cat(mean(gap) + qt(c(0.025, 0.975), df) * sqrt(sum(parts)))
    """
    assert error.interval(mean) == pytest.approx(rscript(read + plain, tmp_path), abs=1e-4)


def test_alike_models_seldom_differ_on_syntaxgym_though_families_and_seeds_do(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    from tables.study import percent_correct
    from tables.syntaxgym import paired_test

    suites, normal = percent_correct("cag").columns, np.random.default_rng(0).normal
    family, names = pd.factorize(suites.str.split("_").str[0])

    def two_seeds():
        of_suites = normal(0, 20, len(names))[family] + normal(0, 8, len(suites))
        of_seeds = normal(0, 2.5, (2, 1)) + normal(0, 8, (2, len(suites)))
        return pd.DataFrame(of_suites + of_seeds, columns=suites)

    pairs = [(two_seeds(), two_seeds()) for _ in range(200)]

    def share_significant(renamed):
        tests = (paired_test(*(each.rename(columns=renamed) for each in pair)) for pair in pairs)
        return np.mean([p <= 0.05 for *_, p in tests])

    assert share_significant(str) <= 0.07
    assert share_significant(lambda suite: suite.replace("_", "-")) > 0.1  # each its own family


def run_as_written(page, tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    environment = os.environ | {"PATH": f"{sys.prefix}/bin{os.pathsep}{os.environ['PATH']}"}
    text = (ROOT / "docs" / page).read_text()
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        command = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
        subprocess.run([*command, code], cwd=tmp_path, env=environment, check=True)


def test_the_page_on_contrasts_runs_as_written(tmp_path):
    run_as_written("contrast.md", tmp_path)
    assert pd.read_csv(tmp_path / "results/agreement/predictions.csv")["beam"].tolist() == [1, 10]
    assert (tmp_path / "results/agreement/regions.png").read_bytes().startswith(b"\x89PNG")


def test_imports_point_as_the_page_on_architecture_says():
    table = (ROOT / "docs/architecture.md").read_text().split("| folders | job |")[1]
    rows = [
        re.findall(r"`(\w+)`", line.split("|")[1]) for line in table.splitlines() if "| `" in line
    ]
    level = {folder: number for number, row in enumerate(rows) for folder in row}
    upwards = {
        (f"{path.parent.name}/{path.stem}", folder)
        for path in (ROOT / "src/synsurp").glob("*/*.py")
        for folder in re.findall(r"from synsurp\.(\w+)", path.read_text())
        if folder != path.parent.name and level.get(folder, 99) <= level[path.parent.name]
    }
    assert upwards == {("models/storage", "backbone")}


def test_the_tutorial_runs_as_written(tmp_path):
    run_as_written("tutorial.md", tmp_path)
    results = tmp_path / "results/tutorial"
    terms = set(pd.read_csv(results / "covariates/coefficients.csv")["term"])
    assert {"condition[unambiguous]", "log(prev_RT)"} <= terms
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
