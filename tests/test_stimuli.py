"""Stimuli as labs really keep them."""

import csv
import random

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import synsurp
from synsurp.cli import app
from synsurp.corpora.stimuli import read_stimuli
from synsurp.errors import InputError
from synsurp.files import read_text
from synsurp.tables.reading import read_table
from synsurp.tables.writing import write_table
from synsurp.text.spacing import as_shown

INPUTS = ROOT / "tests/inputs/stimuli"
HORSE, BOATS = "The horse raced past the barn fell.", "The old man the boats."
POSITION = {"columns": {"word_index": "Position"}}


def passages(path, **options):
    return [" ".join(words) for words in read_stimuli(path, **options).passages]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("commas_in_txt.txt", {}, [HORSE]),
        ("r_write_table.txt", {}, [HORSE, BOATS]),
        ("tabs_other_header.txt", {"columns": {"sentence": "Stimulus"}}, [HORSE, BOATS]),
        (
            "table.tok",
            {"columns": {"sentence_id": "item", "word_index": "zone"}},
            ["Owls hunt mice."],
        ),
        ("linger.txt", {}, [HORSE, BOATS]),
        ("region_separators.txt", {"region_marks": "/|_*"}, [HORSE] * 4),
        ("rows_out_of_order.csv", POSITION, [BOATS]),
        ("repeated_for_each_reader.csv", POSITION, [BOATS]),
        ("one_id_two_conditions.csv", {"columns": {"sentence_id": ["sentence_id", "cond"]}}, None),
        ("excel_cp1252.csv", {}, ["The café didn’t open."]),
        ("excel_unicode_text.txt", {}, [HORSE]),
        ("line_break_in_cell.xlsx", {}, ["The tired nurse closed the window."] * 2),
        ("ibex_comma.csv", {}, ["While the baker stirred, the sauce boiled"]),
    ],
)
def test_a_file_gives_its_sentences(name, options, expected):
    found = passages(INPUTS / name, **options)
    if expected is None:
        assert [len(each.split()) for each in found] == [5, 5]
    else:
        assert [each[: len(start)] for each, start in zip(found, expected, strict=True)] == expected


@pytest.mark.parametrize(
    ("name", "message"),
    {
        "tabs_other_header.txt": "looks like a table.*--column sentence=",
        "table.tok": "no header row.*--column sentence_id=",
        "region_separators.txt": "row 1: .*--region-marks",
        "one_id_two_conditions.csv": "row 7: a second sentence .*word_index",
        "rows_out_of_order.csv": "row 4: .*--column word_index=Position",
        "repeated_for_each_reader.csv": "row 7: .*--column word_index=Position",
        "utf16_no_bom.txt": "save it as UTF-8",
        "quotes_join_two_rows.tsv": "row 2: quotation marks span several lines",
        "typed_cells.xlsx": "cell B4: .*Format the column as text",
        "true_below_1.xlsx": "cell B6",
    }.items(),
)
def test_a_doubtful_file_is_refused_with_what_would_settle_it(name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_stimuli(INPUTS / name)


@pytest.mark.parametrize(
    "text",
    [
        f"Item;Stimulus\n1;{HORSE}\n",
        f"1,a,{HORSE}\n1,b,{BOATS}\n",
        f'"item" "text"\n1 "{HORSE}"\n',
        f"1 a {HORSE}\n1 b {BOATS}\n",
        "token zone item\nOwls 1 1\nhunt 2 1\n",
        f"item | text\n1 | {HORSE}\n",
    ],
)
def test_a_table_is_never_scored_as_prose(tmp_path, text):
    (tmp_path / "stimuli.dat").write_text(text)
    with pytest.raises(InputError, match=r"--column|--region-marks"):
        read_stimuli(tmp_path / "stimuli.dat")


def test_prose_is_not_taken_for_a_table(tmp_path):
    lines = [
        "12 men paid $1,000 for tea and/or coffee.",
        "After the trial, sentence.",
        '"No," he said.',
    ]
    for count in (1, 3):
        (tmp_path / "s.txt").write_text("\n".join(lines[:count]))
        assert passages(tmp_path / "s.txt") == lines[:count]


def test_r_may_write_row_names(tmp_path):
    (tmp_path / "s.txt").write_text(f'"item" "sentence"\n"1" 7 "{HORSE}"\n"2" 8 "{BOATS}"\n')
    assert read_stimuli(tmp_path / "s.txt").rows["item"].unique().tolist() == ["7", "8"]


def test_the_command_keeps_linger_columns_and_numbers_regions(tmp_path, toy_folder):
    common = ["--model", str(toy_folder), "--output", str(tmp_path / "out.csv")]
    app(["score", str(INPUTS / "linger.txt"), *common], standalone_mode=False)
    items = pd.read_csv(tmp_path / "out.csv")[["experiment", "item", "condition"]]
    assert items.drop_duplicates().to_numpy().tolist() == [["gp", 1, "a"], ["gp", 1, "b"]]
    marked = ["score", str(INPUTS / "region_separators.txt"), "--region-marks", "/|_"]
    app([*marked, *common], standalone_mode=False)
    assert pd.read_csv(tmp_path / "out.csv")["region"][:21].tolist() == [1, 1, 2, 2, 3, 3, 4] * 3


@pytest.mark.parametrize("model", ["cag", "rnng"])
def test_a_passage_has_the_values_of_its_sentences(model):
    table = synsurp.score([f"{BOATS} {HORSE}", BOATS, HORSE], model)
    passage, alone = table[table["sentence_id"] == 0], table[table["sentence_id"] > 0]
    assert passage["word_index"].tolist() == list(range(12))
    assert passage["sentence_index"].tolist() == [0] * 5 + [1] * 7
    for column in ("surprisal_bits", "entropy_change_bits"):
        np.testing.assert_allclose(passage[column], alone[column], atol=1e-3)
    assert synsurp.parse([f"{BOATS} {HORSE}"], model)["sentence_index"].tolist() == [0, 1]


def test_marked_sentences_are_never_split_again():
    assert len(read_stimuli([f"{BOATS} {HORSE}"], split_sentences=False).sentences) == 1
    words = {"sentence_id": 1, "word": f"{BOATS} {HORSE}".split(), "s": ["x"] * 3 + ["y"] * 9}
    found = read_stimuli(pd.DataFrame(words), {"sentence_index": "s"})
    assert list(map(len, found.sentences)) == [3, 9]


@pytest.mark.parametrize("name", ["zero_width_and_soft_hyphen.txt", "bom_on_second_line.txt"])
def test_invisible_characters_change_no_value(name, toy_folder, causal_folder):
    for model in (toy_folder, f"hf:{causal_folder}"):
        values = synsurp.score(INPUTS / name, model).pivot(
            index="word_index", columns="sentence_id"
        )
        assert values["surprisal_bits"].std(axis=1).max() < 1e-3


@pytest.mark.parametrize(
    ("words", "text"),
    {
        'He said , " it is ( not ) John \'s . " No .': 'He said, "it is (not) John\'s." No.',
        "我们 今天 看 GPT 。": "我们今天看GPT。",
        "the word 猫 means cat": "the word 猫 means cat",
        "می\u200cخواهم a\u200cb": "می\u200cخواهم ab",
    }.items(),
)
def test_words_are_joined_as_a_reader_sees_them(words, text):
    assert as_shown(words.split()).text == text


def test_gpt2_sees_what_a_reader_saw(gpt2):
    spaced = synsurp.score(INPUTS / "spaced_punctuation.txt", f"hf:{gpt2}")
    assert spaced.query("word == ','")["surprisal_bits"].item() == pytest.approx(4.38, abs=0.01)
    totals = spaced.groupby("sentence_id")[["surprisal_bits", "surprisal_corrected_bits"]].sum()
    np.testing.assert_allclose(totals.iloc[0], totals.iloc[1], atol=1e-3)
    unspaced = synsurp.score(INPUTS / "unspaced_script.csv", f"hf:{gpt2}")["surprisal_bits"]
    assert unspaced.tolist() == pytest.approx([20.57, 11.47, 11.95, 14.30, 5.18], abs=0.01)


@pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("tsv", "\t")])
def test_text_stays_text_in_a_spreadsheet_and_comes_back_exactly(tmp_path, suffix, separator):
    chance, path = random.Random(0), tmp_path / f"t.{suffix}"
    words = ["=1+1", "-s", "@home", "-5", "+3.5", "--", "=", "'-s'"]
    words += ["".join(chance.choices("'=+-@a1.\"", k=chance.randint(1, 4))) for _ in range(500)]
    write_table(pd.DataFrame({"word": words, "surprisal_bits": -1.5, "=x": 0}), path)
    header, *rows = csv.reader(path.read_text().splitlines(), delimiter=separator)
    assert [row[0] for row in rows[:7]] == ["'=1+1", "'-s", "'@home", "-5", "+3.5", "--", "="]
    assert (header[2], rows[0][1]) == ("'=x", "-1.5")
    assert read_table(path, ["word"]).text("word").tolist() == words


def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path):
    for text in ("1 §", "a,§", "b | The , €5\nÜbergänge"):
        (tmp_path / "t").write_text(text, encoding="utf-8")
        assert read_text(tmp_path / "t") == text
