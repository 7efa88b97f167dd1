"""The demo from start to end, and what reruns after each kind of change."""

import os
import shutil
from collections import Counter

import pandas as pd
import pytest
import yaml
from conftest import ROOT
from workflows import Project, targets

from synsurp.tables.writing import read_record

STUDY_1 = Counter(regress=1, study1_table=9, draw=4, recovery=1)
FILLERS = Counter(effects_in_ms=1, study2_table=3, draw=3)
STUDY_2 = FILLERS + Counter(effects_in_bits=1, parses=1)
RECORD = Counter(provenance=1)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    project.snakemake()
    return project


def test_the_demo_recovers_what_was_planted(demo):
    checks = pd.read_csv(demo.folder / "results/demo/tables/recovery.csv")
    assert len(checks) == 2 + 6 + 4
    assert checks["passed"].all(), checks


def test_every_output_says_simulated(demo):
    results = demo.folder / "results/demo"
    tables, surprisals = (
        list(results.glob("tables/*.csv")),
        list(results.rglob("surprisal.parquet")),
    )
    assert (len(tables), len(surprisals)) == (18, 17)
    assert {note for path in tables for note in pd.read_csv(path)["note"]} == {"simulated"}
    assert {read_record(path)["note"] for path in surprisals} == {"simulated"}


def test_forcing_changes_only_ambiguous_sentences(demo):
    run = demo.folder / "results/demo/surprisal/model=rnng-lc/seed=1/beam=50"
    free, forced = (
        pd.read_parquet(run / f"dataset={name}/surprisal.parquet") for name in ("sap", "sap-forced")
    )
    change = (
        (forced["surprisal_bits"] - free["surprisal_bits"]).abs().groupby(free["sentence_id"]).max()
    )
    assert change.filter(like="-unambiguous").max() < 1e-3
    assert change.filter(like="-ambiguous").median() > 0.5


def test_nothing_reruns_after_a_touch_on_another_device_or_from_the_resolved_config(demo):
    (demo.folder / "src/synsurp/training/loop.py").touch()
    assert demo.pending() == {}
    assert demo.pending("--config", "device=cpu") == {}
    assert demo.pending("--configfile", "results/demo/provenance/config.yaml") == {}


def add_model(config):
    config["models"]["wide"] = {"like": "rnng", "architecture": {"width": 40}}
    config["study1"]["models"].append("wide")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (
            lambda config: config.update(seeds=[1, 2]),
            Counter(train=7, evaluate=7, score=17, models=1) + STUDY_1 + STUDY_2,
        ),
        (
            lambda config: config["study2"]["word_beams"].append(3),
            Counter(score=2, effects_in_bits=1) + FILLERS,
        ),
        (lambda config: config["study1"].update(regression={"terms": ["length", "surp"]}), STUDY_1),
        (lambda config: config["study2"].update(regression={"reader_slopes": ["surp"]}), FILLERS),
        (add_model, Counter(train=1, evaluate=1, score=1, models=1) + STUDY_1),
        (
            lambda config: config["models"]["cag"].update(training={"dropout": 0.3}),
            Counter(train=1, evaluate=1, score=1, models=1) + STUDY_1,
        ),
    ],
    ids=["seed", "beam", "formula", "filler formula", "new model", "one model's training"],
)
def test_a_changed_setting_reruns_just_what_depends_on_it(demo, change, expected):
    assert demo.pending(*demo.study("config.yaml", change)) == expected + RECORD


@pytest.mark.parametrize(
    ("file", "expected"),
    {
        "src/synsurp/figures/gpe.py": Counter(draw=1),
        "src/synsurp/stats/lme4.R": STUDY_1 + FILLERS,
        "src/synsurp/search/beam.py": Counter(score=17, evaluate=7, models=1) + STUDY_1 + STUDY_2,
        "src/synsurp/training/loop.py": Counter(train=7, score=17, evaluate=7, models=1)
        + STUDY_1
        + STUDY_2,
    }.items(),
)
def test_an_edited_file_reruns_just_what_depends_on_it(demo, file, expected):
    with demo.edited(file):
        assert demo.pending() == expected


@pytest.mark.parametrize("file", ["src/synsurp/models/lstm.py", "src/synsurp/stats/lme4.R"])
def test_a_comment_reruns_nothing(demo, file):
    with demo.edited(file, "\n# a comment\n"):
        assert demo.pending() == {}


def test_a_larger_budget_parses_only_the_further_shard(demo):
    def change(config):
        config["silver"]["tokens"] += config["silver"]["shard_tokens"]

    jobs = demo.pending(*demo.study("config.yaml", change))
    assert (jobs["annotate"], jobs["treebank"], jobs["parser"], jobs["silver_text"]) == (1, 1, 0, 0)


def test_a_new_corpus_leaves_the_treebank_alone(demo):
    def change(config):
        config["study1"]["corpora"].append("fillers")

    assert not {"treebank", "silver_text", "train"} & set(
        demo.pending(*demo.study("config.yaml", change))
    )


def test_a_study_of_loaded_models_trains_nothing_and_reruns_by_content(demo, causal_folder):
    own = demo.folder / "own"
    shutil.copytree(demo.folder / "results/demo/models/rnng", own / "rnng")
    shutil.copytree(causal_folder, own / "causal")
    shutil.copy(demo.folder / "results/demo/simulated/gaze.csv", own)
    study = {
        "study": "loaded",
        "seeds": [1],
        "test_sentences": 50,
        "prepared_treebank": "results/demo/treebank",
        "models": {"rnng": {"load": "own/rnng/seed={seed}"}, "hf": {"huggingface": "own/causal"}},
        "frequency": ["results/demo/simulated/frequency.csv"],
        "corpora": {"gaze": {"path": "own/gaze.csv"}},
        "study1": {
            "corpora": ["gaze"],
            "analyses": {"published": {}, "entropy": {"predictors": ["entropy_bits"]}},
            "regression": {"folds": 2},
        },
    }
    (demo.folder / "loaded.yaml").write_text(yaml.safe_dump(study))
    tables = targets("loaded", "tables/models.csv", "tables/ppp.csv")
    options = "--configfile", "loaded.yaml", "--", *tables
    assert "rule train" not in demo.snakemake(*options)
    theirs, ours = (
        pd.read_csv(demo.folder / f"results/{name}/tables/models.csv").query("model == 'rnng'")
        for name in ("demo", "loaded")
    )
    assert ours["development_loss"].item() == pytest.approx(
        theirs["development_loss_in_training"].item()
    )
    assert ours["bracket_f1"].item() == pytest.approx(theirs["bracket_f1"].item())
    power = pd.read_csv(demo.folder / "results/loaded/tables/ppp.csv")
    assert power.groupby("analysis")["model"].agg(set).to_dict() == {
        "published": {"rnng", "hf", "unigram"},
        "entropy": {"rnng"},
    }
    (own / "gaze.csv").touch()
    assert demo.pending(*options) == {}
    for file, rule in [
        ("gaze.csv", "corpus"),
        ("causal/model.safetensors", "score_huggingface"),
        ("rnng/seed=1/weights.safetensors", "score"),
    ]:
        with demo.edited(f"own/{file}"):
            os.utime(own / file, (1e9, 1e9))  # another file, with an older date
            assert demo.pending(*options)[rule] == 1


def test_the_unigram_control_is_redundant_with_the_default_baseline(demo):
    control = pd.read_csv(demo.folder / "results/demo/tables/ppp.csv").query("model == 'unigram'")
    assert set(control["cause"]) == {"redundant with the baseline"}
    assert control[["p", "df"]].isna().all(axis=None)


def test_publishing_leaves_the_users_files(demo):
    folder = demo.folder / "results/published/demo"
    demo.snakemake("publish")
    (folder / "tables/notes.txt").write_text("mine")
    (folder / "tables/old.csv").write_text("of an earlier run")
    with (folder / ".published").open("a") as manifest:
        manifest.write("tables/old.csv\n")
    demo.snakemake("publish")
    assert (folder / "tables/notes.txt").read_text() == "mine"
    assert (folder / "tables/ppp.csv").exists()
    assert not (folder / "tables/old.csv").exists()


def test_the_report_has_both_studies(demo):
    demo.snakemake("--report", "report.html")
    text = (demo.folder / "report.html").read_text()
    assert all(words in text for words in ("Study 1", "Study 2", "Red bars force the wrong parse"))


def test_figures_are_redrawn_from_tables_without_data_models_or_r(tmp_path):
    project = Project(tmp_path)
    for module in ("rpy2", "torch"):
        (tmp_path / "src" / f"{module}.py").write_text("raise ImportError")
    published = "results/published/open-small"
    shutil.copytree(ROOT / published / "tables", tmp_path / published / "tables")
    assert "profiles/default" in project.snakemake("figures")
    drawn, committed = (
        {path.name for path in (root / published / "figures").iterdir()}
        for root in (tmp_path, ROOT)
    )
    assert drawn == committed
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["published"]


def test_an_lme4_that_cannot_fit_is_found_before_training(tmp_path):
    project = Project(tmp_path)
    with project.edited(
        "src/synsurp/stats/lme4.R", 'mkLmerDevfun <- function(...) stop("no cholmod")'
    ):
        assert "no cholmod" in project.snakemake(succeeds=False)
    assert not list(tmp_path.glob("results/demo/*/*"))
