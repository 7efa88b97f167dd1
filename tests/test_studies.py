"""The study files, and the layouts of data that only their owners have."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import ROOT
from layouts import write_raw_bllip, write_zuco_mat
from workflows import Project, targets

import synsurp
from synsurp.errors import InputError
from synsurp.simulation.readers import simulate, true_surprisal
from synsurp.simulation.settings import SimulatedReaders
from synsurp.study.config import Config

PAPER = "workflow/studies/paper.yaml"


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("training.epoch", 3, "training.epoch: unknown key"),
        ("training.dropout", 1.5, "training.dropout: Input should be less than 1"),
        ("seeds", [1, 1], "seeds: a value is listed twice"),
        (
            "models.cag.architecture.width",
            30,
            "models.cag.architecture: width 30 is not a multiple",
        ),
        ("models.cag.architecture.wdith", 8, "models.cag.architecture: wdith: unknown key"),
        ("models.mine", {}, "models.mine.like: give one of"),
        ("study", "../up", "study: String should match"),
        ("study1.corpora", ["zuco"], "study1.corpora: zuco is not one of"),
        (
            "study1.regression",
            {"terms": ["surp", "system('ls')"]},
            "study1.regression.terms.1: .* is no term",
        ),
        ("study2.model", "lstm", "study2.model: lstm is not one of"),
        ("study2.word_beams", [0], "study2.word_beams.0"),
    ],
)
def test_a_bad_setting_is_refused_by_name(key, value, message):
    section = config = yaml.safe_load((ROOT / "config.yaml").read_text())
    *parents, last = key.split(".")
    for parent in parents:
        section = section[parent]
    section[last] = value
    with pytest.raises(InputError, match=f"config.yaml: {message}"):
        Config.checked(config, "config.yaml")


@pytest.mark.parametrize(
    ("study", "trainings", "scorings"),
    [("open-small", 14, 125), ("open-medium", 14, 149), ("open", 23, 267), ("paper", 23, 149)],
)
def test_each_study_builds_its_whole_grid(tmp_path, study, trainings, scorings):
    jobs = Project(tmp_path).pending("--configfile", f"workflow/studies/{study}.yaml")
    assert (jobs["train"], jobs["score"]) == (trainings, scorings)


def test_seeds_can_be_chosen_on_the_command_line(tmp_path):
    """Snakemake hands over the numbers in a list as text."""
    study = "--configfile", "workflow/studies/open-medium.yaml"
    assert Project(tmp_path).pending(*study, "--config", "seeds=[1]")["train"] == 7


def test_missing_licensed_files_are_reported_before_any_job(tmp_path):
    said = Project(tmp_path).snakemake("--configfile", PAPER, succeeds=False)
    for words in ("LDC2000T43", "resources/bllip", "sap-official/Fillers.csv", "sapbenchmark"):
        assert words in said
    assert not list(tmp_path.glob("results/paper/*/*"))


def test_paper_runs_shrunk_on_simulated_files_in_the_official_layouts(
    tmp_path, data, gpt2, causal_folder
):
    project, resources = Project(tmp_path), tmp_path / "resources"
    for group in ("sap", "frequency"):
        shutil.copytree(data / group, resources / group)
    write_raw_bllip(resources / "bllip")
    tables = simulate(SimulatedReaders(readers=4, sentences=24, items=2))
    (resources / "sap-official").mkdir()
    for ours, theirs in (("fillers", "Fillers"), ("item_times", "ClassicGardenPathSet")):
        table = tables[f"{ours}.csv"].replace(",", "%2C", regex=True)
        table.to_csv(resources / f"sap-official/{theirs}.csv", index=False)
    tables["items.csv"].to_csv(tmp_path / "items.csv")
    for reader, rows in tables["gaze.csv"].groupby("reader"):
        sentences = [
            list(zip(s["word"], s["time"] // 2, strict=True))
            for _, s in rows.groupby("sentence_id")
        ]
        write_zuco_mat(resources / "zuco-mat", "Z" + "ABCD"[reader], "SR", sentences)

    def shrink(config):
        config["models"] = {
            "rnng-lc": {"architecture": {"width": 8, "layers": 1}},
            "gpt2": {"huggingface": str(causal_folder)},
        }
        config.update(device="cpu", seeds=[1], test_sentences=2)
        config["training"].update(epochs=1, precision="float32")
        config["search"].update(least_action_beam=10)
        config["corpora"]["zuco"] = {"layout": "zuco-mat", "path": "$DATA/zuco-mat"}
        config["study1"].update(models=["rnng-lc"], word_beam=2)
        config["study2"].update(word_beams=[2], references=["gpt2"], items="items.csv")

    # The demo makes the other tables and figures, which are the same in every study.
    wanted = "tables/models.csv", "tables/ppp.csv", "figures/gpe.png"
    project.snakemake(*project.study(PAPER, shrink), "--", *targets("paper", *wanted))
    effects = pd.read_csv(tmp_path / "results/paper/tables/gpe.csv").query("region == 'mean'")
    assert set(effects["model"]) == {"rnng-lc", "gpt2", "no-surprisal", "human"}
    times = tables["item_times.csv"].query("0 <= ROI <= 2").groupby("Type")["RT"].mean()
    human = effects.query("model == 'human' and construction == 'NPZ'")["gpe"].item()
    assert human == pytest.approx(times["NPZ_AMB"] - times["NPZ_UAMB"])
    assert np.isfinite(pd.read_csv(tmp_path / "results/paper/tables/ppp.csv")["delta_loglik"]).all()


def test_a_table_like_the_authors_runs_through_our_statistics(tmp_path):
    """Only fixated words have rows, so predictors and surprisal come from the table's columns."""
    gaze = simulate(SimulatedReaders(readers=3, sentences=60))["gaze.csv"]
    words = true_surprisal(gaze[["sentence_id", "word_index", "word"]].drop_duplicates())
    words = words.assign(length=words["word"].str.len(), freq=words["word"].str[0].map(ord) / 30)
    sentences = words.groupby("sentence_id")
    words = words.join(sentences[["length", "freq", "surprisal_bits"]].shift().add_prefix("prev_"))
    words["max_word_id"] = sentences["word_index"].transform("max")
    gaze = gaze.merge(words)
    gaze.to_csv(tmp_path / "whole.csv")
    words.to_csv(tmp_path / "truth.csv")
    names = {"reader": "subj", "sentence_id": "sent_id", "word_index": "word_id", "time": "GD"}
    table = gaze[gaze["time"] > 0].rename(columns=names)
    table = table.assign(
        freq=2 ** table["freq"], prev_freq=2 ** table["prev_freq"]
    )  # see the study
    table = table.assign(task="SR", is_sent_last=table["word_id"] == table["max_word_id"])
    for seed in (3435, 3436, 3437):
        table[f"surp_cag_seed{seed}"] = table["surprisal_bits"]
        table[f"prev_surp_cag_seed{seed}"] = table["prev_surprisal_bits"]
    project = Project(tmp_path)
    (tmp_path / "resources").mkdir()
    table.to_csv(tmp_path / "resources/gd_analysis.csv.gz")

    def keep_cag(config):
        config["models"] = {"cag": config["models"]["cag"]}
        config["study1"]["regression"].pop("rules")

    options = project.study("workflow/studies/released-table.yaml", keep_cag)
    project.snakemake(*options, "--", *targets("released-table", "tables/ppp.csv"))
    found = pd.read_csv(tmp_path / "results/released-table/tables/ppp.csv").query("seed == 3436")
    columns = {"order": "order", "freq": "freq"}
    expected = synsurp.compare(
        tmp_path / "whole.csv", {"cag": tmp_path / "truth.csv"}, columns=columns
    )
    assert found["delta_loglik"].tolist() == pytest.approx(
        expected["ppp"]["delta_loglik"].tolist(), abs=1e-5
    )
