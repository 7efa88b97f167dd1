import os

import numpy as np
import openpyxl
import pandas as pd
import pytest

from synsurp.corpora.stimuli import read_stimuli
from synsurp.errors import InputError
from synsurp.tables.reading import read_table
from synsurp.tables.writing import read_record, write_table

CLEAN = 'reader,word,time\n007,NA,250.5\n007,"null,",\nb,None,300\n'
SAVED_AS = {
    "clean.csv": CLEAN,
    "excel.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "german.csv": "Reader;Word;Time\n007;NA;250,5\n007;null,;\nb;None;300\n",
    "hinted.csv": "sep=;\nreader;word;time\n007;NA;250,5\n007;null,;\nb;None;300\n",
    "titled.csv": "Experiment 1,,\n,,\n" + CLEAN.replace("\nb,", "\n\n,,\nb,") + ",,\n",
    "r.csv": '"","reader","word","time"\n"1","007","NA",250.5\n'
    '"2","007","null,",NA\n"3","b","None",300\n',
    "tabs.tsv": " READER \tword\ttime\n007\tNA\t250.5\n007\tnull,\t\nb\tNone\t300\n",
}


def assert_is_the_sample(path):
    table = read_table(path, ["reader", "word", "time"])
    assert table.text("reader").tolist() == ["007", "007", "b"]
    assert table.text("word").tolist() == ["NA", "null,", "None"]
    np.testing.assert_array_equal(table.numbers("time"), [250.5, np.nan, 300])


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED_AS[name].encode())
    assert_is_the_sample(tmp_path / name)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
def test_awkward_values_survive_each_format(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "reader": ["007", "007", "b"],
            "word": ["NA", "null,", "None"],
            "time": [250.5, None, 300],
            "count": pd.array([1, None, 3], "Int64"),
        }
    )
    write_table(frame, path := tmp_path / f"table.{suffix}")
    assert_is_the_sample(path)
    assert read_table(path, ["count"]).text("count", True).tolist() == ["1", "", "3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'word,time\na,"1,234"\n', "row 2: time '1,234' may be thousands or decimals"),
        (b"word;time\na;1.234\nb;300\n", "row 2: time '1.234' may be thousands"),
        (b"word;time\na;1,5\nb;2.5\n", "row 2: time mixes decimal points with commas"),
        (b"word,time\na,1\nb,fast\n", "row 3: time 'fast' is not a number"),
        (b"word,time\nwell, then,1\n", "row 2: 3 cells under a header of 2"),
        (b'word,time\n"a,1\nb,2\n', "row 2: unexpected end of data"),
        (b"word,time,Time\na,1,2\n", "2 columns are called 'time'"),
        (b"word,rt\na,1\n", "no header row with the columns time, word"),
        (b"word,time\n", "a header but no data"),
        ("word,time\n彼は猫が好きです,1\n".encode("shift_jis"), "save it as UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"t\.csv.*{message}"):
        read_table(tmp_path / "t.csv", ["word", "time"]).numbers("time")


def test_quotation_marks_in_plain_tsv_are_text(tmp_path):
    (tmp_path / "t.tsv").write_text('word\ttime\n"Go\t1\nhome"\t2\n')
    assert read_table(tmp_path / "t.tsv", ["word"]).text("word").tolist() == ['"Go', 'home"']


def test_formulas_stay_text_in_a_workbook(tmp_path):
    write_table(pd.DataFrame({"=B1": ["=A1", "#N/A"]}), tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=B1", "s"),
        ("=A1", "s"),
        ("#N/A", "s"),
    ]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    write_table(pd.DataFrame({"a": [1]}), path := tmp_path / "out.csv")

    def fill_the_disk(frame, scratch, **options):
        scratch.write_text("half")
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(pd.DataFrame, "to_csv", fill_the_disk)
    with pytest.raises(OSError, match=r"No space left.*out\.csv"):
        write_table(pd.DataFrame({"a": [2]}), path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("a\n1\n", ["out.csv"])


def test_a_later_format_is_refused(tmp_path):
    write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.parquet", {"format_version": 2})
    with pytest.raises(InputError, match="format 2 needs a later synsurp"):
        read_record(tmp_path / "t.parquet")


@pytest.mark.parametrize(
    ("name", "text"),
    {
        "lines.txt": "\ufeffThe sentence, it ends.\r\n\r\n  Dogs  bark.\r\n",
        "table.csv": 'Item,Sentence\n1,"The sentence, it ends."\n2,Dogs bark.\n',
        "table.txt": "item\tsentence\n1\tThe sentence, it ends.\n2\tDogs bark.\n",
        "words.tsv": "sentence_id\tword\na\tThe\n"
        "a\tsentence,\na\tit\na\tends.\nb\tDogs\nb\tbark.\n",
    }.items(),
)
def test_each_form_of_stimuli_gives_the_same_sentences(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    expected = [["The", "sentence,", "it", "ends."], ["Dogs", "bark."]]
    assert read_stimuli(tmp_path / name).sentences == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"sentence": ["Fine.", " "]}, "row 2: sentence is empty"),
        (
            {"sentence": ["a b", "c d"], "sentence_id": [1, 1]},
            "row 2: sentence_id '1' is used twice",
        ),
        ({"sentence": ["x " * 5000]}, "row 1: 5,000 words; the limit is 4,000"),
        (
            {"sentence_id": 1, "word_index": [0, 2], "word": ["a", "c"]},
            "row 2: the word before 'c'",
        ),
        ({"sentence_id": 1, "word_index": [0, 0], "word": ["a", "c"]}, "row 2: .* another word"),
        ({"sentence_id": 1, "word": ["a b"]}, "row 1: the word 'a b' holds a space"),
    ],
)
def test_doubtful_stimuli_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read_stimuli(pd.DataFrame(columns))
