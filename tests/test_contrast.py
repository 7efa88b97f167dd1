import json

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from scipy.stats import t

import synsurp
from synsurp.cli import app
from synsurp.contrasts.designs import read_suites
from synsurp.contrasts.humans import TimeColumns, read_item_times
from synsurp.contrasts.predictions import Prediction
from synsurp.contrasts.settings import ItemLayout
from synsurp.errors import InputError
from synsurp.simulation.readers import simulate
from synsurp.simulation.settings import SimulatedReaders

AGREEMENT = ROOT / "docs/contrast/agreement.csv"
FACTORS = {"condition": ["subject", "attractor"]}
WIDE = pd.DataFrame(
    {
        "item": [1, 1, 2, 2],
        "condition": ["a", "b"] * 2,
        "Region 1": ["the dog", "the old dog", "a cat", "a cat"],
        "Region 2": ["", ",", "", "saw ox"],
        "Region 3": ["ran .", "ran .", "sang", "sang"],
    }
)


def as_json(path, formula="(3;%a%) > (3;%b%)", table=WIDE):
    items = [
        {
            "item_number": int(item),
            "conditions": [
                {
                    "condition_name": row[1],
                    "regions": [
                        {"region_number": n, "content": c} for n, c in enumerate(row[2:], 1)
                    ],
                }
                for row in rows.itertuples(index=False)
            ],
        }
        for item, rows in table.groupby("item")
    ]
    path.write_text(json.dumps({"items": items, "predictions": [{"formula": formula}]}))
    return path


def test_an_interaction_equals_arithmetic_on_scored_words(causal_folder):
    model, formula = f"hf:{causal_folder}", "(0;%singular_singular%) > (0;%plural_singular%)"
    tables = synsurp.contrast(AGREEMENT, model, columns=FACTORS, predictions=[formula])
    verbs = synsurp.score(AGREEMENT, model).query("word == 'were'")
    bits = verbs.pivot(index="item", columns=["subject", "attractor"], values="surprisal_bits")
    effect = bits["singular"] - bits["plural"]
    found = tables["contrasts"].query("region == '0'").set_index("contrast")
    assert len(found) == 5
    interaction = found.filter(like=") x (", axis=0).iloc[0]
    assert interaction["estimate"] == pytest.approx(
        (effect["singular"] - effect["plural"]).mean(), abs=1e-4
    )
    assert interaction["lower"] < interaction["estimate"] < interaction["upper"]
    assert tables["predictions"]["accuracy"].item() == (effect["singular"] > 0).mean()
    assert list(tables["predictions"])[:4] == ["suite", "model", "prediction", "accuracy"]


def test_every_form_of_regions_gives_the_same_values(tmp_path, toy_folder):
    long = WIDE.set_axis(["item", "condition", 1, 2, 3], axis=1)
    long = long.melt(["item", "condition"], var_name="region", value_name="text").query(
        "text != ''"
    )
    marked = WIDE.iloc[:, :2].assign(sentence=WIDE.iloc[:, 2:].agg(" | ".join, axis=1))
    forms = [(WIDE, None), (long, None), (marked, "|"), (as_json(tmp_path / "s.json"), None)]
    found = [
        synsurp.contrast(form, toy_folder, word_beam=[1, 4], region_marks=marks)["regions"]
        for form, marks in forms
    ]
    for other in found[1:]:
        np.testing.assert_allclose(other["surprisal_bits"], found[0]["surprisal_bits"])
    words = synsurp.score(["the dog ran ."], toy_folder, word_beam=1)["surprisal_bits"]
    expected = [words[:2].sum(), 0, words[2:].sum()]
    assert found[0]["surprisal_bits"][:3].tolist() == pytest.approx(expected, abs=1e-3)


def test_formulas_mean_what_python_makes_of_them():
    a, b, c = np.random.default_rng(0).integers(0, 4, (3, 200)).astype(float)
    values = {(1, "a"): a, (2, "b-c"): b, (None, "c"): c}
    for text, expected in {
        "(1;%a%) - (2;%b-c%) - (*;%c%) > -1.5": a - b - c > -1.5,
        "[(1;%a%) - [(2;%b-c%) - (*;%c%)]] < 1": a - (b - c) < 1,
        "((1;%a%) = (2;%b-c%))& (*;%c%) > 1 | (1;%a%) > 2": (a == b) & (c > 1) | (a > 2),
    }.items():
        np.testing.assert_array_equal(Prediction(text).holds(values.get), expected)


@pytest.mark.parametrize(
    ("formula", "table", "message"),
    [
        ("(3;%a%) > (3;%b%)", WIDE[:3], ", item 2: it lacks the condition b"),
        ("(9;%a%) > (3;%b%)", WIDE, ": .* region 9, which no item has"),
        ("(3;%a%) > (3;%z%)", WIDE, ": .* condition z"),
        ("(3;%a%) >", WIDE, ": the formula .* does not parse"),
        ("__import__('os').system('x')", WIDE, ": the formula .* does not parse"),
        ("(3;%a%) & (3;%b%)", WIDE, ": .* needs a comparison"),
        ("[" * 5000, WIDE, ": .* over 300 parts"),
    ],
)
def test_a_faulty_suite_is_refused_with_its_file(tmp_path, formula, table, message):
    with pytest.raises(InputError, match=rf"s\.json{message}"):
        read_suites([as_json(tmp_path / "s.json", formula, table)], ItemLayout())


def test_a_critical_word_has_to_be_one_word_with_room_for_spillover():
    rows = {"item": 7, "condition": ["a", "b"], "sentence": "the dog saw the cat run"}
    for critical, message in ("the", "'the' 2 times"), (5, "needs 2 more after it"):
        with pytest.raises(InputError, match=f"row 1, item 7: .*{message}"):
            read_suites([pd.DataFrame(rows | {"critical": critical})], ItemLayout())


@pytest.mark.filterwarnings("error:constrained_layout not applied")
def test_effects_in_ms_stand_beside_readers(tmp_path, toy_folder):
    for name, table in simulate(SimulatedReaders(readers=6, sentences=30, items=6)).items():
        table.to_csv(tmp_path / name, index=False)
    files = {"fillers": "fillers", "human": "item_times", "frequency": "frequency"}
    options = [
        part for key, name in files.items() for part in (f"--{key}", f"{tmp_path / name}.csv")
    ]
    options += ["--model", str(toy_folder), "--word-beam", "1,2", "--output", str(tmp_path)]
    app(["contrast", str(tmp_path / "items.csv"), *options], standalone_mode=False)
    by_item = pd.read_csv(tmp_path / "contrast_items.csv").query("suite == 'NPZ' and region == '0'")
    effects = by_item.query("unit == 'ms'").pivot(
        index="item", columns=["model", "beam"], values="estimate"
    )
    times = (
        pd.read_csv(tmp_path / "item_times.csv").query("ROI == 0").pivot_table("RT", "item", "Type")
    )
    np.testing.assert_allclose(effects["human", 0], times["NPZ_AMB"] - times["NPZ_UAMB"])
    found = pd.read_csv(tmp_path / "correlations.csv")
    r = found.query("suite == 'NPZ' and region == '0' and unit == 'ms' and beam == 2")["r"].item()
    assert r == pytest.approx(np.corrcoef(effects["human", 0], effects[str(toy_folder), 2])[0, 1])
    contrasts = pd.read_csv(tmp_path / "contrasts.csv").query("model != 'human' and unit == 'ms'")
    fit_margin = t.ppf(0.975, contrasts["fit_df"]) * contrasts["fit_se"]
    assert (contrasts["upper"] - contrasts["estimate"] >= fit_margin - 1e-9).all()
    differences = pd.read_csv(tmp_path / "beam_differences.csv")
    assert (differences["fit_se"] > 0).tolist() == (differences["unit"] == "ms").tolist()
    assert (tmp_path / "contrasts.png").exists()


def test_readers_times_by_word_are_summed_within_regions(tmp_path, toy_folder):
    words = read_suites([WIDE], ItemLayout())[0].words()[
        ["item", "condition", "word_index", "word"]
    ]
    words.assign(reader="r", time=100).to_csv(tmp_path / "t.csv", index=False)
    found = synsurp.contrast(WIDE, toy_folder, human=tmp_path / "t.csv")["contrasts"]
    assert found.query("model == 'human' and region == '1'")["estimate"].item() == -50


def test_readings_by_region_need_their_readers_and_means_do_not(tmp_path):
    [suite] = suites = read_suites([WIDE], ItemLayout())
    means = suite.words()[["item", "condition", "region"]].drop_duplicates().assign(time=300)
    means.to_csv(path := tmp_path / "t.csv", index=False)
    assert len(read_item_times(path, suites, TimeColumns())[suite.name]) == len(means)
    pd.concat(means.assign(Subject=name) for name in ("007", "7")).to_csv(path, index=False)
    with pytest.raises(InputError, match=rf"t\.csv, row {len(means) + 2}: .*reader=Subject"):
        read_item_times(path, suites, TimeColumns())
    found = read_item_times(path, suites, TimeColumns(reader="subject"))[suite.name]
    assert found["reader"].value_counts().to_dict() == {"007": len(means), "7": len(means)}


def test_readers_conditions_may_have_another_letter_case_but_not_another_name(tmp_path):
    [suite] = suites = read_suites([WIDE], ItemLayout())
    means = suite.words()[["item", "condition", "region"]].drop_duplicates().assign(time=300)

    def read(table):
        table.to_csv(tmp_path / "t.csv", index=False)
        return read_item_times(tmp_path / "t.csv", suites, TimeColumns())[suite.name]

    shouted = means.assign(condition=means["condition"].str.upper())
    pd.testing.assert_frame_equal(read(shouted), read(means))
    with pytest.raises(InputError, match=r"row 2: the items have no '1, other'"):
        read(means.assign(condition="other"))
    with pytest.raises(InputError, match="`--human-column condition=NAME`"):
        read(means.drop(columns="condition"))


def test_all_of_syntaxgym_is_read(data):
    suites = read_suites([data / "syntaxgym"], ItemLayout())
    assert (len(suites), sum(len({each.item for each in s.sentences}) for s in suites)) == (34, 842)


@pytest.mark.parametrize("suffix", ["svg", "pdf", "png"])
def test_trees_are_drawn(tmp_path, toy_folder, suffix):
    (tmp_path / "in.txt").write_text("the dog (ran) $x$\n")
    for command in (["parse", str(tmp_path / "in.txt"), "-k", "2"], ["show", "the dog (ran) $x$"]):
        picture = tmp_path / f"{command[0]}.{suffix}"
        app([*command, "--model", str(toy_folder), "--output", str(picture)], standalone_mode=False)
        assert suffix.encode() in picture.read_bytes()[:400].lower()


def test_the_factor_that_is_missing_is_the_one_named():
    with pytest.raises(InputError, match="no column 'number'"):
        synsurp.contrast(AGREEMENT, columns={"condition": ["subject", "number"]})
